import { type Batch, batchesOf } from '../batch/batch';
import type { TimedItem } from '../batch/item';

/** What an aggregator has released, and has yet to hand on. */
export interface Outgoing {
  /** Empties it. */
  take(): Iterable<Batch>;
}

export class OutgoingItems implements Outgoing {
  private items: TimedItem[] = [];

  add(item: TimedItem): void {
    this.items.push(item);
  }

  take(): Iterable<Batch> {
    const { items } = this;
    this.items = [];
    return batchesOf(items);
  }
}
