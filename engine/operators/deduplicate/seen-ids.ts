import BTree from 'sorted-btree';

import { type Entry, type EntryId, EntryJournal } from '../../state/entry-journal';
import type { Stored } from '../../values/stored';
import { detach } from '../../values/grouping';

import { IdHolds } from './id-holds';

/** A Map takes 2^24 entries. Input is refused early enough for the largest request to fit. */
export const MAX_SEEN_IDS = 14_000_000;

const MAX_RUN_LENGTH = 1000;

/** Ids that were seen at one moment. They are stored, and forgotten, together. */
interface Run {
  readonly number: number;
  readonly atMs: number;
  readonly ids: string[];
  /** How many of them have not been seen again since. */
  live: number;
}

type SavedRun = [atMs: number, ids: string[]];

/** An id of this length or more is kept as its digest, which so never equals an id that is kept as it is. */
export const DIGEST_LENGTH = 44;

/** Remembers something about an id for as long as an id is remembered. It is longer than any, and is not counted as one. */
export function markOf(id: string, about: string): string {
  return id.padEnd(DIGEST_LENGTH + 1, '\0') + about;
}

function isMark(id: string): boolean {
  return id.length > DIGEST_LENGTH;
}

/** Its entries are runs, by number, and the holds of an id, by that id. */
export class SeenIds extends EntryJournal {
  readonly holds: IdHolds;
  private readonly runById = new Map<string, Run>();
  private readonly runs = new BTree<number, Run>();
  private growing: Run | undefined;
  private changes: Entry[] = [];
  private marks = 0;

  constructor(readonly owner: string) {
    super();
    this.holds = new IdHolds(owner);
  }

  get size(): number {
    return this.runs.size + this.holds.journal.size;
  }

  get idCount(): number {
    return this.runById.size - this.marks;
  }

  get isFull(): boolean {
    return Math.max(this.runById.size, this.holds.journal.size) >= MAX_SEEN_IDS;
  }

  get oldestMs(): number {
    return this.runs.get(this.runs.minKey() ?? 0)?.atMs ?? Infinity;
  }

  seenAtMs(id: string): number {
    return this.runById.get(id)?.atMs ?? -Infinity;
  }

  /** The ids last seen after one time, and up to another. */
  countBetween(afterMs: number, upToMs: number): number {
    let count = 0;
    if (afterMs < upToMs) {
      this.runById.forEach(({ atMs }, id) => (count += Number(afterMs < atMs && atMs <= upToMs && !isMark(id))));
    }
    return count;
  }

  /** Notes that the id is seen now. Returns when it was last seen before. */
  see(id: string, nowMs: number): number {
    const earlier = this.runById.get(id);
    if (earlier && earlier.atMs >= nowMs) {
      return earlier.atMs;
    }
    if (this.growing?.atMs !== nowMs || this.growing.ids.length >= MAX_RUN_LENGTH) {
      this.growing = { number: (this.runs.maxKey() ?? 0) + 1, atMs: nowMs, ids: [], live: 0 };
      this.runs.set(this.growing.number, this.growing);
      this.changes.push(entryOf(this.growing));
    }
    const kept = detach(id);
    this.growing.ids.push(kept);
    this.growing.live += 1;
    this.runById.set(kept, this.growing);
    this.marks += Number(!earlier && isMark(id));
    if (earlier && --earlier.live === 0) {
      this.drop(earlier);
    }
    return earlier?.atMs ?? -Infinity;
  }

  forgetUpTo(limitMs: number, budget: number): void {
    for (let left = budget; left > 0;) {
      const [, run] = this.runs.nextHigherPair(undefined) ?? [];
      if (!run || run.atMs > limitMs) {
        return;
      }
      // An id that has come again belongs to a later run.
      for (const id of run.ids.filter((each) => this.runById.get(each) === run)) {
        this.runById.delete(id);
        this.marks -= Number(isMark(id));
        this.holds.lapse(id);
      }
      this.drop(run);
      this.growing = undefined;
      left -= run.ids.length;
    }
  }

  takeEntries(): Entry[] {
    const entries = this.changes.concat(this.holds.journal.takeEntries());
    this.changes = [];
    this.growing = undefined;
    return entries;
  }

  *entries(): Iterator<Entry> {
    const last = this.runs.maxKey() ?? 0;
    for (let pair = this.runs.nextHigherPair(0); pair && pair[0] <= last; pair = this.runs.nextHigherPair(pair[0])) {
      yield entryOf(pair[1]);
    }
    yield* this.holds.journal.entries();
  }

  restore(id: EntryId, state: Stored): void {
    if (typeof id === 'string') {
      return this.holds.journal.restore(id, state);
    }
    const [atMs, ids] = state as SavedRun;
    this.runs.set(id, { number: id, atMs, ids, live: 0 });
  }

  override recovered(nowMs: number): void {
    super.recovered(nowMs);
    this.runs.forEachPair((_, run) => run.ids.forEach((id) => this.runById.set(id, run)));
    this.runById.forEach((run, id) => {
      run.live += 1;
      this.marks += Number(isMark(id));
    });
  }

  private drop({ number }: Run): void {
    this.runs.delete(number);
    this.changes.push([number, null]);
  }
}

function entryOf({ number, atMs, ids }: Run): Entry {
  return [number, [atMs, ids]];
}
