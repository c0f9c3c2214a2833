import { Decimal, powerOfTen, type Rounding } from './decimal';
import { MAX_DECIMAL_PLACES, narrow, toDouble } from './numbers';
import { MAX_UNITS, POWERS } from './scaled';
import { Calculation, roundedDouble, ROUNDINGS, ScaledNumber } from './scaled-number';
import type { Numeric } from './value';

/** A quotient that ends within this many digits is exact. */
const QUOTIENT_DIGITS = 40;

const left = new ScaledNumber();
const right = new ScaledNumber();

function load(a: Numeric, b: Numeric): boolean {
  return typeof a === 'number' && typeof b === 'number' && left.set(a) && right.set(b);
}

/** If it is true, `left` holds the result. */
function isShort(calculation: Calculation, a: Numeric, b: Numeric): boolean {
  return load(a, b) && left.calculate(calculation, right);
}

function areIntegers(a: Numeric, b: Numeric): boolean {
  return Number.isSafeInteger(a) && Number.isSafeInteger(b);
}

export function add(a: Numeric, b: Numeric): Numeric {
  const sum = areIntegers(a, b) ? toDouble(a) + toDouble(b) : NaN;
  if (Number.isSafeInteger(sum)) {
    return sum;
  }
  return isShort(Calculation.add, a, b) ? left.value : narrow(Decimal.of(a).plus(Decimal.of(b)));
}

export function negate(value: Numeric): Numeric {
  return typeof value === 'number' ? 0 - value : value.negated();
}

export function subtract(a: Numeric, b: Numeric): Numeric {
  return add(a, negate(b));
}

export function multiply(a: Numeric, b: Numeric): Numeric {
  const product = areIntegers(a, b) ? toDouble(a) * toDouble(b) : NaN;
  if (Number.isSafeInteger(product)) {
    return product || 0;
  }
  return isShort(Calculation.multiply, a, b)
    ? left.value
    : narrow(Decimal.of(a).times(Decimal.of(b)).rounded(MAX_DECIMAL_PLACES, 'half'));
}

/** Exact if the quotient ends, as 1 / 8 does; otherwise the nearest double. Null if the divisor is zero. */
export function divide(a: Numeric, b: Numeric): Numeric | null {
  if (load(a, b)) {
    const endless = left.endlessQuotient(right);
    if (!Number.isNaN(endless)) {
      return endless;
    }
    if (left.calculate(Calculation.divide, right)) {
      return left.value;
    }
  }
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
  if (isShort(Calculation.remainder, a, b)) {
    return left.value;
  }
  const divisor = Decimal.of(b);
  return divisor.units === 0n ? null : narrow(Decimal.of(a).remainder(divisor));
}

export function round(value: Numeric, places: number, rounding: Rounding): Numeric {
  const calculation = ROUNDINGS[rounding];
  if (typeof value === 'number' && places >= 0 && places < POWERS.length) {
    // A double is within a hair of its decimal, so the two round alike unless they are that near to a whole or a half.
    const power = POWERS[places] as number;
    const shifted = value * power;
    const hair = Math.abs(shifted) / MAX_UNITS;
    const rounded = roundedDouble(shifted - hair, calculation);
    if (hair > 0 && hair < 0.1 && rounded === roundedDouble(shifted + hair, calculation)) {
      return rounded / power + 0;
    }
  }
  return isShort(calculation, value, places) ? left.value : narrow(Decimal.of(value).rounded(places, rounding));
}
