import type { AccumulatorTable } from '../../../accumulators/table';
import type { Extent } from '../released-rows';

import type { Step, StepTable } from './step-table';

/**
 * The steps of one group's latest sliding period, in blocks. Each block has a running total, but in the oldest, which is
 * being dropped, each step has taken in those after it. So a period is one merge for each block, and a step costs two more.
 */
export class RecentSteps {
  /** In order of time. */
  private readonly slots: number[] = [];
  /** How many of those are of the oldest block. */
  private dropping = 0;
  /** The totals of the other blocks. */
  private readonly totals: number[] = [];

  constructor(
    private readonly table: StepTable,
    private readonly blockLength: number
  ) {}

  get isEmpty(): boolean {
    return this.slots.length === 0;
  }

  get extent(): Extent {
    return this.table.extentOf(this.parts());
  }

  /** In order of time. */
  add(step: Step): void {
    const { table, slots, totals } = this;
    if ((slots.length - this.dropping) % this.blockLength === 0) {
      totals.push(table.open());
    }
    const slot = table.put(step);
    slots.push(slot);
    table.append(totals.at(-1) as number, slot);
  }

  dropBefore(startMs: number): void {
    const { table, slots } = this;
    while (slots.length > 0 && table.startMsOf(slots[0] as number) < startMs) {
      if (this.dropping === 0) {
        this.dropping = Math.min(this.blockLength, slots.length);
        table.release(this.totals.shift() as number);
        for (let at = this.dropping - 2; at > 0; at--) {
          table.append(slots[at] as number, slots[at + 1] as number);
        }
      }
      table.release(slots.shift() as number);
      this.dropping -= 1;
    }
  }

  /** Gives its slots back. */
  release(): void {
    [...this.slots.splice(0), ...this.totals.splice(0)].forEach((slot) => this.table.release(slot));
    this.dropping = 0;
  }

  /** Puts the states of all its steps in slot 0. */
  mergeInto(table: AccumulatorTable): void {
    table.clear(0);
    this.parts().forEach((slot) => table.merge(0, this.table.states, slot));
  }

  /** Puts the steps from this time on in slot 0, and gives their count of events. Undefined if there are none. */
  mergeFrom(startMs: number, into: AccumulatorTable): number | undefined {
    const { table, slots, totals, dropping, blockLength } = this;
    const at = slots.findIndex((slot) => table.startMsOf(slot) >= startMs);
    if (at < 0) {
      return undefined;
    }
    const nextBlock = Math.max(0, Math.ceil((at - dropping) / blockLength));
    const before = slots.slice(at, at < dropping ? at + 1 : dropping + nextBlock * blockLength);
    const parts = [...before, ...totals.slice(nextBlock)];
    into.clear(0);
    parts.forEach((slot) => into.merge(0, table.states, slot));
    return parts.reduce((count, slot) => count + table.countOf(slot), 0);
  }

  /** The slots that together hold each step once. */
  private parts(): readonly number[] {
    return this.dropping > 0 ? [this.slots[0] as number, ...this.totals] : this.totals;
  }
}
