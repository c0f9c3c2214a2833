import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

/** Reading the clock costs as much as a small step. */
const STEPS_PER_CHECK = 32;

/** Cuts a query's work into short slices, so that ingest and other requests run between them. */
export class Pacer {
  private sliceEndsAt = performance.now() + SLICE_MS;
  private steps = 0;

  /** Once `signal` is aborted, the work ends with the current slice. */
  constructor(private readonly signal?: AbortSignal) {}

  async each<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
    await this.pauseIfDue();
    for (const item of items) {
      visit(item);
      if (this.step()) {
        await this.pauseIfDue();
      }
    }
  }

  async eachInBlocks<Item>(blocks: AsyncIterable<Iterable<Item>>, visit: (item: Item) => void): Promise<void> {
    for await (const block of blocks) {
      await this.each(block, visit);
    }
  }

  /** Counts a small step, and says whether it is time for `pauseIfDue`. */
  step(): boolean {
    return ++this.steps % STEPS_PER_CHECK === 0 && this.isDue();
  }

  async pauseIfDue(): Promise<void> {
    if (this.isDue()) {
      await nextTurn();
      this.signal?.throwIfAborted();
      this.sliceEndsAt = performance.now() + SLICE_MS;
    }
  }

  private isDue(): boolean {
    return performance.now() >= this.sliceEndsAt;
  }
}
