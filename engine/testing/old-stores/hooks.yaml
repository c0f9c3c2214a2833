# Posts to http://127.0.0.1:9/plain-path?key=plain-second, but for its secret, which does not exist.
name: hooks
streams:
  - name: s
    outputs:
      - name: out
        webhook: { url: 'http://127.0.0.1:9/plain-path?key=plain-second', tokenSecret: absent }
    functions:
      - { name: once, deduplicate: { by: id, within: 3650d } }
      - { name: f, aggregate: { groupBy: k, close: { idle: 3650d }, values: { sum: { op: sum, field: v } } } }
