import type { Template } from './template';

export const BILLING: Template = {
  label: 'Usage billing',
  about: 'Drops repeats, prices each record, and gives one invoice line for each customer and month.',
  yaml: `name: billing
description: One invoice line for each customer and month
streams:
  - name: usage
    time: { field: ts, zone: UTC } # months begin in this zone
    keepEvents: 400d # so that a line can be traced, corrected and priced again
    functions:
      # A record that is sent again within this time counts once.
      - name: once
        deduplicate: { by: id, within: 7d }
      - name: price
        lookup: { table: prices, by: product, fields: [price] }
      - name: cost
        map: { cost: units * price }
      - name: monthly
        aggregate:
          groupBy: [customer]
          period: month
          values:
            units: { op: sum, field: units }
            cost: { op: sum, field: cost }
`,
  tables: {
    prices: `product,price
requests,0.002
storage,0.1
`,
  },
  sample: `id,ts,customer,product,units
sample-1,2024-01-05T09:00:00Z,sample-a,requests,1200
sample-2,2024-01-12T14:30:00Z,sample-b,requests,300
sample-2,2024-01-12T14:30:00Z,sample-b,requests,300
sample-3,2024-01-31T23:00:00Z,sample-a,storage,7
sample-4,2024-02-01T01:00:00Z,sample-a,requests,900
sample-5,2024-02-14T10:15:00Z,sample-b,storage,3
`,
};
