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

export function markWordsOf({ anchors }: SpanRules): number {
  return anchors ? 3 : 1;
}

/**
 * The keys by which rows find their sessions. Each ends in its period's mark, so that a group with sessions in many
 * periods needs no search among them. Nothing else depends on that: two periods with one mark only share a tree.
 * Periods with anchors may overlap, so their mark is their exact bounds.
 */
export class SessionKeys extends Keys {
  hashes = new Int32Array(1);
  /** By row. Empty unless periods have anchors. */
  private anchors = new Float64Array(0);
  private guesses = new Int32Array(0);

  constructor(
    grouping: Grouping,
    private readonly rules: SpanRules
  ) {
    super(grouping, markWordsOf(rules));
  }

  override read(batch: Batch, faults: Faults): void {
    super.read(batch, faults);
    this.rules.anchors?.read(batch, faults, (this.anchors = withRoom(this.anchors, batch.events.length)));
  }

  anchorAt(row: number): number {
    return this.rules.anchors ? (this.anchors[row] as number) : 0;
  }

  readTimed(batch: TimedBatch, faults: Faults): void {
    const { events, rows, times } = batch;
    this.read(batch, faults);
    this.hashes = withRoom(this.hashes, events.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      this.finish(row, times.ms[row] as number, times.nanos[row] as number, this.anchorAt(row));
    }
  }

  /** Completes a row's key with the period of this time. */
  finish(row: number, ms: number, nanos: number, anchor: number): void {
    const { words, rules } = this;
    const end = this.ends[row] as number;
    if (rules.anchors && rules.periodFinder) {
      const { startMs, endMs } = rules.periodFinder.find(ms, nanos, anchor);
      (this.anchors = withRoom(this.anchors, row + 1))[row] = anchor;
      words[end - 3] = startMs;
      words[end - 2] = Math.floor(startMs / 2 ** 32);
      words[end - 1] = endMs;
    } else {
      words[end - 1] = rules.periodFinder?.find(ms, nanos).mark ?? 0;
    }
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
