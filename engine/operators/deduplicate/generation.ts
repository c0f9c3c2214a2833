import { Sightings, type Spilling } from './sightings';

const MAX_LOAD = 0.85;

/** Expiry skips this many pages at a time. */
const PAGES_PER_BLOCK = 256;

/** Keeps the compiler from leaving out reads whose result is not used. */
const prefetched = new Int32Array(1);

export type Visitor = (digests: Int32Array, at: number, atMs: number) => void;

/**
 * A fixed number of sightings, and a hash table that finds them in about five bytes each. A slot has only some bits of
 * a digest, its fingerprint, and the number of the page that has the whole. So a new id is nearly always told from the
 * table alone, and no id is taken for another.
 *
 * The table is probed linearly and kept in falling order of fingerprint, which ends a vain search as soon as a
 * successful one. Nothing is deleted from it: a sighting that is renewed or expires just stops being live.
 */
export class Generation {
  liveCount = 0;
  /** No live sighting is older. */
  oldestMs = Infinity;
  private readonly sightings: Sightings;
  private readonly slots: Uint32Array;
  private readonly slotsPerHash: number;
  /** The low bits of a slot that number its page. */
  private readonly pageBits: number;
  private readonly pageShift: number;
  private readonly liveBits: Int32Array;
  private readonly liveInPage: Uint8Array;
  /** Bounds on the times of the live sightings. */
  private readonly pageFromMs: Float64Array;
  private readonly pageToMs: Float64Array;
  private readonly blockFromMs: Float64Array;

  constructor(
    readonly number: number,
    readonly capacity: number,
    spilling: Spilling
  ) {
    const pages = Math.ceil(capacity / spilling.pageLength);
    this.sightings = new Sightings(spilling);
    this.slots = new Uint32Array(Math.ceil(capacity / MAX_LOAD) + 1);
    this.slotsPerHash = this.slots.length / 2 ** 31;
    this.pageBits = 32 - Math.clz32((pages - 1) | 3);
    this.pageShift = Math.log2(spilling.pageLength);
    this.liveBits = new Int32Array(Math.ceil(capacity / 32));
    this.liveInPage = new Uint8Array(pages);
    this.pageFromMs = new Float64Array(pages).fill(Infinity);
    this.pageToMs = new Float64Array(pages).fill(-Infinity);
    this.blockFromMs = new Float64Array(Math.ceil(pages / PAGES_PER_BLOCK)).fill(Infinity);
  }

  get length(): number {
    return this.sightings.length;
  }

  get pageCount(): number {
    return Math.ceil(this.length / (1 << this.pageShift));
  }

  get bytes(): number {
    return this.sightings.bytes + this.slots.byteLength + this.liveBits.byteLength + 17 * this.liveInPage.length;
  }

  /** Reads the slots that these digests need, so that the waits for memory overlap. */
  prefetch(digests: Int32Array, from: number, to: number, step: number): void {
    const { slots } = this;
    let bits = 0;
    for (let at = from; at < to; at += step) {
      bits |= slots[this.firstSlot(digests, at)] as number;
    }
    prefetched[0] = bits;
  }

  /** The position of the digest's live sighting, or -1. */
  find(digests: Int32Array, at: number): number {
    const { slots, pageBits } = this;
    const fingerprint = this.fingerprintOf(digests[at + 1] as number);
    for (let slot = this.firstSlot(digests, at); ; slot = slot + 1 === slots.length ? 0 : slot + 1) {
      const other = (slots[slot] as number) >>> pageBits;
      if (other < fingerprint) {
        return -1;
      }
      const position = other === fingerprint ? this.findInPage(this.pageOf(slot), digests, at) : -1;
      if (position >= 0) {
        return position;
      }
    }
  }

  timeAt(position: number): number {
    return this.sightings.page((position >> this.pageShift) << this.pageShift).timeAt(position);
  }

  copyEntry(position: number, into: Int32Array): void {
    const buffer = this.sightings.page((position >> this.pageShift) << this.pageShift);
    for (let word = 0, offset = buffer.offsetOf(position); word < into.length; word++) {
      into[word] = buffer.words[offset + word] as number;
    }
  }

  add(digests: Int32Array, at: number, atMs: number): void {
    const position = this.sightings.length;
    const page = position >> this.pageShift;
    this.place(this.firstSlot(digests, at), this.fingerprintOf(digests[at + 1] as number), page);
    this.sightings.push(digests, at, atMs);
    this.liveBits[position >> 5] = (this.liveBits[position >> 5] as number) | (1 << position);
    this.liveInPage[page] = (this.liveInPage[page] as number) + 1;
    this.liveCount += 1;
    if (atMs > (this.pageToMs[page] as number)) {
      this.pageToMs[page] = atMs;
    }
    if (atMs < (this.pageFromMs[page] as number)) {
      const block = Math.floor(page / PAGES_PER_BLOCK);
      this.pageFromMs[page] = atMs;
      this.blockFromMs[block] = Math.min(this.blockFromMs[block] as number, atMs);
      this.oldestMs = Math.min(this.oldestMs, atMs);
    }
  }

  remove(position: number): void {
    const page = position >> this.pageShift;
    this.liveBits[position >> 5] = (this.liveBits[position >> 5] as number) & ~(1 << position);
    this.liveInPage[page] = (this.liveInPage[page] as number) - 1;
    this.liveCount -= 1;
  }

  forgetUpTo(limitMs: number): void {
    const { blockFromMs, pageFromMs } = this;
    blockFromMs.forEach((fromMs, block) => {
      if (fromMs <= limitMs) {
        const first = block * PAGES_PER_BLOCK;
        const pages = pageFromMs.subarray(first, first + PAGES_PER_BLOCK);
        pages.forEach((pageMs, at) => pageMs <= limitMs && this.forgetInPage(first + at, limitMs));
        blockFromMs[block] = Math.min(...pages);
      }
    });
    this.oldestMs = Math.min(...blockFromMs);
  }

  /** The live sightings after one time, and up to another. */
  countBetween(afterMs: number, upToMs: number): number {
    let count = 0;
    const countOne: Visitor = (_digests, _at, atMs) => (count += Number(afterMs < atMs && atMs <= upToMs));
    for (let page = 0, pages = this.pageCount; page < pages; page++) {
      const fromMs = this.pageFromMs[page] as number;
      const toMs = this.pageToMs[page] as number;
      if (afterMs < fromMs && toMs <= upToMs) {
        count += this.liveInPage[page] as number;
      } else if (afterMs < toMs && fromMs <= upToMs) {
        this.visitPage(page, countOne);
      }
    }
    return count;
  }

  /** Shows its live sightings. */
  visitPage(page: number, visit: Visitor): void {
    if (this.liveInPage[page] !== 0) {
      const first = page << this.pageShift;
      const buffer = this.sightings.page(first);
      for (let position = first, end = this.endOf(page); position < end; position++) {
        if (this.isLive(position)) {
          visit(buffer.words, buffer.offsetOf(position), buffer.timeAt(position));
        }
      }
    }
  }

  copyTo(other: Generation): void {
    const add: Visitor = (digests, at, atMs) => other.add(digests, at, atMs);
    for (let page = 0; page < this.pageCount; page++) {
      if (this.liveInPage[page] !== 0) {
        const first = page << this.pageShift;
        const buffer = this.sightings.page(first);
        other.prefetch(buffer.words, buffer.offsetOf(first), buffer.offsetOf(this.endOf(page)), buffer.stride);
        this.visitPage(page, add);
      }
    }
  }

  seal(): void {
    this.sightings.seal();
  }

  close(): void {
    this.sightings.close();
  }

  private firstSlot(digests: Int32Array, at: number): number {
    return (((digests[at] as number) >>> 1) * this.slotsPerHash) | 0;
  }

  /** Never 0, which marks an empty slot. */
  private fingerprintOf(word: number): number {
    return word >>> this.pageBits || 1;
  }

  private pageOf(slot: number): number {
    return (this.slots[slot] as number) & ((1 << this.pageBits) - 1);
  }

  private endOf(page: number): number {
    return Math.min((page + 1) << this.pageShift, this.sightings.length);
  }

  private isLive(position: number): boolean {
    return ((this.liveBits[position >> 5] as number) & (1 << position)) !== 0;
  }

  private place(firstSlot: number, fingerprint: number, page: number): void {
    const { slots, pageBits } = this;
    let carried = (fingerprint << pageBits) | page;
    for (let slot = firstSlot; carried !== 0; slot = slot + 1 === slots.length ? 0 : slot + 1) {
      const other = (slots[slot] as number) | 0;
      if (other >>> pageBits < carried >>> pageBits) {
        slots[slot] = carried;
        carried = other;
      } else if ((other ^ carried) >>> pageBits === 0 && !this.hasLive(this.pageOf(slot), other >>> pageBits)) {
        // Otherwise an id that keeps coming would leave an ever longer trail of slots.
        slots[slot] = carried;
        return;
      }
    }
  }

  private findInPage(page: number, digests: Int32Array, at: number): number {
    if (this.liveInPage[page] === 0) {
      return -1;
    }
    const first = page << this.pageShift;
    const buffer = this.sightings.page(first);
    const { words } = buffer;
    const firstWord = digests[at] as number;
    for (let position = first, end = this.endOf(page); position < end; position++) {
      const offset = buffer.offsetOf(position);
      if (
        words[offset] === firstWord &&
        words[offset + 1] === digests[at + 1] &&
        words[offset + 2] === digests[at + 2] &&
        words[offset + 3] === digests[at + 3] &&
        this.isLive(position)
      ) {
        return position;
      }
    }
    return -1;
  }

  private hasLive(page: number, fingerprint: number): boolean {
    if (this.liveInPage[page] === 0) {
      return false;
    }
    const first = page << this.pageShift;
    const buffer = this.sightings.page(first);
    for (let position = first, end = this.endOf(page); position < end; position++) {
      const word = buffer.words[buffer.offsetOf(position) + 1] as number;
      if (this.fingerprintOf(word) === fingerprint && this.isLive(position)) {
        return true;
      }
    }
    return false;
  }

  private forgetInPage(page: number, limitMs: number): void {
    const first = page << this.pageShift;
    const isAllOld = (this.pageToMs[page] as number) <= limitMs;
    let fromMs = Infinity;
    for (let position = first, end = this.endOf(page); position < end; position++) {
      if (this.isLive(position)) {
        const atMs = isAllOld ? limitMs : this.timeAt(position);
        if (atMs <= limitMs) {
          this.remove(position);
        } else {
          fromMs = Math.min(fromMs, atMs);
        }
      }
    }
    this.pageFromMs[page] = fromMs;
  }
}
