import type { Stored } from '../values/stored';

export type EntryId = number | string;

/** The whole new state of one entry, or null if it is gone. */
export type Entry<Content = Stored> = readonly [id: EntryId, state: Content | null];

/** An immutable piece of an entry that keeps growing, such as a buffer. It is stored once. */
export interface Chunk {
  entry: EntryId;
  content: Stored;
}

export interface Changes<Content = Stored> {
  entries: Array<Entry<Content>>;
  /** Entries whose earlier chunks go. This happens before `chunks` are added. */
  droppedChunks?: EntryId[];
  chunks?: Chunk[];
}

/** How the entries of one row of the log are stored. */
export interface RowLayout<Content> {
  save(entries: ReadonlyArray<Entry<Content>>): Stored;
  load(row: Stored): Entry[];
}

/** Keyed state that lives in memory and is recovered from the log: sessions, seen ids, leaves. */
export interface Journaled<Content = unknown> {
  /** Names its rows in the store. It outlasts edits of the definition, and is never used again. */
  readonly owner: string;
  /** The number of live entries. */
  readonly size: number;
  /** Without one, entries are stored as they are. With one they may be live objects, so they are saved at once. */
  readonly layout?: RowLayout<Content>;
  /** What changed since the last call. */
  takeChanges(): Changes<Content>;
  /** Every live entry, for compaction. It is read in slices, and entries come and go between them. */
  entries(): Iterator<Entry<Content>>;
  /** Takes the newest state of one live entry, with its chunks oldest first. Entries come in any order. */
  restore(id: EntryId, state: Stored, chunks: readonly Stored[]): void;
  /** Follows the last `restore`. */
  restored(nowMs: number): void;
}
