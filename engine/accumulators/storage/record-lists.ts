import { withRoom } from '../../state/growth';

import { type BlockPage, Blocks } from './blocks';

export const RECORD_WORDS = 6;

/** The words of the header of a slot's list. All but the address count records. */
const enum Header {
  address,
  length,
  capacity,
  /** The first record that the log does not have as it is now. */
  unlogged,
  /** The length that the log knows of. */
  loggedLength,
  width,
}

/** A run is the place of its slot, the list's length, the run's first record, and how many follow. */
const RUN_HEADER_WORDS = 4;

/**
 * For each slot, a list of records of one size, in a slab. The log gets runs of records with their positions, so one
 * that is replayed twice does no harm.
 */
export class RecordLists {
  /** The records of all the lists. */
  size = 0;
  /** No list is longer. */
  largest = 0;
  private headers = new Int32Array(0);
  private readonly blocks = new Blocks();

  get bytes(): number {
    return this.headers.byteLength + this.blocks.bytes;
  }

  bytesOf(slot: number): number {
    return 4 * (Header.width + RECORD_WORDS * this.get(slot, Header.capacity));
  }

  sizeOf(slot: number): number {
    return this.get(slot, Header.length);
  }

  /** Only for a list that has records. */
  pageOf(slot: number): BlockPage {
    return this.blocks.pageOf(this.get(slot, Header.address));
  }

  /** The word of its page at which a list begins. */
  startOf(slot: number): number {
    return this.pageOf(slot).startOf(this.get(slot, Header.address));
  }

  grow(slotCount: number): void {
    this.headers = withRoom(this.headers, slotCount * Header.width);
  }

  clear(slot: number): void {
    const address = this.get(slot, Header.address);
    if (address !== 0) {
      this.size -= this.sizeOf(slot);
      this.largest = this.size === 0 ? 0 : this.largest;
      this.blocks.free(address);
      this.headers.fill(0, slot * Header.width, slot * Header.width + Header.loggedLength);
    }
  }

  /** Adds records for the caller to fill, and returns the word at which they begin. The list may move to another page. */
  extend(slot: number, count: number): number {
    const length = this.sizeOf(slot);
    this.resize(slot, length + count);
    return this.startOf(slot) + RECORD_WORDS * length;
  }

  /** Adds all the records of a list, which is another one. */
  append(slot: number, other: RecordLists, otherSlot: number): void {
    const count = other.sizeOf(otherSlot);
    if (count > 0) {
      const at = this.extend(slot, count);
      copyRecords(other.pageOf(otherSlot).words, other.startOf(otherSlot), this.pageOf(slot).words, at, count);
    }
  }

  remove(slot: number, first: number, count: number): void {
    const [start, length] = [this.startOf(slot), this.sizeOf(slot)];
    const wordOf = (record: number): number => start + RECORD_WORDS * record;
    this.pageOf(slot).words.copyWithin(wordOf(first), wordOf(first + count), wordOf(length));
    this.set(slot, Header.unlogged, Math.min(first, this.get(slot, Header.unlogged)));
    this.resize(slot, length - count);
  }

  takeChanges(slots: Int32Array): { content: Uint8Array; entries: number } {
    const changes = this.runsOf(slots, Infinity, (slot) => {
      const [length, unlogged] = [this.sizeOf(slot), this.get(slot, Header.unlogged)];
      return unlogged < length || length !== this.get(slot, Header.loggedLength) ? unlogged : -1;
    });
    slots.forEach((slot) => this.markLogged(slot));
    return changes;
  }

  copy(slots: Int32Array, from: number, to: number): Uint8Array {
    return this.runsOf(slots, to, (slot) => (from < this.sizeOf(slot) ? from : -1)).content;
  }

  /** Returns how many records there were. */
  replay(content: Uint8Array, slots: Int32Array): number {
    // A copy, since the words of a stored row need not be aligned.
    const words = new Int32Array(new Uint8Array(content).buffer);
    let entries = 0;
    for (let at = 0; at < words.length;) {
      const slot = slots[words[at] as number] as number;
      const count = words[at + 3] as number;
      if (slot >= 0) {
        this.resize(slot, words[at + 1] as number);
        this.markLogged(slot);
      }
      if (slot >= 0 && count > 0) {
        const into = this.startOf(slot) + RECORD_WORDS * (words[at + 2] as number);
        copyRecords(words, at + RUN_HEADER_WORDS, this.pageOf(slot).words, into, count);
      }
      at += RUN_HEADER_WORDS + RECORD_WORDS * count;
      entries += count;
    }
    return entries;
  }

  /** `firstOf` gives where a slot's run begins, or -1 if it has none. */
  private runsOf(
    slots: Int32Array,
    to: number,
    firstOf: (slot: number) => number
  ): { content: Uint8Array; entries: number } {
    const firsts = slots.map(firstOf);
    const countAt = (place: number): number =>
      Math.min(to, this.sizeOf(slots[place] as number)) - (firsts[place] as number);
    let [runs, entries] = [0, 0];
    for (let place = 0; place < slots.length; place++) {
      if ((firsts[place] as number) >= 0) {
        runs++;
        entries += countAt(place);
      }
    }
    const words = new Int32Array(RUN_HEADER_WORDS * runs + RECORD_WORDS * entries);
    for (let place = 0, at = 0; at < words.length; place++) {
      const slot = slots[place] as number;
      const first = firsts[place] as number;
      if (first >= 0) {
        const count = countAt(place);
        words[at++] = place;
        words[at++] = this.sizeOf(slot);
        words[at++] = first;
        words[at++] = count;
        if (count > 0) {
          copyRecords(this.pageOf(slot).words, this.startOf(slot) + RECORD_WORDS * first, words, at, count);
        }
        at += RECORD_WORDS * count;
      }
    }
    return { content: new Uint8Array(words.buffer), entries };
  }

  private resize(slot: number, length: number): void {
    if (length > this.get(slot, Header.capacity)) {
      this.move(slot, 2 ** (32 - Math.clz32(length - 1)));
    }
    this.size += length - this.sizeOf(slot);
    this.largest = Math.max(this.largest, length);
    this.set(slot, Header.length, length);
  }

  private move(slot: number, capacity: number): void {
    const address = this.blocks.allocate(RECORD_WORDS * capacity);
    const before = this.get(slot, Header.address);
    if (before !== 0) {
      const page = this.blocks.pageOf(address);
      copyRecords(this.pageOf(slot).words, this.startOf(slot), page.words, page.startOf(address), this.sizeOf(slot));
      this.blocks.free(before);
    }
    this.set(slot, Header.address, address);
    this.set(slot, Header.capacity, capacity);
  }

  private markLogged(slot: number): void {
    this.set(slot, Header.unlogged, this.sizeOf(slot));
    this.set(slot, Header.loggedLength, this.sizeOf(slot));
  }

  private get(slot: number, word: Header): number {
    return this.headers[slot * Header.width + word] as number;
  }

  private set(slot: number, word: Header, value: number): void {
    this.headers[slot * Header.width + word] = value;
  }
}

/** A view of a few words would cost more than their copy. */
function copyRecords(from: Int32Array, start: number, into: Int32Array, at: number, count: number): void {
  const length = RECORD_WORDS * count;
  if (length > 96) {
    return into.set(from.subarray(start, start + length), at);
  }
  for (let word = 0; word < length; word++) {
    into[at + word] = from[start + word] as number;
  }
}
