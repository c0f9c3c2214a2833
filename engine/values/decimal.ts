import { POWERS, scaleOf } from './scaled';

const powersOfTen: bigint[] = [];

export function powerOfTen(exponent: number): bigint {
  return (powersOfTen[exponent] ??= 10n ** BigInt(exponent));
}

/** `half` rounds to the nearest, and a half away from zero. */
export type Rounding = 'half' | 'floor' | 'ceil';

/** An exact, immutable number: `units` / 10^`scale`. The scale is never negative. */
export class Decimal {
  /** Counts the calls of `toJSON`, by which `stringifyJson` tells without a search that a value holds no Decimal. */
  static timesWritten = 0;

  constructor(
    readonly units: bigint,
    readonly scale: number
  ) {}

  /** `units` × 10^`exponent`. */
  static scientific(units: bigint, exponent: number): Decimal {
    return exponent >= 0 ? new Decimal(units * powerOfTen(exponent), 0) : new Decimal(units, -exponent);
  }

  /** Reads text that is known to be a number of a sane size. Input goes through `parseNumeric`. */
  static parse(text: string): Decimal {
    const exponentAt = text.indexOf('e');
    const mantissa = exponentAt < 0 ? text : text.slice(0, exponentAt);
    const exponent = exponentAt < 0 ? 0 : Number(text.slice(exponentAt + 1));
    const pointAt = mantissa.indexOf('.');
    if (pointAt < 0) {
      return Decimal.scientific(BigInt(mantissa), exponent);
    }
    const fraction = mantissa.slice(pointAt + 1);
    return Decimal.scientific(BigInt(mantissa.slice(0, pointAt) + fraction), exponent - fraction.length);
  }

  static of(value: number | Decimal): Decimal {
    if (typeof value !== 'number') {
      return value;
    }
    const scale = Number.isSafeInteger(value) ? 0 : scaleOf(value);
    return scale < 0
      ? Decimal.parse(String(value))
      : new Decimal(BigInt(Math.round(value * (POWERS[scale] as number))), scale);
  }

  /** The units at a scale that is no smaller than this one's. */
  unitsAt(scale: number): bigint {
    return scale === this.scale ? this.units : this.units * powerOfTen(scale - this.scale);
  }

  plus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.unitsAt(scale) + other.unitsAt(scale), scale);
  }

  minus(other: Decimal): Decimal {
    return this.plus(other.negated());
  }

  times(other: Decimal): Decimal {
    return new Decimal(this.units * other.units, this.scale + other.scale);
  }

  /** Has this number's sign. */
  remainder(divisor: Decimal): Decimal {
    const scale = Math.max(this.scale, divisor.scale);
    return new Decimal(this.unitsAt(scale) % divisor.unitsAt(scale), scale);
  }

  negated(): Decimal {
    return new Decimal(-this.units, this.scale);
  }

  /** Negative `places` round to tens, hundreds and so on. */
  rounded(places: number, rounding: Rounding): Decimal {
    if (places >= this.scale) {
      return this;
    }
    const step = powerOfTen(this.scale - places);
    const rest = this.units % step;
    const up = rounding === 'half' ? rest * 2n >= step : rounding === 'ceil' && rest > 0n;
    const down = rounding === 'half' ? rest * -2n >= step : rounding === 'floor' && rest < 0n;
    return Decimal.scientific(this.units / step + BigInt(up) - BigInt(down), -places);
  }

  compare(other: Decimal): number {
    const scale = Math.max(this.scale, other.scale);
    const own = this.unitsAt(scale);
    const others = other.unitsAt(scale);
    return own < others ? -1 : Number(own > others);
  }

  /** Every digit, with no exponent and no trailing zero. */
  toString(): string {
    const sign = this.units < 0n ? '-' : '';
    const digits = String(sign ? -this.units : this.units).padStart(this.scale + 1, '0');
    const pointAt = digits.length - this.scale;
    const end = endOfSignificant(digits);
    return sign + digits.slice(0, pointAt) + (end > pointAt ? `.${digits.slice(pointAt, end)}` : '');
  }

  /** `stringifyJson` writes a JSON number. Any other writer gets text, so that it loses no digit. */
  toJSON(): string {
    Decimal.timesWritten++;
    return this.toString();
  }
}

/** Where the trailing zeros begin. */
export function endOfSignificant(digits: string): number {
  let end = digits.length;
  while (digits[end - 1] === '0') {
    end--;
  }
  return end;
}
