import { fieldReader, setField } from './fields';
import { parseJson } from './json';
import { missingTest } from './missing';

it.each([
  ['a.b', '{"a.b":1,"a":{"b":2}}', 1],
  ['a.b', '{"a.b":null,"a":{"b":2}}', null],
  ['a.b', '{"a":{"b":2}}', 2],
  ['a.b.c', '{"a":{"b.c":3}}', 3],
  ['a.length', '{"a":[1]}', undefined],
  ['a.scale', '{"a":9007199254740993}', undefined],
  ['constructor', '{}', undefined],
  ['a.__proto__', '{"a":{}}', undefined],
  ['__proto__', '{"__proto__":4}', 4],
])('reads %s of %s', (name, json, value) => expect(fieldReader(name)(parseJson(json))).toBe(value));

it('sets __proto__ like any field', () => {
  const fields = {};
  setField(fields, '__proto__', { a: 1 });
  expect(JSON.stringify(fields)).toBe('{"__proto__":{"a":1}}');
});

it("knows missing values, and a stream's own in any spelling", () => {
  const isMissing = missingTest(['-', '-999']);
  const missing = [undefined, null, '', 'NA', 'N/A', 'NULL', '-', -999, '-999', '-999.0'];
  expect([...missing, 0, false, 'na', 999, [], ['-']].filter(isMissing)).toEqual(missing);
});
