import type { Keys } from '../../state/keys';
import type { Stored } from '../../values/stored';
import { keyOfText, textReader } from '../inputs/texts';
import type { Accumulator, Operation } from '../operation';
import type { KeySets } from '../storage/key-sets';
import { PREFETCHED, prefetchKeys } from '../storage/prefetch';
import { savedList } from '../storage/saved';
import { textsIn } from '../storage/set-texts';

/** Saved as null, or a list of the texts. */
class Distinct implements Accumulator<string, Keys> {
  constructor(readonly sets: KeySets) {}

  update(keys: Keys, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    for (let first = from; first < to; first += PREFETCHED) {
      const end = Math.min(to, first + PREFETCHED);
      const hashes = prefetchKeys(this.sets, keys, rows, slots, first, end);
      for (let at = first; at < end; at++) {
        this.insert(slots[at] as number, keys, rows[at] as number, hashes[at - first]);
      }
    }
  }

  add(slot: number, text: string): void {
    this.insert(slot, keyOfText(text), 0);
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.sets.merge(slot, other.sets, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    into.push(this.sets.sizeOf(slot) === 0 ? null : textsIn(this.sets, slot));
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.loadChunk(slot, savedList(saved[at]));
  }

  loadChunk(slot: number, texts: readonly Stored[]): void {
    for (const text of texts) {
      this.add(slot, text as string);
    }
  }

  result(slot: number): number {
    return this.sets.sizeOf(slot);
  }

  private insert(slot: number, { words, starts, ends }: Keys, row: number, hash?: number): void {
    this.sets.find(slot, words, starts[row] as number, ends[row] as number, true, hash);
  }
}

export const distinct: Operation<string, Keys> = {
  savedLength: 1,
  reader: textReader,
  create: (cells) => new Distinct(cells.claimSets(false)),
};
