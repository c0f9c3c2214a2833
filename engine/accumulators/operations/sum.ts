import type { Column } from '../../batch/column';
import { negate } from '../../values/arithmetic';
import type { Stored } from '../../values/stored';
import type { Numeric, Value } from '../../values/value';
import { numberReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import { Total } from '../storage/total';

/** Saved as a total, whose units are null until it has a value. */
class Sum implements Accumulator<Numeric, Column> {
  constructor(private readonly total: Total) {}

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    this.total.update(values, rows, slots, from, to);
  }

  add(slot: number, value: Numeric): void {
    this.total.add(slot, value);
  }

  retract(slot: number, value: Numeric): boolean {
    this.total.add(slot, negate(value));
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.total.merge(slot, other.total, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    if (this.total.isUnused(slot)) {
      into.push(null, 0);
    } else {
      this.total.save(slot, into);
    }
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    if (saved[at] !== null) {
      this.total.mergeSaved(slot, saved, at);
    }
  }

  result(slot: number): Value {
    return this.total.isUnused(slot) ? null : this.total.valueOf(slot);
  }
}

export const sum: Operation<Numeric, Column> = {
  savedLength: 2,
  reader: numberReader,
  create: (cells) => new Sum(new Total(cells)),
};
