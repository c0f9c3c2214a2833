import fc from 'fast-check';

import { canonicalJson, Grouping, MAX_KEY_LENGTH } from './grouping';
import { parseJson } from './json';
import { SEEDED } from './testing/arbitraries';

const byId = new Grouping(['id']);
const byPair = new Grouping(['a', 'b']);

it.each([
  [['7', '"7"', '7.0'], 7],
  [['true', '"true"'], true],
  [['null', '""'], null],
  [['0', '-0', '"0"'], 0],
  [['1e-7', '"0.0000001"'], 1e-7],
  [['9007199254740993', '"9007199254740993"'], '9007199254740993'],
  [['1000000000000000000000000', '"1000000000000000000000000"'], '1000000000000000000000000'],
  [['"Z\\u00fcrich"', '"Zu\\u0308rich"'], 'Zürich'],
  ...['007', '1.10', 'NA', 'null', '-0', '1e3', ' 7'].map((text) => [[`"${text}"`], text]),
])('%j is the group %j', (spellings, shown) => {
  const keys = new Set(spellings.map((json) => byId.keyOf({ id: parseJson(json) })));
  expect([...keys].map((key) => byId.groupOf(key))).toEqual([{ id: shown }]);
});

it('gives an absent field, and no fields, the empty key', () => {
  expect(byId.keyOf({})).toBe('');
  expect(new Grouping([]).groupOf(new Grouping([]).keyOf({ id: 1 }))).toEqual({});
});

it('gives back a group that has the same key', () => {
  const scalar = fc.oneof(fc.string({ unit: 'binary' }), fc.integer(), fc.boolean(), fc.constant(null));
  const property = fc.property(scalar, scalar, (a, b) => {
    const key = byPair.keyOf({ a, b });
    expect(byPair.keyOf(byPair.groupOf(key))).toBe(key);
  });
  fc.assert(property, SEEDED);
  expect(byPair.keyOf({ a: 'x","y', b: 'z' })).not.toBe(byPair.keyOf({ a: 'x', b: 'y","z' }));
});

it.each([
  [{ a: { x: 1 } }, '"a" is {"x":1}, but must be text, a number, true or false'],
  [{ b: '\ud800' }, '"b" is "\\ud800", which is not valid Unicode'],
  [{ a: 'x'.repeat(MAX_KEY_LENGTH + 1) }, '"a" is 16001 characters long; a key has at most 16000'],
  [{ a: 'x'.repeat(9000), b: 'x'.repeat(9000) }, 'the key of "a", "b" is 18007 characters long'],
])('rejects what cannot name a group (%#)', (event, message) => expect(() => byPair.keyOf(event)).toThrow(message));

it('writes equal data as equal JSON', () => {
  expect(canonicalJson({ b: [7, true], a: { x: null } })).toBe(canonicalJson({ a: {}, b: ['7', 'true'], c: '' }));
  expect(canonicalJson({ a: '007' })).not.toBe(canonicalJson({ a: 7 }));
});
