name: sensors
description: Buffers temperature readings by time and by count
streams:
  - name: readings
    time: { field: ts, grace: 5s }
    retention: 1d
    functions:
      - name: half-minute
        window: { type: time, size: 30, unit: seconds, partitionBy: sensor }
      - name: summary
        aggregate:
          groupBy: [sensor]
          close: { batchEnd: true }
          values:
            readings: { op: count }
            temperature: { op: avg, field: temperature }
            peak: { op: max, field: temperature }

  - name: uploads
    time: { field: ts }
    retention: 1h
    functions:
      - name: tens
        window: { type: count, size: 10, partitionBy: sensor, distinctBy: ts, alertAfter: 1h }
