import { NO_TRAILS, type TimedBatch } from '../../batch/batch';
import { Column } from '../../batch/column';
import type { Events } from '../../batch/events';
import { Overlay } from '../../batch/overlay';
import type { StreamContext } from '../../exchange/context';
import { STREAM_FIELD } from '../../model/field-references';
import type { Setup } from '../operator';

import type { Group } from './last-values';
import type { Judge } from './judge';
import type { ReadingLevel } from './deadband';
import type { ReadingOrder } from './compared-reading';

/** On arrival time no reading is late, so none is kept, and events pass as they are. */
export class ArrivalOrder implements ReadingOrder {
  private readonly passing: number[] = [];

  constructor(
    private readonly judge: Judge,
    private readonly setup: Setup
  ) {}

  add(group: Group, level: ReadingLevel, _batch: TimedBatch, row: number): void {
    if (this.judge.passes(group, level)) {
      this.passing.push(row);
    }
  }

  flush({ events: own, times }: TimedBatch, context: StreamContext): void {
    const rows = Int32Array.from(this.passing.splice(0));
    if (rows.length > 0) {
      const events = this.named(own, rows);
      // They set out anew, like results: one that was rejected later and came this way again would be no change.
      this.setup.emit({ events, rows, times, trails: NO_TRAILS, scope: undefined }, context);
    }
  }

  /** To a join further on they come from this stream, as they do on event time. */
  private named(events: Events, rows: Int32Array): Events {
    const { setup } = this;
    if (setup.host.sources.length === 0 || !setup.fieldsAhead().includes(STREAM_FIELD)) {
      return events;
    }
    const column = new Column(events.length);
    rows.forEach((row) => column.set(row, setup.stream.name));
    return new Overlay(events, rows, [{ field: STREAM_FIELD, column }]);
  }
}
