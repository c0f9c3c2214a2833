import fc from 'fast-check';

import { readTable } from '../decode/table';
import { stringifyJson } from '../values/json';

import { tableTextOf } from './table-text';

const read = (text, file?, format = 'csv') => {
  const reading = { file, fields: [], isTable: true };
  return { reading, rows: readTable({ body: Buffer.from(text), format: format as 'csv', reading }).rows };
};

test('long numbers, leading zeros and formulas are written as they are', () => {
  const { rows, reading } = read('id,price,note\n007,12345678901234567890.123456789,=1+1\n8,1.10,\n');
  expect(tableTextOf(rows, reading)?.body.toString()).toBe(
    '[\n{"id":"007","price":12345678901234567890.123456789,"note":"=1+1"},\n{"id":8,"price":"1.10","note":null}\n]\n'
  );
});

test('any rows come back, under any settings', () => {
  const key = fc.oneof(fc.string(), fc.constantFrom('data', 'data.items', 'a.b', '1'));
  const settings = fc.constantFrom({}, { records: 'data' }, { records: 'data.items' }, { decimal: ',', text: ['1'] });
  const table = fc.array(fc.dictionary(key, fc.jsonValue({ maxDepth: 2 })), { minLength: 1 });
  fc.assert(
    fc.property(table, settings, (given, file) => {
      const { rows } = read(JSON.stringify(given), undefined, 'json');
      const reading = { file, fields: [], isTable: true } as never;
      const text = tableTextOf(rows, reading);
      expect(text && stringifyJson(readTable({ ...text, reading }).rows)).toBe(stringifyJson(rows));
    }),
    { seed: 1, numRuns: 300 }
  );
});

describe('a table that is too large as JSON', () => {
  const LONG = 'n'.repeat(450);
  const ROWS = 40_000;

  test.each([
    [{}, `${LONG},price,note\n`, '007,1.10,"=1,2"\n'],
    [{ decimal: ',', thousands: '.', text: ['note'] }, `${LONG};price;note\n`, 'a;1.234,50;1.5\n'],
    [{ headerLine: 3, skipRows: 1, delimiter: '|' }, `Prices\n2025\n${LONG}|price\nkey|EUR\n`, 'a|2\n'],
    [{ columns: [LONG, 'price'], encoding: 'windows-1252' }, '', 'é,2\n'],
  ])('is CSV that fits its settings (%#)', (file, top, row) => {
    const { rows, reading } = read(top + row.repeat(ROWS), file);
    const text = tableTextOf(rows, reading)!;
    const again = readTable({ ...text, reading }).rows;
    expect([text.format, again.length, again[0]]).toEqual(['csv', ROWS, rows[0]]);
  });

  test('is not written if its settings have since changed what its cells mean', () => {
    const { rows, reading } = read(`${LONG},price\n${'a,2\n'.repeat(ROWS)}`);
    expect(tableTextOf(rows, { ...reading, file: { text: ['price'] } })).toBeUndefined();
  });
});
