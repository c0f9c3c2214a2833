import { withRoom } from '../../state/growth';

import { END_OF_LIST, type KeySets } from './key-sets';
import { prefetchChanges, PREFETCHED } from './prefetch';
import { SetHeader } from './set-header';

/** A run is the place of its slot, the set's generation and how many entries follow. Each is a key and any count. */
const RUN_HEADER_WORDS = 3;

const KEPT_WORDS = 1 << 18;

/** The runs that are being written. All logs share it. */
const out = { words: new Int32Array(0), length: 0 };

function reserve(count: number): Int32Array {
  return (out.words = withRoom(out.words, out.length + count));
}

function takeWritten(): Uint8Array {
  const bytes = new Uint8Array(out.words.slice(0, out.length).buffer);
  out.words = out.words.length > KEPT_WORDS ? new Int32Array(0) : out.words;
  return bytes;
}

/** Writes sets to a log, as runs of entries, and reads them back. */
export class KeySetLog {
  private readonly countWords: number;

  constructor(private readonly sets: KeySets) {
    this.countWords = sets.counted ? 2 : 0;
  }

  takeChanges(slots: Int32Array): { content: Uint8Array; entries: number } {
    const { sets } = this;
    let entries = 0;
    out.length = 0;
    for (let place = 0; place < slots.length; place++) {
      if (place % PREFETCHED === 0) {
        prefetchChanges(sets, slots, place, Math.min(slots.length, place + PREFETCHED));
      }
      const slot = slots[place] as number;
      const unlogged = sets.get(slot, SetHeader.unlogged);
      const logged = sets.counted ? 0 : sets.get(slot, SetHeader.used);
      if (unlogged !== logged) {
        const run = this.beginRun(place, slot);
        if (sets.counted) {
          this.writeChanged(run, slot, unlogged);
        } else {
          this.write(run, slot, unlogged, Infinity);
        }
        sets.set(slot, SetHeader.unlogged, logged);
        entries += out.words[run + 2] as number;
      }
    }
    return { content: takeWritten(), entries };
  }

  copy(slots: Int32Array, from: number, to: number): Uint8Array {
    const { sets } = this;
    out.length = 0;
    for (let place = 0; place < slots.length; place++) {
      const slot = slots[place] as number;
      const end = Math.min(to, sets.sizeOf(slot));
      if (from < end) {
        const entry = this.write(this.beginRun(place, slot), slot, this.seek(slot, from), end - from);
        sets.bookmark = { slot, number: end, entry };
      }
    }
    return takeWritten();
  }

  /** Returns how many entries there were. */
  replay(content: Uint8Array, slots: Int32Array): number {
    const { sets } = this;
    // A copy, since the words of a stored row need not be aligned.
    const { buffer } = new Uint8Array(content);
    const words = new Int32Array(buffer);
    const view = new DataView(buffer);
    let entries = 0;
    for (let at = 0; at < words.length;) {
      const slot = slots[words[at] as number] as number;
      const generation = words[at + 1] as number;
      const count = words[at + 2] as number;
      if (slot >= 0 && generation > sets.get(slot, SetHeader.generation)) {
        sets.clear(slot, generation);
      }
      const applies = slot >= 0 && generation === sets.get(slot, SetHeader.generation);
      at += RUN_HEADER_WORDS;
      for (let left = count; left > 0; left--) {
        const keyWords = 1 + (words[at] as number);
        const entry = applies ? sets.find(slot, words, at + 1, at + keyWords, true) : -1;
        if (applies && sets.counted) {
          // Counts only rise, so the greater is the newer.
          const newest = Math.max(sets.countAt(slot, entry), view.getFloat64(4 * (at + keyWords), true));
          sets.pageOf(slot).view.setFloat64(4 * (sets.startOf(slot) + entry + keyWords), newest, true);
        }
        at += keyWords + this.countWords;
      }
      if (applies && !sets.counted) {
        sets.set(slot, SetHeader.unlogged, sets.get(slot, SetHeader.used));
      }
      entries += count;
    }
    return entries;
  }

  private beginRun(place: number, slot: number): number {
    const words = reserve(RUN_HEADER_WORDS);
    const run = out.length;
    words[run] = place;
    words[run + 1] = this.sets.get(slot, SetHeader.generation);
    words[run + 2] = 0;
    out.length += RUN_HEADER_WORDS;
    return run;
  }

  /** Writes at most `count` entries, and returns the one after them. */
  private write(run: number, slot: number, first: number, count: number): number {
    const { sets } = this;
    const { words } = sets.pageOf(slot);
    const start = sets.startOf(slot);
    const used = sets.get(slot, SetHeader.used);
    let entry = first;
    for (let written = 0; written < count && entry < used; written++) {
      entry += this.writeEntry(run, words, start + entry) + sets.tailWords;
    }
    return entry;
  }

  private writeChanged(run: number, slot: number, head: number): void {
    const { words } = this.sets.pageOf(slot);
    const start = this.sets.startOf(slot);
    for (let link = head; link !== END_OF_LIST;) {
      const at = start + link - 2;
      const linkAt = at + this.writeEntry(run, words, at) + this.countWords;
      link = words[linkAt] as number;
      words[linkAt] = 0;
    }
  }

  /** Returns how many words its key takes, with its length. */
  private writeEntry(run: number, words: Int32Array, at: number): number {
    const keyWords = 1 + (words[at] as number);
    const count = keyWords + this.countWords;
    const into = reserve(count);
    const { length } = out;
    for (let index = 0; index < count; index++) {
      into[length + index] = words[at + index] as number;
    }
    out.length += count;
    into[run + 2] = (into[run + 2] as number) + 1;
    return keyWords;
  }

  private seek(slot: number, wanted: number): number {
    const { sets } = this;
    const { bookmark } = sets;
    const resumes = bookmark?.slot === slot && bookmark.number <= wanted;
    let entry = resumes ? bookmark.entry : 0;
    for (let number = resumes ? bookmark.number : 0; number < wanted; number++) {
      entry = sets.next(slot, entry);
    }
    return entry;
  }
}
