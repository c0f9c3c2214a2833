import type { Rounding } from './decimal';
import { MAX_UNITS, POWERS, scaleOf } from './scaled';

export const enum Calculation {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  /** These three take the count of decimal places. */
  round,
  floor,
  ceil,
  min,
  max,
  /** It takes no second number. */
  abs,
}

export const ROUNDINGS: Record<Rounding, Calculation> = {
  half: Calculation.round,
  floor: Calculation.floor,
  ceil: Calculation.ceil,
};

/**
 * `units / 10^scale`, changed in place. It is the shortcut for Decimal, with no allocation: a method returns false,
 * and leaves nothing of use, if its result would not fit or would not be exact.
 */
export class ScaledNumber {
  units = NaN;
  scale = 0;

  get value(): number {
    return this.units / (POWERS[this.scale] as number);
  }

  set(value: number): boolean {
    const scale = scaleOf(value);
    return scale >= 0 && this.become(Math.round(value * (POWERS[scale] as number)), scale);
  }

  /** Reads UTF-8 such as `-12.50`. */
  parse(bytes: Uint8Array, start: number, end: number): boolean {
    const first = bytes[start] === 0x2d ? start + 1 : start;
    let units = 0;
    let point = -1;
    for (let at = first; at < end; at++) {
      const digit = (bytes[at] as number) - 0x30;
      if (digit >= 0 && digit <= 9) {
        units = units * 10 + digit;
      } else if (bytes[at] === 0x2e && point < 0 && at > first) {
        point = at;
      } else {
        return false;
      }
    }
    return first < end && this.become(first > start ? -units : units, point < 0 ? 0 : end - point - 1);
  }

  calculate(calculation: Calculation, other: ScaledNumber): boolean {
    switch (calculation) {
      case Calculation.multiply:
        return this.become(this.units * other.units, this.scale + other.scale);
      case Calculation.round:
      case Calculation.floor:
      case Calculation.ceil:
        return other.scale === 0 && this.round(other.units, calculation);
      case Calculation.divide:
        return this.divide(other);
      case Calculation.abs:
        return this.become(Math.abs(this.units), this.scale);
      default:
        return this.combine(calculation, other);
    }
  }

  /** The double nearest to a quotient that never ends. NaN for any other, and for some of these. */
  endlessQuotient(divisor: ScaledNumber): number {
    const scale = Math.max(this.scale, divisor.scale);
    const a = this.unitsAt(scale);
    const b = divisor.unitsAt(scale);
    const areExact = Number.isSafeInteger(a) && Number.isSafeInteger(b);
    return areExact && b !== 0 && !Number.isInteger(this.units / factorsOf(divisor.units).rest) ? a / b : NaN;
  }

  private become(units: number, scale: number): boolean {
    // Adding zero turns -0 into 0.
    this.units = units + 0;
    this.scale = scale;
    return Math.abs(units) < MAX_UNITS && scale < POWERS.length;
  }

  private unitsAt(scale: number): number {
    return this.units * (POWERS[scale - this.scale] as number);
  }

  private combine(calculation: Calculation, other: ScaledNumber): boolean {
    const scale = Math.max(this.scale, other.scale);
    const a = this.unitsAt(scale);
    const b = other.unitsAt(scale);
    // Only one side is scaled up. If that makes it inexact, it is also too large for a sum to fit.
    switch (calculation) {
      case Calculation.add:
        return this.become(a + b, scale);
      case Calculation.subtract:
        return this.become(a - b, scale);
      case Calculation.min:
        return this.become(a < b ? a : b, scale);
      case Calculation.max:
        return this.become(a > b ? a : b, scale);
      default:
        return Math.abs(a) < MAX_UNITS && Math.abs(b) < MAX_UNITS && this.become(a - Math.trunc(a / b) * b, scale);
    }
  }

  private round(places: number, calculation: Calculation): boolean {
    if (places < 0 || places >= this.scale) {
      return places >= 0 && places < POWERS.length;
    }
    // Units are so far below 2^53 that the division cannot round onto a whole or a half.
    const exact = this.units / (POWERS[this.scale - (places | 0)] as number);
    return this.become(roundedDouble(exact, calculation), places | 0);
  }

  private divide(divisor: ScaledNumber): boolean {
    if (divisor.units === 0) {
      return false;
    }
    const { rest, complement, places } = factorsOf(divisor.units);
    const whole = this.units / rest;
    const scale = this.scale - divisor.scale + places;
    const units = whole * complement * (POWERS[Math.max(0, -scale)] as number);
    return Number.isInteger(whole) && this.become(units, Math.max(0, scale));
  }
}

export function roundedDouble(value: number, calculation: Calculation): number {
  if (calculation === Calculation.round) {
    return value < 0 ? -Math.floor(0.5 - value) : Math.floor(value + 0.5);
  }
  return calculation === Calculation.floor ? Math.floor(value) : Math.ceil(value);
}

/** Of the last divisor, which is mostly the next too: `1 / divisor` is `complement / rest / 10^places`. */
const factors = { divisor: NaN, rest: NaN, complement: NaN, places: 0 };

/** A quotient ends exactly if what is left of the divisor without its twos and fives divides the dividend. */
function factorsOf(divisor: number): typeof factors {
  if (divisor !== factors.divisor) {
    let rest = divisor;
    let complement = 1;
    let places = 0;
    for (; Number.isInteger(rest / 10); places++) {
      rest /= 10;
    }
    for (const prime = Number.isInteger(rest / 2) ? 2 : 5; Number.isInteger(rest / prime); places++) {
      rest /= prime;
      complement *= 10 / prime;
    }
    factors.divisor = divisor;
    factors.rest = rest;
    factors.complement = complement;
    factors.places = places;
  }
  return factors;
}
