import type { Stored } from '../values/stored';

import { type Entry, type EntryId, EntryJournal } from './entry-journal';

/** A small map that is recovered from the log. Its values are replaced, never changed in place. */
export class JournaledMap<Content extends Exclude<Stored, null>> extends EntryJournal {
  private readonly contents = new Map<EntryId, Content>();
  private readonly changed = new Set<EntryId>();

  constructor(readonly stateId: string) {
    super();
  }

  get size(): number {
    return this.contents.size;
  }

  has(id: EntryId): boolean {
    return this.contents.has(id);
  }

  get(id: EntryId): Content | undefined {
    return this.contents.get(id);
  }

  set(id: EntryId, content: Content): void {
    this.contents.set(id, content);
    this.changed.add(id);
  }

  delete(id: EntryId): void {
    if (this.contents.delete(id)) {
      this.changed.add(id);
    }
  }

  entries(): IterableIterator<[EntryId, Content]> {
    return this.contents.entries();
  }

  takeEntries(): Entry[] {
    const entries = Array.from(this.changed, (id): Entry => [id, this.contents.get(id) ?? null]);
    this.changed.clear();
    return entries;
  }

  restore(id: EntryId, state: Stored): void {
    this.contents.set(id, state as Content);
  }
}
