import type { Stored } from '../values/stored';

import type { Journal, Row } from './journal';

export type EntryId = number | string;

/** The whole new state of one entry, or null if it is gone. */
export type Entry = readonly [id: EntryId, state: Stored];

/** So that a row is still in the processor's cache when it is encoded. */
const MAX_ROW_ENTRIES = 1000;

/** A small journal is sliced too, since a few entries can be large. */
const MIN_SNAPSHOT_ROWS = 3;

/** What an entry is taken to need in memory, unless the journal knows better. */
const BYTES_PER_ENTRY = 400;

/** A journal of entries that are each saved whole. */
export abstract class EntryJournal implements Journal {
  abstract readonly stateId: string;
  abstract readonly size: number;
  private replayed: Map<EntryId, Stored> | undefined;

  /** What changed since the last call. */
  abstract takeEntries(): Entry[];

  /** Every live entry. It is read in slices, and entries come and go between them. */
  abstract entries(): Iterator<Entry>;

  /** Takes the newest state of one live entry. Entries come in any order. */
  abstract restore(id: EntryId, state: Stored): void;

  get bytes(): number {
    return this.size * BYTES_PER_ENTRY;
  }

  takeChanges(): Row[] {
    const entries = this.takeEntries();
    const rows: Row[] = [];
    for (let from = 0; from < entries.length; from += MAX_ROW_ENTRIES) {
      rows.push(rowOf(entries.slice(from, from + MAX_ROW_ENTRIES)));
    }
    return rows;
  }

  *snapshot(): Iterator<Row> {
    const source = this.entries();
    for (let isDone = false; !isDone;) {
      const limit = Math.min(MAX_ROW_ENTRIES, Math.ceil(this.size / MIN_SNAPSHOT_ROWS) + 1);
      const slice: Entry[] = [];
      for (let next = source.next(); !next.done && slice.push(next.value) < limit;) {
        next = source.next();
      }
      isDone = slice.length < limit;
      yield rowOf(slice);
    }
  }

  replay(content: Stored): number {
    const entries = content as readonly Entry[];
    const replayed = (this.replayed ??= new Map());
    entries.forEach(([id, state]) => (state === null ? replayed.delete(id) : replayed.set(id, state)));
    return entries.length;
  }

  recovered(_nowMs: number): void {
    this.replayed?.forEach((state, id) => this.restore(id, state));
    this.replayed = undefined;
  }
}

function rowOf(entries: readonly Entry[]): Row {
  return { content: entries, entries: entries.length };
}
