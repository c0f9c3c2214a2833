import { parse } from 'yaml';

import { solutionSchema } from '../../engine/model/definition/solution';

import { fieldKindsOf } from './fieldKinds';

const DEFINITION = `
name: billing
streams:
  - name: usage
    time: { field: sent }
    functions:
      - name: monthly
        aggregate:
          groupBy: account
          period: month
          values:
            total: { op: sum, field: bytes }
            latest: { op: last, field: bytes }
            peak: { op: max, field: speed }
            users: { op: distinct, field: userId }
            device: { op: last, field: serial }
            newest: { op: max, field: orderId }
            built: { op: min, field: model_year }
            ended: { op: max, field: sent }
            quota: { op: last, field: quota }
            share: { formula: total / quota }
            fiscalYear: { formula: built + 1 }
      - { name: price, map: { cost: total * 2, owner: account } }
topologies:
  - name: net
    stream: usage
    levels: [{ name: site, key: site }]
    kpis: [{ name: sites, op: count }]
`;

test('what is counted or added up is a quantity, and keys, ids and years are not', () => {
  const kinds = fieldKindsOf(solutionSchema.parse(parse(DEFINITION)));
  const fieldsOf = (kind: string) => [...kinds.keys()].filter((field) => kinds.get(field) === kind).sort();

  expect(fieldsOf('quantity')).toEqual([
    'bytes',
    'cost',
    'latest',
    'peak',
    'quota',
    'share',
    'sites',
    'total',
    'users',
  ]);
  expect(fieldsOf('label')).toEqual(['account', 'built', 'ended', 'newest', 'sent', 'site']);
});
