import { hashOf } from '../../state/keys';

import { Blocks, type BlockPage } from './blocks';
import { SetHeader } from './set-header';

/** After a counted key come its count, as a double, and its link in the list of changed counts. */
const COUNT_WORDS = 3;

/** A link is 0 in an entry that is logged, and else 2 more than the next changed entry, or this. */
export const END_OF_LIST = 1;

const MIN_BLOCK_WORDS = 8;

/** Up to this size entries move to a block twice as large, since moving costs more than the room does. */
const DOUBLED_WORDS = 256;

/** Powers of two and the sizes halfway between them. */
function blockWordsFor(words: number): number {
  const power = Math.max(MIN_BLOCK_WORDS, 1 << (32 - Math.clz32(words - 1)));
  return power > MIN_BLOCK_WORDS && words <= 3 * (power >> 2) ? 3 * (power >> 2) : power;
}

/**
 * For each slot a set of keys that only grows, with a count for each key if it is `counted`. An entry has the
 * length of its key in words, and the key. It is named by its offset among the words of its slot, which never changes.
 */
export class KeySets {
  /** The entries of all slots. */
  size = 0;
  /** No set is larger. */
  largest = 0;
  headers = new Int32Array(0);
  /** The words of an entry that follow its key. */
  readonly tailWords: number;
  /** Where the last copy ended, so that copying a large set in slices does not walk it again for each. */
  bookmark: { slot: number; number: number; entry: number } | undefined;
  readonly blocks = new Blocks();

  constructor(readonly counted: boolean) {
    this.tailWords = counted ? COUNT_WORDS : 0;
  }

  get bytes(): number {
    return this.headers.byteLength + this.blocks.bytes;
  }

  bytesOf(slot: number): number {
    const index = this.get(slot, SetHeader.index);
    const blockWords = index === 0 ? 0 : this.blocks.pageOf(index).blockWords + this.pageOf(slot).blockWords;
    return 4 * (SetHeader.width + blockWords);
  }

  grow(capacity: number): void {
    const headers = new Int32Array(capacity * SetHeader.width);
    headers.set(this.headers);
    this.headers = headers;
  }

  get(slot: number, word: SetHeader): number {
    return this.headers[slot * SetHeader.width + word] as number;
  }

  set(slot: number, word: SetHeader, value: number): void {
    this.headers[slot * SetHeader.width + word] = value;
  }

  sizeOf(slot: number): number {
    return this.get(slot, SetHeader.size);
  }

  clear(slot: number, generation = 0): void {
    const size = this.sizeOf(slot);
    if (size > 0) {
      this.blocks.free(this.get(slot, SetHeader.index));
      this.blocks.free(this.get(slot, SetHeader.entries));
      this.size -= size;
      this.bookmark = this.bookmark?.slot === slot ? undefined : this.bookmark;
      this.headers.fill(0, slot * SetHeader.width, (slot + 1) * SetHeader.width);
      // The search costs no more than filling that set did.
      if (size === this.largest && size * SetHeader.width * 8 > this.headers.length) {
        this.findLargest();
      }
    }
    this.set(slot, SetHeader.generation, generation);
  }

  /** Where the entries of a slot that has some lie, until it gains one. */
  pageOf(slot: number): BlockPage {
    return this.blocks.pageOf(this.get(slot, SetHeader.entries));
  }

  startOf(slot: number): number {
    return this.pageOf(slot).startOf(this.get(slot, SetHeader.entries));
  }

  /** The entry after this one. They end at `SetHeader.used`. */
  next(slot: number, entry: number): number {
    return entry + 1 + (this.pageOf(slot).words[this.startOf(slot) + entry] as number) + this.tailWords;
  }

  countAt(slot: number, entry: number): number {
    return this.pageOf(slot).view.getFloat64(4 * (this.startOf(slot) + this.next(slot, entry) - COUNT_WORDS), true);
  }

  /** The entry of the key from `key[from]` up to `key[to]`. One that is new is added if `adds` is set, and else is -1. */
  find(slot: number, key: Int32Array, from: number, to: number, adds: boolean, hash = hashOf(key, from, to)): number {
    const { headers, blocks } = this;
    const header = slot * SetHeader.width;
    if (headers[header + SetHeader.size] === 0) {
      if (!adds) {
        return -1;
      }
      headers[header + SetHeader.index] = blocks.allocate(MIN_BLOCK_WORDS);
      headers[header + SetHeader.entries] = blocks.allocate(blockWordsFor(1 + to - from + this.tailWords));
    }
    const indexPage = blocks.pageOf(headers[header + SetHeader.index] as number);
    const index = indexPage.words;
    const start = indexPage.startOf(headers[header + SetHeader.index] as number);
    const mask = indexPage.blockWords - 2;
    let bucket = hash & mask;
    for (let found; (found = index[start + bucket + 1] as number) !== 0; bucket = (bucket + 2) & mask) {
      if (index[start + bucket] === hash && this.holds(slot, found - 1, key, from, to)) {
        return found - 1;
      }
    }
    if (!adds) {
      return -1;
    }
    const entry = this.append(slot, key, from, to);
    index[start + bucket] = hash;
    index[start + bucket + 1] = entry + 1;
    // Three quarters of its pairs are taken.
    if (8 * (headers[header + SetHeader.size] as number) > 3 * indexPage.blockWords) {
      this.growIndex(slot);
    }
    return entry;
  }

  /** Adds the key if it is new, raises its count, and returns its entry. */
  increase(slot: number, key: Int32Array, from: number, to: number, by: number, hash = hashOf(key, from, to)): number {
    const entry = this.find(slot, key, from, to, true, hash);
    const { words, view } = this.pageOf(slot);
    const tail = this.startOf(slot) + entry + 1 + to - from;
    view.setFloat64(4 * tail, view.getFloat64(4 * tail, true) + by, true);
    if (words[tail + 2] === 0) {
      words[tail + 2] = this.get(slot, SetHeader.unlogged) || END_OF_LIST;
      this.set(slot, SetHeader.unlogged, entry + 2);
    }
    return entry;
  }

  /** Takes in the entries of another slot, adding up the counts. */
  merge(slot: number, other: KeySets, otherSlot: number): void {
    for (let entry = 0; entry < other.get(otherSlot, SetHeader.used); entry = other.next(otherSlot, entry)) {
      const { words } = other.pageOf(otherSlot);
      const from = other.startOf(otherSlot) + entry + 1;
      const to = from + (words[from - 1] as number);
      if (this.counted) {
        this.increase(slot, words, from, to, other.countAt(otherSlot, entry));
      } else {
        this.find(slot, words, from, to, true);
      }
    }
  }

  private findLargest(): void {
    this.largest = 0;
    for (let slot = 0; slot * SetHeader.width < this.headers.length; slot++) {
      this.largest = Math.max(this.largest, this.sizeOf(slot));
    }
  }

  private holds(slot: number, entry: number, key: Int32Array, from: number, to: number): boolean {
    const { words } = this.pageOf(slot);
    let held = this.startOf(slot) + entry;
    let at = words[held++] === to - from ? from : to + 1;
    while (at < to && words[held++] === key[at]) {
      at++;
    }
    return at === to;
  }

  private append(slot: number, key: Int32Array, from: number, to: number): number {
    const entry = this.get(slot, SetHeader.used);
    const used = entry + 1 + to - from + this.tailWords;
    if (used > this.pageOf(slot).blockWords) {
      this.growEntries(slot, used);
    }
    const { words } = this.pageOf(slot);
    let into = this.startOf(slot) + entry;
    words[into++] = to - from;
    for (let at = from; at < to; at++) {
      words[into++] = key[at] as number;
    }
    const size = this.sizeOf(slot) + 1;
    this.set(slot, SetHeader.used, used);
    this.set(slot, SetHeader.size, size);
    this.size++;
    this.largest = Math.max(this.largest, size);
    return entry;
  }

  private growEntries(slot: number, words: number): void {
    const [old, from, start] = [this.get(slot, SetHeader.entries), this.pageOf(slot).words, this.startOf(slot)];
    this.set(
      slot,
      SetHeader.entries,
      this.blocks.allocate(blockWordsFor(Math.max(words, Math.min(2 * this.pageOf(slot).blockWords, DOUBLED_WORDS))))
    );
    const into = this.pageOf(slot).words;
    const shift = this.startOf(slot) - start;
    for (let at = start, end = start + this.get(slot, SetHeader.used); at < end; at++) {
      into[at + shift] = from[at] as number;
    }
    this.blocks.free(old);
  }

  private growIndex(slot: number): void {
    const { blocks } = this;
    const old = this.get(slot, SetHeader.index);
    const oldPage = blocks.pageOf(old);
    const address = blocks.allocate(2 * oldPage.blockWords);
    const page = blocks.pageOf(address);
    const { words } = page;
    const start = page.startOf(address);
    const mask = page.blockWords - 2;
    const from = oldPage.words;
    for (let at = oldPage.startOf(old), end = at + oldPage.blockWords; at < end; at += 2) {
      if (from[at + 1] !== 0) {
        let bucket = (from[at] as number) & mask;
        while (words[start + bucket + 1] !== 0) {
          bucket = (bucket + 2) & mask;
        }
        words[start + bucket] = from[at] as number;
        words[start + bucket + 1] = from[at + 1] as number;
      }
    }
    this.set(slot, SetHeader.index, address);
    blocks.free(old);
  }
}
