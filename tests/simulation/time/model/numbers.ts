import Big from 'big.js';

/** Enough places to tell a quotient that ends from one that does not. */
const Exact = Big();
Exact.DP = 200;

export class Rejected extends Error {}

export const isMissing = (value) => [undefined, null, '', 'NA'].includes(value);

/** Null if it is missing. */
export function numberOf(value) {
  if (isMissing(value)) {
    return null;
  }
  if (Number.isNaN(Number(String(value)))) {
    throw new Rejected();
  }
  return new Exact(String(value));
}

export function sumOf(numbers) {
  return numbers.reduce((sum, number) => sum.plus(number), new Exact(0));
}

/** Exact if it ends, and otherwise the nearest float. */
export function quotientOf(dividend, divisor) {
  const quotient = new Exact(dividend).div(divisor);
  return quotient.times(divisor).eq(dividend) ? quotient : new Exact(Number(quotient.toString()));
}
