import fc from 'fast-check';

import { add, divide, multiply, remainder, round, subtract } from './arithmetic';
import { Decimal } from './decimal';
import { expectNumber } from './expect';
import { compareValues, numberText, parseNumeric } from './numbers';
import { Exact, numberTexts, SEEDED } from './testing/arbitraries';

describe('numeric text', () => {
  it.each([
    ['7', 7],
    ['007', 7],
    ['-0', 0],
    ['-0.50', -0.5],
    ['+.5', 0.5],
    ['5.', 5],
    [' 12 ', 12],
    ['1E3', 1000],
    ['2.000000000000000', 2],
    ['10.357019999999999', 10.357019999999999],
    ['0e999999999999', 0],
    ['5e-324', 5e-324],
    ['9007199254740993', new Decimal(9007199254740993n, 0)],
    ['1e-400', new Decimal(1n, 400)],
  ])('reads %s', (text, number) => expect(parseNumeric(text)).toEqual(number));

  it.each(['', ' ', '.', '-', 'e3', '1e', '0x10', '1_000', '1,5', 'Infinity', 'NaN', '1 2', '٣'])(
    'refuses "%s"',
    (text) => expect(parseNumeric(text)).toBeUndefined()
  );

  it.each([
    ['a large exponent', '1e999999999'],
    ['a small exponent', '1e-999999999'],
    ['a million digits', '9'.repeat(1e6)],
    ['a million places', `0.${'3'.repeat(1e6)}`],
  ])('names the limits for %s', (_, text) =>
    expect(() => expectNumber(text, '"x"')).toThrow(/^"x" is .{1,62}, which is out of range: .*400 decimal places/)
  );

  it('explains a decimal comma', () => {
    expect(() => expectNumber('1.234,5', '"x"')).toThrow('a decimal point and no comma');
  });

  it('keeps every digit, in a double whenever one prints the same', () => {
    const property = fc.property(numberTexts, (text) => {
      const number = parseNumeric(text);
      expect(numberText(number)).toBe(Exact(text).toFixed());
      expect(typeof number === 'number').toBe(Exact(String(Number(text))).eq(text));
    });
    fc.assert(property, SEEDED);
  });
});

describe('arithmetic', () => {
  it('agrees with another decimal implementation', () => {
    const property = fc.property(numberTexts, numberTexts, fc.integer({ min: -3, max: 6 }), (x, y, places) => {
      const [a, b] = [parseNumeric(x), parseNumeric(y)];
      expect(numberText(add(a, b))).toBe(Exact(x).plus(y).toFixed());
      expect(numberText(subtract(a, b))).toBe(Exact(x).minus(y).toFixed());
      expect(numberText(multiply(a, b))).toBe(Exact(x).times(y).round(400).toFixed());
      expect(numberText(round(a, places, 'half'))).toBe(Exact(x).round(places).toFixed());
      if (b !== 0) {
        expect(numberText(remainder(a, b))).toBe(Exact(x).mod(y).toFixed());
        expect(Number(String(divide(a, b)))).toBe(Exact(x).div(y).round(400).toNumber() || 0);
      }
    });
    fc.assert(property, SEEDED);
  });

  it('divides exactly where the quotient ends', () => {
    expect(divide(0.3, 0.1)).toBe(3);
    expect(String(divide(parseNumeric('18014398509481987'), 2))).toBe('9007199254740993.5');
    expect(divide(1, 3)).toBe(1 / 3);
    expect(divide(1, 0)).toBeNull();
  });
});

it('orders nothing, then numbers by size, then text', () => {
  const sorted = [null, -1, '007', 7, '10', parseNumeric('9007199254740993'), 'NA', 'a', true];
  expect(sorted.toReversed().sort(compareValues)).toEqual(sorted);
  expect(compareValues('7', 7)).toBe(0);
});
