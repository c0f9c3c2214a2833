import { loadSandbox } from '../sandbox/quickjs';

import { readDefinition, writeDefinition } from './definition';

const VALID = `name: shop
streams:
  - name: orders
    functions:
      - name: paid
        filter: amount > 0
      - name: daily
        aggregate:
          groupBy: [customer]
          period: day
          values:
            total: { op: sum, field: amount }
`;

let sandbox;
beforeAll(async () => {
  sandbox = await loadSandbox();
});

function faultsOf(text) {
  try {
    readDefinition(text, sandbox);
    return [];
  } catch (error) {
    return error.extensions.errors.map(({ line, column, path, message }) => `${line}:${column} ${path}: ${message}`);
  }
}

test('reads YAML and JSON alike, and writes what it read', () => {
  const read = readDefinition(VALID, sandbox);
  expect(read.definition.streams[0].time.zone).toBe('UTC');
  expect(read.source.streams[0].time).toBeUndefined();
  expect(readDefinition(JSON.stringify(read.source, null, '\t'), sandbox)).toEqual(read);
  expect(readDefinition(writeDefinition(read.source), sandbox)).toEqual(read);
});

test('keeps the digits of codes and long ids', () => {
  const text = VALID.replace('    functions:', '    missing: [007, 9007199254740993, -1]\n$&');
  expect(readDefinition(text, sandbox).definition.streams[0].missing).toEqual(['007', '9007199254740993', '-1']);
});

const DAILY = 'streams[0].functions[1].aggregate';

test.each([
  ['groupBy', 'groupby', `9:11 ${DAILY}.groupby: unknown key "groupby"; did you mean "groupBy"?`],
  ['filter', 'fliter', '6:9 streams[0].functions[0].fliter: unknown key "fliter"; did you mean "filter"?'],
  ['name: shop', 'nmae: shop', '1:1 nmae: unknown key "nmae"; did you mean "name"?'],
  ['period', 'each', `10:11 ${DAILY}.each: unknown key "each"; expected groupBy, period, every`],
  ['period', 'every', `10:18 ${DAILY}.every: "every" needs a "period"`],
  ['period:', 'period\u00a0:', 'unknown key "period\\u00a0"; did you mean "period"?'],
  ['name: shop', 'name:\u00a0shop', 'with a plain space after the colon, at "name:\\u00a0shop"'],
  ['name: shop', '```yaml\nname: shop', 'at "```yaml"'],
  ['op: sum', 'op: Sum', `12:26 ${DAILY}.values.total.op: "Sum" is not allowed; did you mean "sum"?`],
  [', field: amount', '', `12:13 ${DAILY}.values.total.field: sum needs "field"`],
  ['day', 'daily', `10:19 ${DAILY}.period: expected minute, hour, day`],
  ['name: shop\n', '', '1:1 name: "name" is required'],
  ['name: shop', 'name: 2024', '1:7 name: expected text, but found 2024; put it in quotes'],
  ['name: shop', 'name:', '1:1 name: expected text, but found nothing'],
  ['amount > 0', 'amount >', '6:17 streams[0].functions[0].filter: '],
  ['amount > 0', '!paid', 'put it in quotes'],
  ['amount > 0', 'a ? b : c', 'put it in quotes'],
  ['amount > 0', '*x', '6:17 : no anchor "&x"'],
  ['          period', '\tperiod', '10:1 : Tabs are not allowed'],
  ['period: day', 'period: day\n          period: hour', '11:11 : the key "period" is given twice'],
  ['total:', '__proto__:', '12:13 : "__proto__" cannot be a key'],
  ['streams:', '---\nstreams:', '2:1 : a file holds one definition'],
  [VALID, '', '1:1 : the definition is empty'],
])('%j written as %j is one fault, with its place', (right, wrong, fault) => {
  expect(faultsOf(VALID.replace(right, wrong))).toEqual([expect.stringContaining(fault)]);
});

test('lists several faults in the order of their lines', () => {
  const faults = faultsOf(VALID.replace('sum', 'add').replace('groupBy', 'groupby').replace('shop', '7'));
  expect(faults.map((fault) => parseInt(fault, 10))).toEqual([1, 9, 12]);
});

test('takes aliases and merge keys', () => {
  const text = `${VALID.replace('total: {', 'total: &total {')}            top: { <<: *total, op: max }\n`;
  const { values } = readDefinition(text, sandbox).definition.streams[0].functions[1].aggregate;
  expect(values.top).toEqual({ op: 'max', field: 'amount' });
});

const doubling = Array.from({ length: 40 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`).join('\n');

test.each([
  ['size', `# ${'x'.repeat(600_000)}`, 'at most 512 KiB'],
  ['brackets', '['.repeat(100_000), 'at most 64 levels'],
  ['dashes', '- '.repeat(100_000), 'at most 64 levels'],
  ['aliases', `a: &a 1\nb: [${'*a,'.repeat(50_000)}]`, 'at most 200 aliases'],
  ['aliases of aliases', `k0: &k0 x\n${doubling}`, 'repeat too much'],
  ['an alias within its anchor', 'a: &a [*a]', 'refer to themselves'],
])('refuses past the limit on %s', (_, text, message) => {
  expect(faultsOf(text)).toEqual([expect.stringContaining(message)]);
});
