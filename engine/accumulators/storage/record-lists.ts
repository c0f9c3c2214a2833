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

/** For each slot, a list of records of one size, in a slab. */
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

  /** The first record that the log lacks, or -1 if it has the list as it is. From then on it counts as logged. */
  takeUnlogged(slot: number): number {
    const length = this.sizeOf(slot);
    const unlogged = this.get(slot, Header.unlogged);
    if (unlogged === length && length === this.get(slot, Header.loggedLength)) {
      return -1;
    }
    this.set(slot, Header.unlogged, length);
    this.set(slot, Header.loggedLength, length);
    return unlogged;
  }

  resize(slot: number, length: number): void {
    if (length > this.get(slot, Header.capacity)) {
      this.move(slot, capacityFor(length));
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

/** A power of two. Short lists skip every other one, since moving them costs more than their room. */
function capacityFor(length: number): number {
  const bits = 32 - Math.clz32(length - 1);
  return 2 ** (bits < 6 ? bits + (bits & 1) : bits);
}
