name: fees
streams:
  - name: days
    time: { field: dep_ts, zone: America/New_York }
    functions:
      - name: daily
        aggregate:
          groupBy: [carrier, origin]
          period: day
          values:
            miles: { op: sum, field: distance }
            aircraft: { op: distinct, field: tailnum }
            fee: { formula: '10 + 0.01 * max(miles - 20000, 0)' }
  - name: months
    from: days
    time: { zone: America/New_York }
    functions:
      - name: monthly
        aggregate:
          groupBy: [carrier]
          period: month
          values:
            days: { op: count }
            miles: { op: sum, field: miles }
            peak: { op: max, field: miles }
            fewestAircraft: { op: min, field: aircraft }
            fee: { op: sum, field: fee }
