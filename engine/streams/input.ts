import { type Batch, NO_TRAILS, batchOf } from '../batch/batch';
import type { DecodedEvents } from '../batch/events';
import { splitAt } from '../batch/faults';
import { Times } from '../batch/times';
import type { StreamContext } from '../exchange/context';

import { pass, startingAt } from './flow';
import { rejectUnreadable } from './rejected/rejections';
import type { Stream } from './stream';

/**
 * Takes events from outside; `endBatch(0)` follows the last of a request. Each step takes at most `run.length` of them,
 * as that stands then, and gives their number. `arrivedMs`: when a broker got each.
 */
export function* sendInRuns(
  stream: Stream,
  pieces: Iterable<DecodedEvents>,
  context: StreamContext,
  run: { readonly length: number },
  arrivedMs: ReadonlyArray<number | undefined> = []
): Generator<number> {
  let count = 0;
  for (const events of pieces) {
    const first = count;
    count += events.length;
    const times = stream.readTime
      ? undefined
      : arrivalTimes(events.length, context.nowMs, arrivedMs.slice(first, count));
    const index = (row: number): number => first + row;
    const batch = startingAt(stream.start, batchOf(events, times, { ...NO_TRAILS, index }));
    stream.record.noteArrival(batch, context.nowMs, first === 0 && events.length > 1, events.unreadable);
    for (let from = 0, to = 0; from < events.length; from = to) {
      if (first + from > 0) {
        context.betweenEvents?.();
      }
      to = Math.min(from + run.length, events.length);
      const rows = to - from === events.length ? batch.rows : batch.rows.subarray(from, to);
      passReadable(stream, { events, rows, times, trails: batch.trails, scope: undefined }, events, context);
      yield to - from;
    }
  }
}

function passReadable(stream: Stream, batch: Batch, { unreadable }: DecodedEvents, context: StreamContext): void {
  if (unreadable.size === 0) {
    return pass(stream, 0, batch, context);
  }
  splitAt(
    batch,
    (row) => unreadable.get(row),
    (run) => pass(stream, 0, run, context),
    (row, record) => {
      const item = {
        time: batch.times?.get(row),
        lateFrom: undefined,
        index: batch.trails.index(row),
        part: undefined,
      };
      rejectUnreadable(stream, record, item, context);
    }
  );
}

function arrivalTimes(length: number, nowMs: number, arrivedMs: ReadonlyArray<number | undefined>): Times {
  const times = new Times(length);
  times.ms.fill(Math.floor(nowMs));
  arrivedMs.forEach((atMs = Infinity, row) => (times.ms[row] = Math.floor(Math.min(atMs, nowMs))));
  return times;
}
