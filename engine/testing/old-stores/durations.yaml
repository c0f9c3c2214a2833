name: durations
streams:
  - name: usage
    time: { field: t, zone: America/New_York }
  - name: daily
    from: usage
    time: { zone: America/New_York }
    functions:
      - name: f
        aggregate:
          period: 1d # From midnight in UTC.
          values: { sum: { op: sum, field: v } }
  - name: weekly
    from: usage
    functions: [{ name: f, aggregate: { period: 1w, values: { sum: { op: sum, field: v } } } }]
  - name: hourly
    from: usage
    time: { zone: America/New_York }
    functions: [{ name: f, aggregate: { period: 1h, values: { sum: { op: sum, field: v } } } }]
  - name: buffered
    from: usage
    time: { zone: America/New_York }
    functions: [{ name: f, window: { type: time, size: 1, unit: days } }]
