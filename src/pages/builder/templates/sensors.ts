import type { Template } from './template';

export const SENSORS: Template = {
  label: 'Sensor windows',
  about: "Buffers each sensor's readings for a minute, and sums up each buffer.",
  yaml: `name: sensors
description: A summary of each sensor's readings, minute by minute
streams:
  - name: readings
    time: { field: ts }
    keepEvents: 30d
    functions:
      - name: plausible
        filter: temperature > -80 && temperature < 80
      - name: minute
        window: { type: time, size: 1, unit: minutes, partitionBy: sensor }
      - name: summary
        aggregate:
          groupBy: [sensor]
          close: { batchEnd: true } # one result for each buffer
          values:
            readings: { op: count }
            average: { op: avg, field: temperature }
            peak: { op: max, field: temperature }
`,
  sample: `ts,sensor,temperature
2024-01-05T09:00:10Z,hall,20.5
2024-01-05T09:00:15Z,roof,3
2024-01-05T09:00:40Z,hall,21.5
2024-01-05T09:00:45Z,roof,999
2024-01-05T09:01:10Z,hall,22
2024-01-05T09:01:15Z,roof,4
`,
};
