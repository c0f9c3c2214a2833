import { Decimal } from '../../values/decimal';
import { POWERS, scaleOf } from '../../values/scaled';
import type { Stored } from '../../values/stored';
import type { Numeric } from '../../values/value';

import type { Boxes } from './boxes';
import type { Cells } from './cells';
import { DECIMAL_BOX } from './decimal-box';
import { savedNumber } from './saved';
import { doubleOf, saveDecimal, saveScaled, savedDecimal, UNITS_LIMIT } from './total';

const SPLITTER = 2 ** 27 + 1;

/** Below this, what rounding takes from a sum or a product is less than 2^50. */
const HIGH_LIMIT = 2 ** 102;

/** What `a * b` loses to rounding, exactly (Dekker). */
function productError(a: number, b: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * An exact total of products for each slot, in three cells. Its units are the sum of two whole doubles, a rounded one
 * and what rounding has lost, which hold 30 digits. More is carried into a Decimal, as in Total.
 */
export class ProductTotal {
  private readonly at: number;
  private readonly carried: Boxes<Decimal>;

  /** `multiply` is for numbers too long to be scaled. */
  constructor(
    private readonly cells: Cells,
    private readonly multiply: (a: Numeric, b: Numeric) => Numeric
  ) {
    this.at = cells.claim(0, 0, 0);
    this.carried = cells.claimBoxes(DECIMAL_BOX);
  }

  clear(slot: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    numbers[at] = numbers[at + 1] = numbers[at + 2] = 0;
    this.carried.delete(slot);
  }

  /** NaN unless the whole total is a safe integer. */
  unitsOf(slot: number): number {
    const { numbers, width } = this.cells;
    const units = (numbers[slot * width + this.at] as number) + (numbers[slot * width + this.at + 1] as number);
    return Number.isSafeInteger(units) && !this.carried.get(slot) ? units : NaN;
  }

  scaleOf(slot: number): number {
    return this.cells.numbers[slot * this.cells.width + this.at + 2] as number;
  }

  /** Adds `a * b / 10^scale`, for whole `a` and `b`. */
  addScaled(slot: number, a: number, b: number, scale: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    if (scale > (numbers[at + 2] as number)) {
      this.rescale(slot, scale);
    }
    const finer = ((numbers[at + 2] as number) | 0) - scale;
    const factor = finer < POWERS.length ? b * (POWERS[finer] as number) : NaN;
    const product = a * factor;
    const held = numbers[at] as number;
    const high = held + product;
    // What the sum loses to rounding, exactly (Knuth).
    const taken = high - held;
    const lost = held - (high - taken) + (product - taken);
    const low = (numbers[at + 1] as number) + lost + productError(a, factor);
    if (Math.abs(factor) < UNITS_LIMIT && Math.abs(high) < HIGH_LIMIT && Math.abs(low) < UNITS_LIMIT) {
      numbers[at] = high;
      numbers[at + 1] = low;
    } else {
      this.carryAll(slot);
      this.carry(slot, new Decimal(BigInt(a) * BigInt(b), scale));
    }
  }

  add(slot: number, a: Numeric, b: Numeric): void {
    const aScale = typeof a === 'number' ? scaleOf(a) : -1;
    const bScale = typeof b === 'number' ? scaleOf(b) : -1;
    if (aScale >= 0 && bScale >= 0) {
      const aUnits = Math.round((a as number) * (POWERS[aScale] as number));
      this.addScaled(slot, aUnits, Math.round((b as number) * (POWERS[bScale] as number)), aScale + bScale);
    } else {
      this.carry(slot, Decimal.of(this.multiply(a, b)));
    }
  }

  merge(slot: number, other: ProductTotal, otherSlot: number): void {
    const { numbers, width } = other.cells;
    const carried = other.carried.get(otherSlot);
    this.addScaled(slot, numbers[otherSlot * width + other.at] as number, 1, other.scaleOf(otherSlot));
    this.addScaled(slot, numbers[otherSlot * width + other.at + 1] as number, 1, other.scaleOf(otherSlot));
    if (carried) {
      this.carry(slot, carried);
    }
  }

  /** Saved as a Total is. */
  save(slot: number, into: Stored[]): void {
    const units = this.unitsOf(slot);
    if (Number.isNaN(units)) {
      saveDecimal(this.decimalOf(slot), into);
    } else {
      saveScaled(units, this.scaleOf(slot), into);
    }
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    const units = saved[at];
    if (typeof units === 'number') {
      this.addScaled(slot, units, 1, savedNumber(saved[at + 1]));
    } else {
      this.carry(slot, savedDecimal(saved, at));
    }
  }

  decimalOf(slot: number): Decimal {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    const held = new Decimal(BigInt(numbers[at] as number) + BigInt(numbers[at + 1] as number), this.scaleOf(slot));
    return this.carried.get(slot)?.plus(held) ?? held;
  }

  valueOf(slot: number): Numeric {
    return doubleOf(this.unitsOf(slot), this.scaleOf(slot)) ?? this.decimalOf(slot);
  }

  private carry(slot: number, value: Decimal): void {
    this.carried.set(slot, this.carried.get(slot)?.plus(value) ?? value);
  }

  private rescale(slot: number, scale: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    const held = numbers[at] as number;
    const power = POWERS[scale - this.scaleOf(slot)] ?? NaN;
    const low = (numbers[at + 1] as number) * power + productError(held, power);
    if (Math.abs(held * power) < HIGH_LIMIT && Math.abs(low) < UNITS_LIMIT) {
      numbers[at] = held * power;
      numbers[at + 1] = low;
    } else {
      this.carryAll(slot);
    }
    numbers[at + 2] = scale;
  }

  private carryAll(slot: number): void {
    const at = slot * this.cells.width + this.at;
    this.carried.set(slot, this.decimalOf(slot));
    this.cells.numbers.fill(0, at, at + 3);
  }
}
