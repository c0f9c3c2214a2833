import fc from 'fast-check';
import Papa from 'papaparse';

import { parseJson } from '../values/json';

import { csvCell, csvOf } from './export';
import { CsvExport } from './export-lines';

const TEXTS = [
  '',
  'a',
  ' a',
  'a ',
  'a,b',
  'a;b',
  '=1',
  '-1',
  '+1.5',
  '@a',
  'a"b',
  'a\\',
  '\ta',
  'é',
  'e\u0301',
  '\u00a0=1',
  '\ufeff',
  ':1',
  '{"a":1}',
];
const WORDS = [
  'null',
  'true',
  'false',
  '0',
  '-0',
  '10',
  '-7',
  '1.50',
  '0.0',
  '-0.5',
  '1e3',
  '1E-7',
  '0.0000001',
  '123456789012345678901',
  '[]',
  '{}',
  '["a",":",1]',
  '[{"a":1}]',
];

const text = fc.oneof(fc.constantFrom(...TEXTS), fc.string());
const value = fc.oneof(
  text.map((each) => JSON.stringify(each)),
  fc.constantFrom(...WORDS),
  fc.integer().map((each) => String(each / 100))
);
const key = fc.constantFrom('a', 'b', '1', 'a.b', 'meta', 'é"', '__proto__').map((each) => JSON.stringify(each));
const colon = fc.constantFrom(':', ':', ' : ');

/** Objects with "§" for each value. */
const objectOf = (inner) =>
  fc.array(fc.tuple(key, colon, inner), { maxLength: 4 }).map((members) => `{${members.map((each) => each.join(''))}}`);
const shape = objectOf(fc.oneof(fc.constant('§'), fc.constant('§'), objectOf(fc.constant('§'))));

test('lines give the same CSV as the objects that they stand for', () => {
  const rows = fc.array(fc.tuple(fc.nat(2), fc.array(value, { minLength: 16, maxLength: 16 })), { minLength: 1 });
  fc.assert(
    fc.property(fc.tuple(shape, shape, shape), rows, (shapes, chosen) => {
      const lines = chosen.map(([index, [...values]]) => shapes[index].replaceAll('§', () => values.pop()));
      const bytes = Buffer.from(`${lines.join('\n')}\n`);
      const csv = new CsvExport();
      csv.learn(bytes);
      expect(csv.columns.header() + [...csv.write(bytes)].join('')).toBe(csvOf(lines.map(parseJson)));
    }),
    { seed: 1, numRuns: 500 }
  );
});

test('a cell reads back as its text, but for the guard against formulas', () => {
  fc.assert(
    fc.property(text, (cell) => {
      expect([cell, `'${cell}`]).toContain(Papa.parse(`x,${csvCell(cell)}`, { delimiter: ',' }).data[0][1]);
    }),
    { seed: 1, numRuns: 500 }
  );
});
