import fc from 'fast-check';

import { streamSchema } from '../model/definition/stream';
import { stringifyJson } from '../values/json';

import { readBody, readingOfRequest } from './events';
import { formatOf } from './format';
import { readTable } from './table';
import { read, readInPieces, unreadable } from './testing/read';

const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

describe('NDJSON', () => {
  test('rejects a bad line alone, and counts blank ones', () => {
    const { events, lines } = read('\ufeff{"a":1}\r\n\n{"a":\n  \n[1]\r{"a":2}', 'ndjson');
    expect(events).toEqual([
      { a: 1 },
      unreadable('{"a":', 'not valid JSON'),
      unreadable('[1]', 'JSON object'),
      { a: 2 },
    ]);
    expect(lines).toEqual([1, 3, 5, 6]);
  });

  test('keeps every digit, and __proto__ as data', () => {
    const line = '{"id":9007199254740993,"__proto__":{"admin":true}}';
    expect(stringifyJson(read(line, 'ndjson').events[0])).toBe(line);
  });

  test('refuses bytes that are not UTF-8', () => {
    expect(() => read(Buffer.from('{"a":"é"}', 'latin1'), 'ndjson')).toThrow('not valid UTF-8');
  });
});

describe('JSON', () => {
  test.each([
    ['{"a":1}', [{ a: 1 }]],
    ['[]', []],
    ['', []],
    ['[{"a":"]}\\""},\n {"a":[2]}]\n', [{ a: ']}"' }, { a: [2] }]],
    ['{\n "a": 1\n}\n{\n "a": 2\n}', [{ a: 1 }, { a: 2 }]],
    ['[7,{"a":1},"x"]', [unreadable('7', 'JSON object'), { a: 1 }, unreadable('"x"', 'JSON object')]],
  ])('reads %j', (body, events) => {
    expect(read(body, 'json').events).toEqual(events);
  });

  test.each([
    ['[{"a":1},\n{"a":2}', /line 2: the file ends before/],
    ['[{"a":1},\n{"a":"', /line 2: the file ends before/],
    ['[{"a":1},\n]', /line 2: expected an object after the comma/],
    ['[{"a":1}\n{"a":2}]', /line 2: expected "," or "]"/],
    ['[{"a":1},\n{a:2}]', /line 2: in the value that begins there/],
    ['[{\n"a": NaN,\n"b": 1}]', /^.*line 1: .*NaN.*$/],
    ['// note\n[]', /line 1: expected an object or an array of objects, but found "\/"/],
  ])('refuses %j', (body, message) => {
    expect(() => read(body, 'json')).toThrow(message);
  });
});

test('JSON and NDJSON give what JSON.parse gives, from pieces of any size', () => {
  const value = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom('"', '\\', '{', ']', ',', '\n', '😀') });
  const events = fc.array(fc.record({ value }));
  const property = fc.property(events, fc.integer({ min: 1, max: 40 }), (written, size) => {
    const expected = JSON.parse(JSON.stringify(written));
    const lines = written.map((event) => JSON.stringify(event)).join('\r\n');
    expect(readInPieces(JSON.stringify(written, null, 1), 'json', size).events).toEqual(expected);
    expect(readInPieces(lines, 'ndjson', size)).toMatchObject({
      events: expected,
      lines: written.map((_, at) => at + 1),
    });
  });
  fc.assert(property, { seed: 11 });
});

describe.each([
  ['ndjson', (records) => records.join('\n')],
  ['json', (records) => `[${records}]`],
])('limits of %s', (format, join) => {
  test('nesting', () => {
    const brackets = JSON.stringify({ a: '{['.repeat(100) });
    const { events } = read(join([nested(64), nested(65), nested(100_000), brackets]), format);
    const tooDeep = expect.stringContaining('at most 64 levels');
    expect(events.map(({ reason }) => reason)).toEqual([undefined, tooDeep, tooDeep, undefined]);
  });

  test('the size of an event, in bytes', () => {
    const { events } = read(join([JSON.stringify({ a: 'é'.repeat(530_000) }), '{"a":1}']), format);
    expect(events).toEqual([expect.objectContaining({ reason: 'an event is at most 1 MiB' }), { a: 1 }]);
  });

  test('a record that never ends', () => {
    expect(() => readInPieces(`{"a":"${'x'.repeat(17 * 2 ** 20)}`, format, 2 ** 20)).toThrow(
      'does not end within 16 MiB'
    );
  });

  test('the events of a request', () => {
    expect(() => read(join(Array(500_001).fill('{}')), format)).toThrow('at most 500000 events');
  });
});

describe("a request's body", () => {
  const readEvents = (body, format, ...request) => readBody(body, format, readingOfRequest(...request));
  const stream = streamSchema.parse({ name: 'usage', time: { field: 'at' }, file: { encoding: 'windows-1252' } });

  test('reports a field that no event has, and not one that some lack', () => {
    const body = Buffer.from('{"at":1,"user":{"Id":7}}\n{"at":2,"bytes":5}');
    expect(readEvents(body, 'ndjson', stream, ['bytes', 'user.id']).warnings).toEqual([
      'No event has the field "user.id"; did you mean "user.Id"?',
    ]);
  });

  test('says how to reach into text that holds JSON', () => {
    const body = Buffer.from(JSON.stringify({ at: 1, tags: '{"env":"dev"}' }));
    expect(readEvents(body, 'ndjson', stream, ['tags.env']).warnings).toEqual([
      'No event has the field "tags.env"; "tags" is text, which json(…) in a map can read',
    ]);
  });

  test('has the same columns where they are too many to keep', () => {
    const fields = Array.from({ length: 500 }, (_, at) => `f${at}`);
    const lines = Array.from({ length: 9000 }, (_, at) => `{"f499":${at}}`);
    const { events, warnings } = readBody(Buffer.from(`${lines.join('\n')}\n{"f0":[1]}`), 'ndjson', { fields });
    const values = (field) =>
      [...events].flatMap((batch) => Array.from(batch.lines, (_, row) => batch.column(field).value(row)));
    expect(values('f499')).toEqual([...lines.keys(), undefined]);
    expect(values('f0').at(-1)).toEqual([1]);
    expect(warnings).toHaveLength(498);
  });

  test("believes the sender's charset over the stream's encoding", () => {
    const events = [{ at: 1, city: 'Zürich' }];
    expect(readEvents(Buffer.from('AT,city\n1,Zürich', 'latin1'), 'csv', stream, []).events.whole()).toEqual(events);
    expect(readEvents(Buffer.from('AT,city\n1,Zürich'), 'csv', stream, [], 'utf-8').events.whole()).toEqual(events);
    expect(() => readEvents(Buffer.from('at'), 'csv', stream, [], 'runes')).toThrow('"runes" is unknown');
  });
});

describe('readTable', () => {
  const tableOf = (text: string, fields: string[] = []) =>
    readTable({ body: Buffer.from(text), format: 'csv', reading: { fields, isTable: true } }).rows;

  test('matches the header to the fields that lookups read', () => {
    expect(tableOf('Plan;Price\nTotal;0.07', ['plan', 'price'])).toEqual([{ plan: 'Total', price: 0.07 }]);
  });

  test('refuses the whole table for one bad row', () => {
    expect(() => tableOf('plan,price\na,1\nb,1,5')).toThrow('Line 3 of the table');
  });
});

test.each([
  ['a.CSV', '{x},b', 'csv'],
  ['a.json', '{"a":1}', 'json'],
  ['a.jsonl', '// note', 'ndjson'],
  ['a.ndjson', '[{"a":1}]', 'json'],
  ['-', '\ufeff{"a":1}\n', 'ndjson'],
  ['-', '{\n  "a": 1\n}', 'json'],
  ['-', Buffer.from('\ufeff[{"a":1}]', 'utf16le'), 'json'],
  ['-', '[id],name', 'csv'],
])('the format of %s, which begins %j, is %s', (name, beginning, format) => {
  expect(formatOf(name, Buffer.from(beginning))).toBe(format);
});
