import type { Batch, TimedBatch } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import type { SpanRules } from '../../periods/span-rules';
import { withRoom } from '../../state/growth';
import { hashOfRow } from '../../state/key-index';
import { Keys } from '../../state/keys';
import type { Grouping } from '../../values/grouping';

import { Cell, RowLength, type SessionRows } from './rows';

/** Fewer stay in the processor's cache anyway. */
const MANY_SESSIONS = 4000;

/** What is read must go somewhere, or the compiler would drop the reading. */
const sink = new Float64Array(1);

/**
 * The keys by which rows find their sessions. Each ends in its period's mark, so that a group with sessions in many
 * periods needs no search among them. Nothing else depends on that: two periods with one mark only share a tree.
 */
export class SessionKeys extends Keys {
  hashes = new Int32Array(1);
  private guesses = new Int32Array(0);

  constructor(
    grouping: Grouping,
    private readonly rules: SpanRules
  ) {
    super(grouping, 1);
  }

  readTimed(batch: TimedBatch, faults: Faults): void {
    const { events, rows, times } = batch;
    this.read(batch, faults);
    this.hashes = withRoom(this.hashes, events.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      this.finish(row, times.ms[row] as number, times.nanos[row] as number);
    }
  }

  /** Completes a row's key with the period of this time. */
  finish(row: number, ms: number, nanos: number): void {
    this.words[(this.ends[row] as number) - 1] = this.rules.periodFinder?.find(ms, nanos).mark ?? 0;
    this.hashes[row] = hashOfRow(this, row);
  }

  /** Brings the sessions that these rows most likely join into the processor's cache, all at once. */
  prefetch({ rows }: Batch, { keys, cells, size }: SessionRows): void {
    if (size < MANY_SESSIONS || rows.length === 1) {
      return;
    }
    const guesses = (this.guesses = withRoom(this.guesses, rows.length));
    keys.guessValues(this.hashes, rows, guesses);
    let sum = 0;
    for (let at = 0; at < rows.length; at++) {
      const start = Math.max(0, guesses[at] as number) * RowLength.whole;
      sum += (cells[start + Cell.id] as number) + (cells[start + Cell.limitMs] as number);
    }
    sink[0] = sum;
  }
}
