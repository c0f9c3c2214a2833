name: climate
streams:
  - name: readings
    time: { field: time_hour }
    retention: 0
    functions: []
  - name: sliding
    from: readings
    time: { field: time_hour, zone: America/New_York }
    functions:
      - name: last-day
        aggregate:
          groupBy: [origin]
          period: 1d
          every: 6h
          fill: { for: 3h }
          values: &values
            gusts: { op: count, field: wind_gust }
            gust: { op: max, field: wind_gust }
            rain: { op: sum, field: precip }
            mean: { op: avg, field: temp }
            latest: { op: last, field: pressure }
            pressure: { op: timeAvg, field: pressure }
            windRun: { op: integral, field: wind_speed, per: hour }
            frost: { op: duration, where: dewp < 32, per: minute }
            # The hour of the day is a counter that is reset each night.
            ticks: { op: increase, field: hour }
            pace: { op: rate, field: hour, per: hour }
  - name: hours
    from: readings
    time: { field: time_hour, zone: America/New_York }
    functions:
      - { name: one-station, filter: origin == "JFK" }
      - name: hourly
        aggregate: { groupBy: [origin], period: hour, fill: { for: 2h }, values: *values }
  - name: days
    from: readings
    time: { field: time_hour, zone: America/New_York }
    functions:
      - name: daily
        aggregate: { groupBy: [origin], period: day, fill: { for: 90m }, values: *values }
