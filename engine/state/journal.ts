import type { Stored } from '../values/stored';

import type { OwnBlock } from './loading';

/** One row of a log. It is encoded before the journal is asked for more, so it may lie in a buffer that is used again. */
export interface Row {
  content: Stored;
  /** How many entries it has, in the unit of the journal's `size`. */
  entries: number;
}

export interface RowExpiry {
  /** The latest stamp in any row so far. */
  readonly newestMs: number;
  /** Whether rows with no later stamp can go. If so, its next changes repeat what it still needs of them. */
  release(stampMs: number): boolean;
}

/** What format 1 kept beside its log: the pieces of each growing entry, oldest first, by the entry's id as JSON. */
export type Chunks = ReadonlyMap<string, readonly Stored[]>;

/**
 * State that lives in memory and is recovered from a log of its changes: sessions, seen ids, leaves, counters.
 *
 * A compaction appends a snapshot, a few rows with each commit, and then drops the rows from before it, oldest first.
 * So a replay may begin anywhere before a snapshot, and must ignore a change to something that it has not met.
 */
export interface Journal {
  /** Names its rows in the store. It outlasts edits of the definition, and is never used again. */
  readonly stateId: string;
  /** How many entries a snapshot would have. */
  readonly size: number;
  /** What it takes in memory, on the heap and off it. It is asked often, so it is kept count of or estimated. */
  readonly bytes: number;
  /** What changed since the last call. It is read to its end, and then the snapshot is asked for rows. */
  takeChanges(): Iterable<Row>;
  /** What those changes have added to ledgers of its own, which go with its log. */
  takeBlocks?(): OwnBlock[];
  /** In place of `takeChanges` where nothing is stored, if that is quicker. */
  skipChanges?(): void;
  /** Memory is short, so it gives back what it can with its next changes. */
  shrink?(): void;
  /** If its entries expire in order, so that the log can lose its oldest rows with no compaction. */
  readonly expiry?: RowExpiry;
  /** All that it holds, each row as things stand when it is asked for. Entries come and go between rows. */
  snapshot(): Iterator<Row>;
  /** Takes the rows oldest first. Returns how many entries the row had. */
  replay(content: Stored): number;
  /** The rows that it was given are of format 1. `upgrade` then makes changes of all that it holds, and they go. */
  readonly isOutdated?: boolean;
  upgrade?(chunks: Chunks): void;
  /** Follows the last `replay`, and any `upgrade`. */
  recovered(nowMs: number): void;
}
