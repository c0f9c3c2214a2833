name: billing
description: Meters each customer's usage and releases one invoice line a month
streams:
  - name: usage
    time: { field: ts }
    keepEvents: 400d
    functions:
      - name: once
        deduplicate: { by: id, within: 1h }
      - name: valid
        require: units >= 0
      - name: plan
        lookup: { table: plans, by: customer, fields: [plan, price, quota] }
      - name: priced
        map: { cost: units * price }
      - name: monthly
        aggregate:
          groupBy: [customer]
          period: month
          values:
            units: { op: sum, field: units }
            cost: { op: sum, field: cost }
            quota: { op: last, field: quota }
            quotaUsed: { formula: units / quota }

  - name: activity
    time: { field: ts, grace: 5s }
    retention: 7d
    functions:
      - name: per-minute
        aggregate:
          groupBy: [product]
          period: minute
          values:
            requests: { op: count }
            units: { op: sum, field: units }

  - name: visits
    time: { field: ts, grace: 5s }
    retention: 7d
    functions:
      - name: visit
        aggregate:
          groupBy: [customer]
          close: { idle: 20s, maxAge: 10m }
          values:
            requests: { op: count }
            products: { op: distinct, field: product }
