import type { Cells } from './cells';

/** A count for each slot, in one cell. */
export class Counter {
  private readonly at: number;

  constructor(private readonly cells: Cells) {
    this.at = cells.claim(0);
  }

  of(slot: number): number {
    return this.cells.numbers[slot * this.cells.width + this.at] as number;
  }

  /** Adds 1 for each of these slots. */
  update(slots: Int32Array, from: number, to: number): void {
    for (let at = from; at < to; at++) {
      this.add(slots[at] as number, 1);
    }
  }

  add(slot: number, amount: number): void {
    const { numbers, width } = this.cells;
    numbers[slot * width + this.at] = (numbers[slot * width + this.at] as number) + amount;
  }
}
