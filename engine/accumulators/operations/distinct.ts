import type { Stored } from '../../values/stored';
import { textReader, type Texts } from '../inputs/texts';
import type { Accumulator, Operation } from '../operation';
import { Header, type KeySets } from '../storage/key-sets';
import { keyOfText } from '../storage/keys';
import { savedList } from '../storage/saved';

/** Saved as null, or a list of the texts. */
class Distinct implements Accumulator<string, Texts> {
  constructor(readonly sets: KeySets) {}

  update({ words, starts }: Texts, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    for (let at = from; at < to; at++) {
      this.sets.find(slots[at] as number, words, starts[rows[at] as number] as number, true);
    }
  }

  add(slot: number, text: string): void {
    this.sets.find(slot, keyOfText(text), 0, true);
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.sets.merge(slot, other.sets, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    const { sets } = this;
    const texts: string[] = [];
    for (let entry = 0; entry < sets.get(slot, Header.used); entry = sets.next(slot, entry)) {
      texts.push(sets.textAt(slot, entry));
    }
    into.push(texts.length === 0 ? null : texts);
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
}

export const distinct: Operation<string, Texts> = {
  savedLength: 1,
  reader: textReader,
  create: (cells) => new Distinct(cells.claimSets(false)),
};
