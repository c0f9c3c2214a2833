import type { Stored } from '../values/stored';

/** One row of a log. It is encoded before the journal is asked for more, so it may lie in a buffer that is used again. */
export interface Row {
  content: Stored;
  /** How many entries it has, in the unit of the journal's `size`. */
  entries: number;
}

/**
 * State that lives in memory and is recovered from a log of its changes: sessions, seen ids, leaves, counters.
 *
 * A compaction appends a snapshot, a few rows with each commit, and then drops the rows from before it, oldest first.
 * So a replay may begin anywhere before a snapshot, and must ignore a change to something that it has not met.
 */
export interface Journal {
  /** Names its rows in the store. It outlasts edits of the definition, and is never used again. */
  readonly owner: string;
  /** How many entries a snapshot would have. */
  readonly size: number;
  /** What it takes in memory, on the heap and off it. It is asked often, so it is kept count of or estimated. */
  readonly bytes: number;
  /** What changed since the last call. A caller that stores nothing reads the rows to their end all the same. */
  takeChanges(): Iterable<Row>;
  /** All that it holds, each row as things stand when it is asked for. Entries come and go between rows. */
  snapshot(): Iterator<Row>;
  /** Takes the rows oldest first. Returns how many entries the row had. */
  replay(content: Stored): number;
  /** Follows the last `replay`. */
  recovered(nowMs: number): void;
}
