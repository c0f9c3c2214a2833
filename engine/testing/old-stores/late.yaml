# Has results in parts, and each way in which format 1 kept some of them or none.
name: late
streams:
  - name: usage
    time: { field: t }
  - name: billed
    from: usage
    functions:
      - name: f
        aggregate: &daily
          groupBy: k
          period: day
          values:
            units: { op: sum, field: v }
            sizes: { op: distinct, field: v }
      - { name: price, lookup: { table: prices, by: k, fields: price } }
      - { name: fee, map: { fee: 49 + units * price } }
    outputs: [{ name: billing, webhook: { url: 'http://127.0.0.1:9/', tokenSecret: absent } }]
  - name: large
    from: billed
    functions: [{ name: over, filter: units >= 100 }, { name: tax, map: { tax: fee * 0.2 } }]
  - name: placed
    from: billed
    functions: [{ name: region, lookup: { table: regions, by: k, fields: region } }]
  - name: monthly
    from: billed
    functions:
      - name: f
        aggregate:
          groupBy: k
          period: month
          values: { days: { op: count }, peak: { op: max, field: units }, fee: { op: sum, field: fee } }
  - name: chained
    from: usage
    functions:
      - { name: f, aggregate: *daily }
      - { name: g, aggregate: { groupBy: k, period: month, values: { units: { op: sum, field: units } } } }
  - name: filtered
    from: usage
    functions: [{ name: f, aggregate: *daily }, { name: over, filter: units >= 100 }]
  - name: unkept
    from: usage
    retention: 0
    functions: [{ name: f, aggregate: *daily }]
  - name: visits
    from: usage
    functions: [{ name: f, aggregate: { groupBy: k, close: { idle: 1h }, values: { units: { op: sum, field: v } } } }]
