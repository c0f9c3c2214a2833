import { type Column, Kind } from '../../batch/column';
import { Decimal } from '../../values/decimal';
import { narrow } from '../../values/numbers';
import { MAX_UNITS, POWERS, scaleOf } from '../../values/scaled';
import type { Stored } from '../../values/stored';
import type { Numeric } from '../../values/value';

import type { Boxes } from './boxes';
import type { Cells } from './cells';
import { DECIMAL_BOX } from './decimal-box';
import { savedNumber } from './saved';

/** If a term and a sum are both below this, the other term was a safe integer, and nothing was rounded. */
export const UNITS_LIMIT = 2 ** 52;

/** The scale of a total that has been given no value. */
const UNUSED = -1;

/** The double that stands for `units / 10^scale`, if there plainly is one. */
export function doubleOf(units: number, scale: number): number | undefined {
  return Math.abs(units) < MAX_UNITS && scale < POWERS.length ? units / (POWERS[scale] as number) + 0 : undefined;
}

/** Without trailing zeros, so that equal totals are saved alike, whatever has been added and taken back. */
export function saveScaled(units: number, scale: number, into: Stored[]): void {
  let [rest, places] = [units, Math.max(0, scale)];
  while (places > 0 && rest % 10 === 0) {
    rest /= 10;
    places -= 1;
  }
  into.push(rest, places);
}

export function saveDecimal({ units, scale }: Decimal, into: Stored[]): void {
  let [rest, places] = [units, scale];
  while (places > 0 && rest % 10n === 0n) {
    rest /= 10n;
    places -= 1;
  }
  into.push(Number.isSafeInteger(Number(rest)) ? Number(rest) : rest, places);
}

export function savedDecimal(saved: readonly Stored[], at: number): Decimal {
  return new Decimal(BigInt(saved[at] as number | bigint), savedNumber(saved[at + 1]));
}

/** False, with nothing changed, if the total at these two cells has too few places or would grow too large. */
function addInPlace(numbers: Float64Array, at: number, units: number, scale: number): boolean {
  const finer = ((numbers[at + 1] as number) | 0) - scale;
  if (finer >= 0) {
    const sum = (numbers[at] as number) + units * (POWERS[finer] as number);
    if (Math.abs(sum) < UNITS_LIMIT) {
      numbers[at] = sum;
      return true;
    }
  }
  return false;
}

/**
 * An exact total for each slot, in two cells: units and a scale. What they cannot hold is carried over into a Decimal
 * beside them, and they begin again, so a large total needs a bigint only now and then.
 */
export class Total {
  private readonly at: number;
  private readonly carried: Boxes<Decimal>;

  constructor(private readonly cells: Cells) {
    this.at = cells.claim(0, UNUSED);
    this.carried = cells.claimBoxes(DECIMAL_BOX);
  }

  clear(slot: number): void {
    const { numbers, width } = this.cells;
    numbers[slot * width + this.at] = 0;
    numbers[slot * width + this.at + 1] = UNUSED;
    this.carried.delete(slot);
  }

  isUnused(slot: number): boolean {
    return this.scaleOf(slot) === UNUSED;
  }

  /** NaN if some of the total is carried. */
  unitsOf(slot: number): number {
    return this.carried.get(slot) ? NaN : (this.cells.numbers[slot * this.cells.width + this.at] as number);
  }

  scaleOf(slot: number): number {
    return this.cells.numbers[slot * this.cells.width + this.at + 1] as number;
  }

  /** Adds `units / 10^scale`. The units are below UNITS_LIMIT in size, and the scale is at most 22. */
  addScaled(slot: number, units: number, scale: number): void {
    const { numbers, width } = this.cells;
    if (!addInPlace(numbers, slot * width + this.at, units, scale)) {
      this.rescaleOrCarry(slot, units, scale);
    }
  }

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    const { kinds, units, scales } = values;
    const { numbers, width } = this.cells;
    const offset = this.at;
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      if (kinds[row] !== Kind.number) {
        this.add(slot, values.value(row) as Numeric);
      } else if (!addInPlace(numbers, slot * width + offset, units[row] as number, scales[row] as number)) {
        this.rescaleOrCarry(slot, units[row] as number, scales[row] as number);
      }
    }
  }

  add(slot: number, value: Numeric): void {
    const scale = typeof value === 'number' ? scaleOf(value) : -1;
    if (scale >= 0) {
      this.addScaled(slot, Math.round((value as number) * (POWERS[scale] as number)), scale);
    } else {
      this.carry(slot, Decimal.of(value));
    }
  }

  merge(slot: number, other: Total, otherSlot: number): void {
    const units = other.unitsOf(otherSlot);
    if (Number.isNaN(units)) {
      this.carry(slot, other.decimalOf(otherSlot));
    } else if (!other.isUnused(otherSlot)) {
      this.addScaled(slot, units, other.scaleOf(otherSlot));
    }
  }

  /** Saved as its units, a double or a bigint, and its scale. */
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
    const scale = savedNumber(saved[at + 1]);
    if (typeof units === 'number' && Math.abs(units) < UNITS_LIMIT && scale < POWERS.length) {
      this.addScaled(slot, units, scale);
    } else {
      this.carry(slot, savedDecimal(saved, at));
    }
  }

  decimalOf(slot: number): Decimal {
    const units = this.cells.numbers[slot * this.cells.width + this.at] as number;
    const held = new Decimal(BigInt(units), Math.max(0, this.scaleOf(slot)));
    return this.carried.get(slot)?.plus(held) ?? held;
  }

  valueOf(slot: number): Numeric {
    return doubleOf(this.unitsOf(slot), Math.max(0, this.scaleOf(slot))) ?? narrow(this.decimalOf(slot));
  }

  private rescaleOrCarry(slot: number, units: number, scale: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    const coarser = scale - Math.max(0, numbers[at + 1] as number);
    const sum = coarser >= 0 ? (numbers[at] as number) * (POWERS[coarser] as number) + units : NaN;
    if (Math.abs(sum) < UNITS_LIMIT) {
      numbers[at] = sum;
    } else {
      this.carried.set(slot, this.decimalOf(slot));
      numbers[at] = units;
    }
    numbers[at + 1] = scale;
  }

  private carry(slot: number, value: Decimal): void {
    this.carried.set(slot, this.carried.get(slot)?.plus(value) ?? value);
    this.addScaled(slot, 0, 0);
  }
}
