import { createHash } from 'node:crypto';

import BTree from 'sorted-btree';

import type { Entry, EntryId } from '../../state/entry-journal';
import { stringifyJson } from '../../values/json';

const TAG_ENTRY = 'tag ';
const AFTER_OWNER = /^-(?:([\da-f]{12})-)?([1-9]\d{0,15})(?:\.[\da-f]{16})?$/;

/** One reading of a store into memory. */
export interface Run {
  /** Twelve random hexadecimal digits. */
  tag: string;
  /** The store's identity, which a copy does not share. */
  store: string;
}

/**
 * Numbers an aggregator's sessions. A restored store gives out the same numbers again, so an id also has the tag of
 * the run that opened the session. Sessions of format 1, and those of a run with no store, have none.
 */
export class SessionIds {
  last = 0;
  /** Partition k of n issues the numbers k + n, k + 2n and so on, so that they never collide. */
  step = 1;
  /** By the first number that has each. None is ever dropped, since a deleted session may come back. */
  private readonly tags = new BTree<number, string>();
  private runTag = '';
  private isTagKept = true;
  private store = '';
  private copiedUpTo = 0;
  private storedLast = 0;
  private changes: Entry[] = [];

  get next(): number {
    return this.last + this.step;
  }

  /** How many entries it has in the log. */
  get size(): number {
    return this.tags.size + 3;
  }

  /** Must precede the opening or release of a session in a run. */
  enter({ tag, store }: Run): void {
    if (tag !== this.runTag) {
      [this.runTag, this.isTagKept] = [tag, false];
    }
    if (store !== this.store) {
      if (this.store !== '') {
        this.noteCopy();
      }
      this.store = store;
      this.changes.push(['store', store]);
    }
  }

  take(): number {
    this.last = this.next;
    if (!this.isTagKept) {
      this.isTagKept = true;
      this.tags.set(this.last, this.runTag);
      this.changes.push([TAG_ENTRY + this.last, this.runTag]);
    }
    return this.last;
  }

  tagOf(number: number): string {
    return number > this.last ? this.runTag : (this.tags.getPairOrNextLower(number)?.[1] ?? '');
  }

  /** The sessions so far are in a copy of the store too, and may come to another end there. */
  noteCopy(): void {
    this.copiedUpTo = this.last;
    this.changes.push(['copiedUpTo', this.last]);
  }

  /** If so, its number does not tell what its results hold, and their ids need a digest. */
  isCopied(number: number): boolean {
    return number <= this.copiedUpTo;
  }

  takeChanges(): Entry[] {
    const changes = this.changes.splice(0);
    if (this.last !== this.storedLast) {
      changes.push(['lastId', (this.storedLast = this.last)]);
    }
    return changes;
  }

  /** Makes changes of all that it holds. */
  logAgain(): void {
    this.changes = [...this.entries()];
  }

  *entries(): Generator<Entry> {
    yield ['lastId', this.last];
    yield ['store', this.store];
    yield ['copiedUpTo', this.copiedUpTo];
    for (const [first, tag] of this.tags.toArray()) {
      yield [TAG_ENTRY + first, tag];
    }
  }

  restore(entry: EntryId, content: number | string): void {
    if (entry === 'lastId') {
      this.last = this.storedLast = content as number;
    } else if (entry === 'store') {
      this.store = content as string;
    } else if (entry === 'copiedUpTo') {
      this.copiedUpTo = content as number;
    } else {
      this.tags.set(Number(String(entry).slice(TAG_ENTRY.length)), content as string);
    }
  }
}

/** Reads the id of a session, or of its last result. */
export function parseId(stateId: string, id: string): { tag: string; number: number } | undefined {
  const [, tag = '', digits] = (id.startsWith(stateId) && AFTER_OWNER.exec(id.slice(stateId.length))) || [];
  return digits === undefined ? undefined : { tag, number: Number(digits) };
}

export function digestOf(content: unknown): string {
  return createHash('sha256').update(stringifyJson(content)).digest('hex').slice(0, 16);
}
