import type { Stored } from '../../values/stored';
import { presenceReader } from '../inputs/presence';
import type { Accumulator, Operation } from '../operation';
import { Counter } from '../storage/counter';
import { savedNumber } from '../storage/saved';

class Count implements Accumulator<true, undefined> {
  constructor(private readonly events: Counter) {}

  update(_values: undefined, _rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    this.events.update(slots, from, to);
  }

  add(slot: number): void {
    this.events.add(slot, 1);
  }

  retract(slot: number): boolean {
    this.events.add(slot, -1);
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.events.add(slot, other.events.of(otherSlot));
  }

  save(slot: number, into: Stored[]): void {
    into.push(this.events.of(slot));
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.events.add(slot, savedNumber(saved[at]));
  }

  result(slot: number): number {
    return this.events.of(slot);
  }
}

export const count: Operation<true, undefined> = {
  savedLength: 1,
  reader: presenceReader,
  create: (cells) => new Count(new Counter(cells)),
};
