import { NO_TRAILS, type TimedBatch } from '../../batch/batch';
import type { StreamContext } from '../../exchange/context';
import type { Setup } from '../operator';

import type { Group } from './groups';
import type { Judge } from './judge';
import type { Level } from './levels';
import type { Order } from './reading';

/** On arrival time no reading is late, so none is kept, and events pass as they are. */
export class ArrivalOrder implements Order {
  private readonly passing: number[] = [];

  constructor(
    private readonly judge: Judge,
    private readonly setup: Setup
  ) {}

  add(group: Group, level: Level, _batch: TimedBatch, row: number): void {
    if (this.judge.passes(group, level)) {
      this.passing.push(row);
    }
  }

  flush({ events, times }: TimedBatch, context: StreamContext): void {
    const rows = Int32Array.from(this.passing.splice(0));
    if (rows.length > 0) {
      // They set out anew, like results: one that was rejected later and came this way again would be no change.
      this.setup.emit({ events, rows, times, trails: NO_TRAILS, scope: undefined }, context);
    }
  }
}
