import fc from 'fast-check';

import { parseJson, stringifyJson } from './json';
import { Exact, numberTexts, SEEDED } from './testing/arbitraries';

it.each([
  '9007199254740993',
  '{"id":12345678901234567890123,"list":[0.1234567890123456789,-9007199254740993,null],"note":"a,12345678901234567890"}',
  '{"__proto__":{"isLosslessNumber":true},"toJSON":1,"id":9007199254740993}',
])('writes %s back as it was', (text) => expect(stringifyJson(parseJson(text))).toBe(text));

it('keeps any number, wherever it stands', () => {
  const property = fc.property(numberTexts, fc.constantFrom('[#]', '[0, #]', '{"a" :\n#}'), (number, frame) => {
    const read = Object.values(parseJson(frame.replace('#', number))).at(-1);
    expect(Exact(stringifyJson(read)).toFixed()).toBe(Exact(number).toFixed());
  });
  fc.assert(property, SEEDED);
});

it('reads the same with a long number as without', () => {
  const property = fc.property(fc.json(), (text) => {
    expect(stringifyJson(parseJson(`[${text},9007199254740993]`)[0])).toBe(JSON.stringify(JSON.parse(text)));
  });
  fc.assert(property, SEEDED);
  expect(parseJson('{"a":1,"a":2,"id":9007199254740993}').a).toBe(2);
});

it('keeps a number past the limits as text, never as Infinity or 0', () => {
  expect(parseJson('[1e999, 1e-999]')).toEqual(['1e999', '1e-999']);
});

it.each(['1e999', '-1e999', '1e-999', '1.23456789e-320'])('loses nothing of %s at any depth', (number) => {
  for (let depth = 0; depth < 7; depth++) {
    let value = parseJson(`${'{"b":1,"a":'.repeat(depth)}${number}${'}'.repeat(depth)}`);
    for (let left = depth; left > 0; left--) {
      value = value.a;
    }
    expect(Exact(String(value)).eq(number)).toBe(true);
  }
});

it.each(['{"a":', '{"a":9007199254740993', '[09007199254740993]'])('refuses %s', (text) =>
  expect(() => parseJson(text)).toThrow(expect.objectContaining({ name: 'SyntaxError' }))
);

it('leaves out undefined members beside a long number', () => {
  expect(stringifyJson({ a: undefined, id: parseJson('9007199254740993') })).toBe('{"id":9007199254740993}');
});
