import { type Batch, batchesOf } from '../batch/batch';
import type { TimedItem } from '../batch/item';
import type { StreamContext } from '../exchange/context';

const MAX_BATCH_COST = 512;

/** What an aggregator has released, and has yet to hand on. */
export interface Outgoing {
  /** Empties it. */
  take(context: StreamContext): Iterable<Batch>;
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

/** Hands on what is released: singly at first, and then in ever larger batches, so that a slow stream ends its slice in time. */
export class Emitter {
  private cost = 0;
  private limit = 1;

  constructor(
    private readonly outgoing: () => Outgoing,
    private readonly emit: (batch: Batch, context: StreamContext) => void
  ) {}

  /** Follows each addition to what is outgoing. */
  added(cost: number, context: StreamContext): void {
    if ((this.cost += cost) >= this.limit) {
      this.limit = Math.min(2 * this.limit, MAX_BATCH_COST);
      this.flush(context);
    }
  }

  flush(context: StreamContext): void {
    if (this.cost > 0) {
      this.cost = 0;
      for (const batch of this.outgoing().take(context)) {
        this.emit(batch, context);
      }
      context.betweenEvents?.();
    }
  }

  endBatch(context: StreamContext): void {
    this.flush(context);
    this.limit = 1;
  }
}
