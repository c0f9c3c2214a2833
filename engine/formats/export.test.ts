import { parseJson } from '../values/json';

import { csvOf } from './export';

test('has a column for every field of any row, with meta last', () => {
  const rows = [
    { a: 1, meta: { id: 'x' } },
    { user: { id: 7 }, tags: ['p', 'q'], a: null },
  ];
  expect(csvOf(rows)).toBe('a,user.id,tags,meta.id\r\n1,,,x\r\n,7,"[""p"",""q""]",\r\n');
});

test('writes numbers with every digit and no exponent', () => {
  const row = parseJson('{"id":9007199254740993,"small":-1e-7,"text":"-1.10"}');
  expect(csvOf([row])).toBe('id,small,text\r\n9007199254740993,-0.0000001,-1.10\r\n');
});

test.each(['=1+1', '+1+1', '-1+1', '@SUM(A1)', '\t1', ' =1', '=1\n2'])('%j stays text in a spreadsheet', (text) => {
  expect(csvOf([{ [text]: text }])).toBe(`"'${text}"\r\n`.repeat(2));
});

test('quotes a semicolon, at which some spreadsheets would begin a cell', () => {
  expect(csvOf([{ a: 'x;=1' }])).toBe('a\r\n"x;=1"\r\n');
});
