import { type Batch, NO_TRAILS, batchOf } from '../../batch/batch';
import { type Events, MAX_ROWS } from '../../batch/events';
import type { Claim, Sites } from '../../batch/item';
import type { Via } from '../../batch/via';
import { Times } from '../../batch/times';

import { Entry, type EventBuffer } from './buffer';

/** Bounds what is on the heap if all the events of a batch are made whole. */
const MAX_BATCH_BYTES = 1024 * 1024;

/** A buffer's events in order, in as few batches as their scopes and ways allow. */
export function* batchesOfBuffer(buffer: EventBuffer, decode: (from: number, to: number) => Events): Generator<Batch> {
  const { count, extras, slab } = buffer;
  const scopeAt = (index: number): Sites | undefined => extras?.get(index)?.[3] ?? undefined;
  const viaAt = (index: number): Via => extras?.get(index)?.[4] ?? '';
  for (let next = 0; next < count;) {
    const from = next;
    const [scope, via, limit] = [scopeAt(from), viaAt(from), buffer.lineAt(from) + MAX_BATCH_BYTES];
    const isAlike = (index: number): boolean => scopeAt(index) === scope && viaAt(index) === via;
    do {
      next++;
    } while (next < count && next - from < MAX_ROWS && isAlike(next) && buffer.lineAt(next) < limit);

    const times = new Times(next - from);
    for (let row = 0; row < times.length; row++) {
      const [entry, lateFrom] = [buffer.entryAt(from + row), extras?.get(from + row)?.[0] ?? null];
      times.ms[row] = slab.view.getFloat64(entry + Entry.ms, true);
      times.nanos[row] = slab.view.getInt32(entry + Entry.nanos, true);
      if (lateFrom !== null) {
        times.lateFrom[row] = lateFrom;
      }
    }
    const claims = (row: number): readonly Claim[] | undefined => extras?.get(from + row)?.[2];
    yield batchOf(decode(from, next), times, { ...NO_TRAILS, claims, via }, scope);
  }
}
