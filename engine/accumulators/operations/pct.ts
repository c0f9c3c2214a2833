import { divide } from '../../values/arithmetic';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import { conditionReader } from '../inputs/presence';
import type { Accumulator, Operation } from '../operation';
import { Counter } from '../storage/counter';
import { savedNumber } from '../storage/saved';

/** Saved as the events that passed, and all of them. */
class Percentage implements Accumulator<boolean, Uint8Array> {
  constructor(
    private readonly passed: Counter,
    private readonly all: Counter
  ) {}

  update(passes: Uint8Array, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    for (let at = from; at < to; at++) {
      this.increase(slots[at] as number, passes[rows[at] as number] as number, 1);
    }
  }

  add(slot: number, passes: boolean): void {
    this.increase(slot, passes ? 1 : 0, 1);
  }

  retract(slot: number, passes: boolean): boolean {
    this.increase(slot, passes ? -1 : 0, -1);
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.increase(slot, other.passed.of(otherSlot), other.all.of(otherSlot));
  }

  save(slot: number, into: Stored[]): void {
    into.push(this.passed.of(slot), this.all.of(slot));
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.increase(slot, savedNumber(saved[at]), savedNumber(saved[at + 1]));
  }

  result(slot: number): Value {
    return divide(100 * this.passed.of(slot), this.all.of(slot));
  }

  private increase(slot: number, passed: number, all: number): void {
    this.passed.add(slot, passed);
    this.all.add(slot, all);
  }
}

export const pct: Operation<boolean, Uint8Array> = {
  savedLength: 2,
  reader: conditionReader,
  create: (cells) => new Percentage(new Counter(cells), new Counter(cells)),
};
