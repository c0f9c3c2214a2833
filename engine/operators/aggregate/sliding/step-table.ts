import type { AccumulatorTable } from '../../../accumulators/table';
import { withRoom } from '../../../state/growth';
import type { Stored } from '../../../values/stored';
import type { Extent } from '../released-rows';

/** A step that has events or is filled. Its states are a summary, by today's recipe. */
export interface Step {
  readonly startMs: number;
  readonly extent: Extent;
  readonly states: readonly Stored[];
}

const enum Cell {
  startMs,
  count,
  firstMs,
  firstNanos,
  lastMs,
  lastNanos,
  stride,
}

/** Its place in the list of a group's steps, or in that of the free slots. */
const LINK_BYTES = 12;

/**
 * Steps, or runs of them merged, by slot. A step outlives the young generation, so as objects they would cost more to
 * collect than to merge.
 */
export class StepTable {
  private cells = new Float64Array(0);
  private readonly free: number[] = [];
  private end = 0;

  constructor(readonly states: AccumulatorTable) {}

  get bytes(): number {
    return this.states.bytes + (8 * Cell.stride + LINK_BYTES) * this.end;
  }

  /** A slot with no events. */
  open(): number {
    const slot = this.free.pop() ?? this.end++;
    this.cells = withRoom(this.cells, this.end * Cell.stride);
    this.cells[slot * Cell.stride + Cell.count] = 0;
    this.states.clear(slot);
    return slot;
  }

  put({ startMs, extent, states }: Step): number {
    const slot = this.open();
    const [cells, at] = [this.cells, slot * Cell.stride];
    cells[at + Cell.startMs] = startMs;
    cells[at + Cell.count] = extent.count;
    cells[at + Cell.firstMs] = extent.firstMs;
    cells[at + Cell.firstNanos] = extent.firstNanos;
    cells[at + Cell.lastMs] = extent.lastMs;
    cells[at + Cell.lastNanos] = extent.lastNanos;
    this.states.mergeSaved(slot, states);
    return slot;
  }

  release(slot: number): void {
    this.states.clear(slot);
    this.free.push(slot);
  }

  /** Adds the steps of another slot, which come later. */
  append(slot: number, later: number): void {
    const [cells, to, from] = [this.cells, slot * Cell.stride, later * Cell.stride];
    if (this.countOf(later) > 0) {
      for (let cell = this.countOf(slot) > 0 ? Cell.lastMs : Cell.firstMs; cell < Cell.stride; cell++) {
        cells[to + cell] = cells[from + cell] as number;
      }
      cells[to + Cell.count] = this.countOf(slot) + this.countOf(later);
    }
    this.states.merge(slot, this.states, later);
  }

  startMsOf(slot: number): number {
    return this.cell(slot, Cell.startMs);
  }

  countOf(slot: number): number {
    return this.cell(slot, Cell.count);
  }

  /** Of these slots, which are in order of time. Without events, its times are 0. */
  extentOf(slots: readonly number[]): Extent {
    const extent = { count: 0, firstMs: 0, firstNanos: 0, lastMs: 0, lastNanos: 0 };
    for (const slot of slots) {
      if (this.countOf(slot) > 0) {
        if (extent.count === 0) {
          extent.firstMs = this.cell(slot, Cell.firstMs);
          extent.firstNanos = this.cell(slot, Cell.firstNanos);
        }
        extent.count += this.countOf(slot);
        extent.lastMs = this.cell(slot, Cell.lastMs);
        extent.lastNanos = this.cell(slot, Cell.lastNanos);
      }
    }
    return extent;
  }

  private cell(slot: number, cell: Cell): number {
    return this.cells[slot * Cell.stride + cell] as number;
  }
}
