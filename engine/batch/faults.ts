import { asRejection } from '../values/errors';

import { type Batch, withRows } from './batch';

/** Why some rows of a batch cannot be used. The first reason for a row stands. */
export class Faults {
  private reasons: Map<number, string> | undefined;

  get isEmpty(): boolean {
    return this.reasons === undefined;
  }

  /** Takes a Rejection, and throws any other error on. */
  add(row: number, error: unknown): void {
    const { message } = asRejection(error);
    if (this.reasonFor(row) === undefined) {
      (this.reasons ??= new Map()).set(row, message);
    }
  }

  reasonFor(row: number): string | undefined {
    return this.reasons?.get(row);
  }
}

/** Gives each run of rows that are not `marked` to `take`, and each row between them to `takeMarked`, all in order. */
export function splitAt<Same extends Batch, Mark>(
  batch: Same,
  marked: (row: number) => Mark | undefined,
  take: (run: Same) => void,
  takeMarked: (row: number, mark: Mark) => void
): void {
  const { rows } = batch;
  for (let from = 0, at = 0; at <= rows.length; at++) {
    const mark = at < rows.length ? marked(rows[at] as number) : undefined;
    if ((mark !== undefined || at === rows.length) && from < at) {
      take(withRows(batch, rows.subarray(from, at)));
    }
    if (mark !== undefined) {
      takeMarked(rows[at] as number, mark);
      from = at + 1;
    }
  }
}

/** Gives each run of sound rows to `take`, and rejects the rows between them, all in order. */
export function eachSoundRun<Same extends Batch>(
  batch: Same,
  faults: Faults,
  out: { reject(batch: Batch, row: number, reason: string): void },
  take: (run: Same) => void
): void {
  if (faults.isEmpty) {
    return take(batch);
  }
  splitAt(
    batch,
    (row) => faults.reasonFor(row),
    take,
    (row, reason) => out.reject(batch, row, reason)
  );
}
