import type { TimedBatch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import { formatInstant } from '../time/instant';
import { Rejection } from '../values/errors';

const EARLIEST_MS = Date.UTC(1678, 0, 1);

/** A session's times are saved in 64 bits. Any event's time fits, but the start of a very long period may not. */
export function checkHoldable({ rows, times }: TimedBatch, faults: Faults): void {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if ((times.ms[row] as number) < EARLIEST_MS) {
      faults.add(row, new Rejection(`its time is ${formatInstant(times.get(row))}, which is before the year 1678`));
    }
  }
}
