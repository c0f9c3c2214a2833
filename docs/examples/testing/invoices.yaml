name: invoices
streams:
  - name: usage
    time: { field: at }
    functions:
      - name: once
        deduplicate: { by: id }
      - name: price
        lookup: { table: prices, by: plan, fields: [price] }
      - name: priced
        map: { cost: units * price }
      - name: monthly
        aggregate:
          groupBy: [customer]
          period: month
          values:
            cost: { op: sum, field: cost }
