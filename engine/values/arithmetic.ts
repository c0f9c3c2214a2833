import { Decimal, powerOfTen, type Rounding } from './decimal';
import { MAX_DECIMAL_PLACES, narrow, toDouble } from './numbers';
import type { Numeric } from './value';

/** A quotient that ends within this many digits is exact. */
const QUOTIENT_DIGITS = 40;

function areIntegers(a: Numeric, b: Numeric): boolean {
  return Number.isSafeInteger(a) && Number.isSafeInteger(b);
}

export function add(a: Numeric, b: Numeric): Numeric {
  const sum = areIntegers(a, b) ? toDouble(a) + toDouble(b) : NaN;
  return Number.isSafeInteger(sum) ? sum : narrow(Decimal.of(a).plus(Decimal.of(b)));
}

export function negate(value: Numeric): Numeric {
  return typeof value === 'number' ? 0 - value : value.negated();
}

export function subtract(a: Numeric, b: Numeric): Numeric {
  return add(a, negate(b));
}

export function multiply(a: Numeric, b: Numeric): Numeric {
  const product = areIntegers(a, b) ? toDouble(a) * toDouble(b) : NaN;
  return Number.isSafeInteger(product)
    ? product || 0
    : narrow(Decimal.of(a).times(Decimal.of(b)).rounded(MAX_DECIMAL_PLACES, 'half'));
}

/** Exact if the quotient ends, as 1 / 8 does; otherwise the nearest double. Null if the divisor is zero. */
export function divide(a: Numeric, b: Numeric): Numeric | null {
  const dividend = Decimal.of(a);
  const divisor = Decimal.of(b);
  if (divisor.units === 0n) {
    return null;
  }
  const shift = QUOTIENT_DIGITS + String(divisor.units).length;
  const shifted = dividend.units * powerOfTen(shift);
  const quotient = Decimal.scientific(shifted / divisor.units, divisor.scale - dividend.scale - shift);
  const nearest = shifted % divisor.units === 0n ? NaN : toDouble(quotient);
  return Number.isFinite(nearest) ? nearest || 0 : narrow(quotient.rounded(MAX_DECIMAL_PLACES, 'half'));
}

/** Has the sign of `a`. Null if the divisor is zero. */
export function remainder(a: Numeric, b: Numeric): Numeric | null {
  const divisor = Decimal.of(b);
  return divisor.units === 0n ? null : narrow(Decimal.of(a).remainder(divisor));
}

export function round(value: Numeric, places: number, rounding: Rounding): Numeric {
  return narrow(Decimal.of(value).rounded(places, rounding));
}
