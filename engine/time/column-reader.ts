import type { Batch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import type { Times } from '../batch/times';

import type { TimeReader } from './reader';

/** Fills in the time of each row that has a usable one. */
export function readTimes(
  read: TimeReader,
  { events, rows }: Batch,
  nowMs: number,
  times: Times,
  faults: Faults
): void {
  for (const row of rows) {
    try {
      times.set(row, read(events.data(row), nowMs));
    } catch (error) {
      faults.add(row, error);
    }
  }
}
