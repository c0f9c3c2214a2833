import { parse } from 'yaml';

import { solutionSchema } from '../../../../engine/model/definition/solution';

import { outdatedStreams } from './outdated';

const YAML = `name: shop
streams:
  - name: sales
    time: { field: ts, grace: 1m }
    retention: 7d
    functions:
      - { name: price, lookup: { table: prices, by: product, fields: price } }
      - name: daily
        aggregate:
          period: day
          values: { cost: { op: sum, field: price }, taxed: { formula: cost * 1.2 } }
  - name: large
    from: sales
    functions: [{ name: over, filter: cost > 100 }]
`;

function basis(yaml: string, updated: Record<string, string> = {}) {
  const source = parse(yaml);
  const tables = Object.entries({ prices: 'then', other: 'then', ...updated }).map(([name, updatedAt]) => ({
    ...{ name, updatedAt, rows: 1, columns: [], updatedBy: '' },
  }));
  return { revision: { source, definition: solutionSchema.parse(source) }, tables };
}

test.each([
  ['a formula', '1.2', '1.25', ['sales']],
  ['the period', 'period: day', 'period: month', ['sales']],
  ['the zone', 'grace: 1m', 'zone: Asia/Tokyo', ['sales']],
  ["a branch's filter", '> 100', '> 10', ['large']],
  [
    'to a further branch',
    '100 }]\n',
    '100 }]\n  - { name: new, from: sales, functions: [{ name: f, filter: a }] }',
    ['new'],
  ],
  ["a branch's name", 'large', 'big', []],
  ['how long it waits', 'grace: 1m', 'grace: 2m', []],
  ["an aggregate's grace", 'period: day', 'period: day\n          grace: 1h', []],
  ['retention', '7d', '9d', []],
  ["a function's name", 'daily', 'each-day', []],
  ["a value's name, wherever it is read", 'cost', 'amount', []],
])('changing %s', (_, before, after, expected) => {
  expect(outdatedStreams(basis(YAML), basis(YAML.replaceAll(before, after)))).toEqual(expected);
});

test('a table outdates the streams that read it', () => {
  expect(outdatedStreams(basis(YAML), basis(YAML, { prices: 'now' }))).toEqual(['sales']);
  expect(outdatedStreams(basis(YAML), basis(YAML, { other: 'now' }))).toEqual([]);
});
