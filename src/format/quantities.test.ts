import fc from 'fast-check';
import { compareNumber } from 'lossless-json';

import { formatDouble, quantityText, splitThousands } from './quantities';

const shown = (json: string) => quantityText(json).rounded ?? splitThousands(quantityText(json).exact).join(',');

test.each([
  ['0', '0'],
  ['-999', '-999'],
  ['-1000', '-1,000'],
  ['12.50', '12.50'],
  ['1234.000125', '1,234.000125'],
  ['9007199254740993', '9,007,199,254,740,993'],
  ['12345678901234567890.01', '12,345,678,901,234,567,890.01'],
  ['9007199254740993.00004999999999999999', '≈9,007,199,254,740,993'],
  ['66.66666666666666666667', '≈66.6667'],
  ['99.99999999', '≈100'],
  ['0.30000000000000004', '≈0.3'],
  ['0.000000000125', '0.000000000125'],
  ['-0.000000000333333333', '≈-0.0000000003333'],
  ['1.25e-7', '0.000000125'],
  ['1.5e+21', '1,500,000,000,000,000,000,000'],
  ['1.2345E2', '123.45'],
  ['1e-400', '1e-400'],
])('%s reads %s', (json, text) => {
  expect(shown(json)).toBe(text);
});

test('the exact text is the same number, and only 0 reads as 0', () => {
  const numbers = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,30})?(e[+-]?\d{1,2})?$/);
  fc.assert(
    fc.property(numbers, (json) => {
      const { exact } = quantityText(json);
      expect(compareNumber(exact, json)).toBe(0);
      expect(splitThousands(exact).join('')).toBe(exact);
      expect(/[1-9]/.test(shown(json).replace(/e.*/, ''))).toBe(/[1-9]/.test(json.replace(/e.*/, '')));
    }),
    { seed: 1, numRuns: 1000 }
  );
});

test('a double that is too large to be exact says so', () => {
  expect([230090, 2 ** 60].map(formatDouble)).toEqual(['230,090', '≈1,152,921,504,606,847,000']);
});
