import { type Batch, NO_TRAILS, batchOf } from '../../batch/batch';
import { type Events, MAX_ROWS } from '../../batch/events';
import { Times } from '../../batch/times';

import type { Buffered } from './buffer';

/** A buffer's events in order, in as few batches as their scopes allow. */
export function* batchesOfBuffer(buffered: readonly Buffered[], decode: (texts: string[]) => Events): Generator<Batch> {
  for (let from = 0, to = 1; from < buffered.length; from = to++) {
    const scope = buffered[from]?.[5] ?? undefined;
    while (to < buffered.length && to - from < MAX_ROWS && (buffered[to]?.[5] ?? undefined) === scope) {
      to++;
    }
    const events = buffered.slice(from, to);
    const times = new Times(events.length);
    events.forEach(([, time, lateFrom], row) => {
      times.set(row, time);
      if (lateFrom !== null) {
        times.lateFrom[row] = lateFrom;
      }
    });
    const claims = (row: number): Buffered[4] => events[row]?.[4];
    yield batchOf(decode(events.map(([json]) => json)), times, { ...NO_TRAILS, claims }, scope);
  }
}
