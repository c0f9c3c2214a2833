import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { tempFolder, weir } from './testing/command';
import { ORDERS_CSV, SHOP } from './testing/shop';

const BRANCH = `  - name: large
    from: orders
    functions: [{ name: over, filter: totl > 1 }]
`;
const TOPOLOGY = `topologies:
  - name: sales
    stream: orders
    levels: [{ name: customer, key: customer }, { name: all }]
    kpis: [{ name: total, op: sum, field: total }]
`;
const RIGHT = 'customer,total\nZoë,1234.50\n007,0.3\n';

const cwd = tempFolder({
  'shop.yaml': SHOP,
  'branched.yaml': SHOP + BRANCH,
  'kpis.yaml': SHOP + TOPOLOGY,
  'untimed.yaml': SHOP.replace('    time: { field: at }\n', '').replace('          period: day\n', ''),
  'orders.csv': ORDERS_CSV,
  'odd.csv': `${ORDERS_CSV}2024-03-01T10:00:00Z,=1+1,9007199254740993\n2024-03-01T10:00:00Z,1.10,0\n`,
  'bad.csv': `${ORDERS_CSV}2024-03-01T10:00:00Z,007,many\n`,
  'renamed.csv': ORDERS_CSV.replace('amount', 'amounts'),
});

let files = 0;
function check(expected, args = 'shop.yaml orders.csv') {
  const file = `expected-${++files}`;
  writeFileSync(path.join(cwd, file), expected);
  return weir(['test', ...args.split(' '), file], { cwd });
}

test('the example in the manual passes', async () => {
  const manual = readFileSync(path.resolve(__dirname, '../../docs/cli.md'), 'utf8');
  const [, command, output] = /\$ npx weir (test .*)\n((?:[^`$].*\n)+)/.exec(manual);
  const example = path.resolve(__dirname, '../../docs/examples/testing');
  const { code, stdout, stderr } = await weir(command.split(' '), { cwd: example });
  expect({ code, output: stderr + stdout }).toEqual({ code: 0, output });
});

test('passes whatever the order, the ids and the spelling of numbers and times', async () => {
  const meta = { id: 'other', reason: 'timeout', start: '2024-03-01T01:00:00+01:00' };
  const json = JSON.stringify([
    { customer: 'Zoë', total: '1234.50', meta },
    { customer: '007', total: 0.3, meta },
  ]);
  expect(await check(json)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Passed: 2 results/) });
});

test.each([
  ['a last digit', RIGHT.replace('0.3', '0.30000000000000004'), ':3: customer 007: total is 0.3, expected 0.300'],
  ['another group', RIGHT.replace('007', '7'), 'customer is 007, expected 7'],
  ['a result too few', `${RIGHT}007,0.3\n`, ':4: missing: customer 007, total 0.3'],
  ['a result too many', 'customer,total\n007,0.3\n', 'not expected: customer "Zoë", total 1234.5'],
  ['a mistyped, empty column', 'customer,totl\nZoë,\n007,\n', 'No result has the field "totl"; did you mean "total"?'],
  ['an empty expectation', '', 'It expects nothing'],
  ['rows with nothing to compare', '{}\n{"meta":{"id":"1"}}\n', 'names no field that can be compared'],
  ['a field that no event has', 'customer\nZoë\n007\n', '"amount", which orders/daily reads', 'shop.yaml renamed.csv'],
  ['a field that no result has', RIGHT, '"totl", which large/over reads', 'branched.yaml orders.csv'],
  ['a rejection', RIGHT, 'bad.csv:5: function "daily"', 'shop.yaml bad.csv'],
  ['a rejection too few', RIGHT, 'Expected 1 rejection', 'shop.yaml orders.csv --rejections 1'],
])('fails on %s', async (_, expected, message, args = undefined) => {
  expect(await check(expected, args)).toMatchObject({ code: 1, stdout: expect.stringContaining(message) });
});

test('compares KPIs, with the rejections that are expected', async () => {
  const expected = 'level,key,kpis.total\nall,,1234.8\ncustomer,007,0.3\ncustomer,Zoë,1234.5\n';
  expect(await check(expected, 'kpis.yaml bad.csv --kpis --rejections 1')).toMatchObject({ code: 0 });
});

test.each([
  ['untimed.yaml', 'written.csv'],
  ['shop.yaml', 'written.json'],
  ['kpis.yaml --kpis', 'nodes.csv'],
])('--update of %s writes %s, which then passes', async (definition, file) => {
  const args = ['test', ...definition.split(' '), 'odd.csv', file];
  expect(await weir([...args, '--update'], { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(path.join(cwd, file), 'utf8')).toContain('9007199254740993');
  expect(await weir(args, { cwd })).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Passed: [^(]*$/) });
});

test('--update never writes over an input', async () => {
  expect(await weir(['test', 'shop.yaml', 'orders.csv', './orders.csv', '--update'], { cwd })).toMatchObject({
    code: 1,
  });
  expect(readFileSync(path.join(cwd, 'orders.csv'), 'utf8')).toBe(ORDERS_CSV);
});
