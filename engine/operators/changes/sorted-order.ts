import { type TimedBatch, batchesOf } from '../../batch/batch';
import { type TimedItem, timedItem } from '../../batch/item';
import type { StreamContext } from '../../exchange/context';
import type { Setup } from '../operator';

import type { Group } from './last-values';
import type { Judge } from './judge';
import type { ReadingLevel } from './deadband';
import type { ReadingResults } from './reading-results';
import { type ReadingOrder, readingOf } from './compared-reading';
import { Sorter } from './sorter';

const READINGS_PER_STEP = 256;

/** Offline, nothing can be taken back. So readings wait for the end of the input, and are then judged in order of time. */
export class SortedOrder implements ReadingOrder {
  readonly sorter: Sorter;
  private lastNumber = 0;

  constructor(
    private readonly judge: Judge,
    private readonly events: ReadingResults,
    private readonly setup: Setup
  ) {
    this.sorter = new Sorter(judge.groups);
  }

  add(group: Group, level: ReadingLevel, batch: TimedBatch, row: number): void {
    this.sorter.add(readingOf(group, level, batch, row, ++this.lastNumber));
  }

  flush(): void {
    // Nothing passes before `drain`.
  }

  *drain(context: StreamContext): Generator<void> {
    const { judge, events, setup } = this;
    const items: TimedItem[] = [];
    const handOn = (): void => {
      for (const batch of batchesOf(items.splice(0))) {
        setup.emit(batch, context);
      }
      context.betweenEvents?.();
    };
    let count = 0;
    for (const reading of this.sorter.sorted()) {
      if (judge.passes(reading.group, reading.level)) {
        const { fields, meta, time } = events.next(reading, '', reading.number, 'condition');
        items.push(timedItem(Object.assign(fields, { meta }), time));
      }
      if (++count % READINGS_PER_STEP === 0) {
        yield handOn();
      }
    }
    handOn();
    setup.endBatch(context);
  }
}
