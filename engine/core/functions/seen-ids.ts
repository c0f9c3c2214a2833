import BTree from 'sorted-btree';

import type { Changes, Entry, EntryId, Journaled } from '../journaled';
import type { Stored } from '../stored';
import { detach } from '../values/grouping';

/** A Map takes 2^24 entries. Input is refused early enough for the largest request to fit. */
export const MAX_SEEN_IDS = 14_000_000;

const MAX_RUN_LENGTH = 1000;

/** Ids that were first seen at one moment. They are stored, and forgotten, together. */
type Run = [atMs: number, ids: string[]];

export class SeenIds implements Journaled {
  private readonly runById = new Map<string, Run>();
  private readonly runs = new BTree<number, Run>();
  private growing: Run | undefined;
  private changes: Entry[] = [];

  constructor(readonly owner: string) {}

  get size(): number {
    return this.runs.size;
  }

  get idCount(): number {
    return this.runById.size;
  }

  get isFull(): boolean {
    return this.runById.size >= MAX_SEEN_IDS;
  }

  get oldestMs(): number {
    return this.runs.get(this.runs.minKey() ?? 0)?.[0] ?? Infinity;
  }

  seenAtMs(id: string): number {
    return this.runById.get(id)?.[0] ?? -Infinity;
  }

  /** The ids last seen after one time, and up to another. */
  countBetween(afterMs: number, upToMs: number): number {
    let count = 0;
    if (afterMs < upToMs) {
      this.runById.forEach(([atMs]) => (count += Number(afterMs < atMs && atMs <= upToMs)));
    }
    return count;
  }

  add(id: string, nowMs: number): void {
    if (this.growing?.[0] !== nowMs || this.growing[1].length >= MAX_RUN_LENGTH) {
      const number = (this.runs.maxKey() ?? 0) + 1;
      this.growing = [nowMs, []];
      this.runs.set(number, this.growing);
      this.changes.push([number, this.growing]);
    }
    const kept = detach(id);
    this.growing[1].push(kept);
    this.runById.set(kept, this.growing);
  }

  forgetUpTo(limitMs: number, budget: number): void {
    for (let left = budget; left > 0;) {
      const [number, run] = this.runs.nextHigherPair(undefined) ?? [];
      if (number === undefined || !run || run[0] > limitMs) {
        return;
      }
      // An id that came again after it had lapsed belongs to a later run.
      run[1].filter((id) => this.runById.get(id) === run).forEach((id) => this.runById.delete(id));
      this.runs.delete(number);
      this.changes.push([number, null]);
      this.growing = undefined;
      left -= run[1].length;
    }
  }

  takeChanges(): Changes {
    const entries = this.changes;
    this.changes = [];
    this.growing = undefined;
    return { entries };
  }

  *entries(): Iterator<Entry> {
    const last = this.runs.maxKey() ?? 0;
    for (let pair = this.runs.nextHigherPair(0); pair && pair[0] <= last; pair = this.runs.nextHigherPair(pair[0])) {
      yield pair;
    }
  }

  restore(number: EntryId, state: Stored): void {
    this.runs.set(number as number, state as Run);
  }

  restored(): void {
    this.runs.forEachPair((_, run) => run[1].forEach((id) => this.runById.set(id, run)));
  }
}
