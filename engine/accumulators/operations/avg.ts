import type { Column } from '../../batch/column';
import { divide, negate } from '../../values/arithmetic';
import type { Stored } from '../../values/stored';
import type { Numeric, Value } from '../../values/value';
import { numberReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import { Counter } from '../storage/counter';
import { savedNumber } from '../storage/saved';
import { Total } from '../storage/total';

import { weightedAvg } from './weighted-avg';

/** Saved as two totals: of the values, and of a 1 for each. */
class Average implements Accumulator<Numeric, Column> {
  constructor(
    private readonly total: Total,
    private readonly count: Counter
  ) {}

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    this.total.update(values, rows, slots, from, to);
    this.count.update(slots, from, to);
  }

  add(slot: number, value: Numeric): void {
    this.total.add(slot, value);
    this.count.add(slot, 1);
  }

  retract(slot: number, value: Numeric): boolean {
    this.total.add(slot, negate(value));
    this.count.add(slot, -1);
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.total.merge(slot, other.total, otherSlot);
    this.count.add(slot, other.count.of(otherSlot));
  }

  save(slot: number, into: Stored[]): void {
    this.total.save(slot, into);
    into.push(this.count.of(slot), 0);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.total.mergeSaved(slot, saved, at);
    this.count.add(slot, savedNumber(saved[at + 2]));
  }

  result(slot: number): Value {
    return divide(this.total.valueOf(slot), this.count.of(slot));
  }
}

export const avg: Operation<Numeric, Column> = {
  savedLength: 4,
  reader: numberReader,
  create: (cells) => new Average(new Total(cells), new Counter(cells)),
  weighted: weightedAvg,
};
