import { type Column, Kind } from '../../batch/column';
import { subtract } from '../../values/arithmetic';
import { Decimal } from '../../values/decimal';
import { compareNumbers, toDouble } from '../../values/numbers';
import { POWERS } from '../../values/scaled';
import type { Stored } from '../../values/stored';
import type { Numeric } from '../../values/value';
import { numberReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import type { Boxes } from '../storage/boxes';
import type { Cells } from '../storage/cells';
import { DECIMAL_BOX } from '../storage/decimal-box';
import { savedNumber } from '../storage/saved';

const LEAST = -1;
const GREATEST = 1;

/** Its cell has the nearest double, or NaN. Saved as null, a double, or a Decimal's text. */
class Extreme implements Accumulator<Numeric, Column> {
  private readonly at: number;
  private readonly exact: Boxes<Decimal>;

  constructor(
    private readonly cells: Cells,
    private readonly direction: number
  ) {
    this.at = cells.claim(NaN);
    this.exact = cells.claimBoxes(DECIMAL_BOX);
  }

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    const { kinds, units, scales } = values;
    const { numbers, width } = this.cells;
    const { direction, exact } = this;
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      if (kinds[row] === Kind.number && exact.get(slot) === undefined) {
        const value = (units[row] as number) / (POWERS[scales[row] as number] as number);
        const cell = slot * width + this.at;
        if (!(value * direction <= (numbers[cell] as number) * direction)) {
          // Adding 0 turns -0 into 0.
          numbers[cell] = value + 0;
        }
      } else {
        this.add(slot, values.value(row) as Numeric);
      }
    }
  }

  add(slot: number, value: Numeric | null): void {
    const held = this.result(slot);
    if (value !== null && (held === null || compareNumbers(value, held) === this.direction)) {
      this.cells.numbers[slot * this.cells.width + this.at] = toDouble(value) || 0;
      if (typeof value === 'number') {
        this.exact.delete(slot);
      } else {
        this.exact.set(slot, value);
      }
    }
  }

  retract(slot: number, value: Numeric): boolean {
    return compareNumbers(value, this.result(slot) ?? value) !== 0;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.add(slot, other.result(otherSlot));
  }

  save(slot: number, into: Stored[]): void {
    const held = this.result(slot);
    into.push(held instanceof Decimal ? held.toString() : held);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    const held = saved[at];
    if (held !== null) {
      this.add(slot, typeof held === 'string' ? Decimal.parse(held) : savedNumber(held));
    }
  }

  result(slot: number): Numeric | null {
    const held = this.cells.numbers[slot * this.cells.width + this.at] as number;
    return Number.isNaN(held) ? null : (this.exact.get(slot) ?? held);
  }
}

/** Saved as the least and the greatest. */
class Range implements Accumulator<Numeric, Column> {
  constructor(
    private readonly least: Extreme,
    private readonly greatest: Extreme
  ) {}

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    this.least.update(values, rows, slots, from, to);
    this.greatest.update(values, rows, slots, from, to);
  }

  add(slot: number, value: Numeric): void {
    this.least.add(slot, value);
    this.greatest.add(slot, value);
  }

  retract(slot: number, value: Numeric): boolean {
    return this.least.retract(slot, value) && this.greatest.retract(slot, value);
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.least.merge(slot, other.least, otherSlot);
    this.greatest.merge(slot, other.greatest, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    this.least.save(slot, into);
    this.greatest.save(slot, into);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.least.mergeSaved(slot, saved, at);
    this.greatest.mergeSaved(slot, saved, at + 1);
  }

  result(slot: number): Numeric | null {
    const least = this.least.result(slot);
    const greatest = this.greatest.result(slot);
    return least === null || greatest === null ? null : subtract(greatest, least);
  }
}

function extreme(direction: number): Operation<Numeric, Column> {
  return { savedLength: 1, reader: numberReader, create: (cells) => new Extreme(cells, direction) };
}

export const min = extreme(LEAST);
export const max = extreme(GREATEST);

export const range: Operation<Numeric, Column> = {
  savedLength: 2,
  reader: numberReader,
  create: (cells) => new Range(new Extreme(cells, LEAST), new Extreme(cells, GREATEST)),
};
