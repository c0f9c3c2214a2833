import { withRoom } from './growth';
import { type Keys, hashOf, textsOf } from './keys';

/** No key has this handle. */
export const NO_KEY = 0;

type KeyWords = Pick<Keys, 'words' | 'starts' | 'ends'>;

const MIN_BUCKETS = 8;

/** Keeps the compiler from leaving out reads whose result is not used. */
const prefetched = new Int32Array(1);

/** The words of a key's record, which its own words follow. */
const enum At {
  value,
  length,
  hash,
  words,
}

/**
 * Gives each key a handle, which stays the same until the key is deleted, and keeps one whole number for it. It is an
 * open-addressed table in typed arrays: a million keys give the garbage collector nothing to do.
 */
export class KeyIndex {
  size = 0;
  /** The records. A handle is where one begins. */
  words = new Int32Array(0);
  private bytesView: Buffer | undefined;
  private end = 1;
  /** Pairs of a hash and a handle. */
  private buckets = new Int32Array(2 * MIN_BUCKETS);
  /** The last deleted record of each length. Its value is the one before it. */
  private readonly freed = new Map<number, number>();

  get wordBytes(): Buffer {
    return (this.bytesView ??= Buffer.from(this.words.buffer));
  }

  get bytes(): number {
    return 4 * (this.end + this.buckets.length);
  }

  valueAt(handle: number): number {
    return this.words[handle + At.value] as number;
  }

  setValue(handle: number, value: number): void {
    this.words[handle + At.value] = value;
  }

  /** Where the key lies in `words`. */
  startOf(handle: number): number {
    return handle + At.words;
  }

  endOf(handle: number): number {
    return handle + At.words + (this.words[handle + At.length] as number);
  }

  textsOf(handle: number, fieldCount: number): string[] {
    return textsOf(this.wordBytes, handle + At.words, fieldCount);
  }

  /** The handle of a row's key, or NO_KEY. */
  find(keys: KeyWords, row: number, hash = hashOfRow(keys, row)): number {
    const { buckets, words } = this;
    const sought = keys.words;
    const start = keys.starts[row] as number;
    const length = (keys.ends[row] as number) - start;
    const mask = buckets.length - 1;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const handle = buckets[at + 1] as number;
      if (handle === NO_KEY) {
        return NO_KEY;
      }
      if (buckets[at] === hash && words[handle + At.length] === length) {
        let same = 0;
        while (same < length && words[handle + At.words + same] === sought[start + same]) {
          same++;
        }
        if (same === length) {
          return handle;
        }
      }
    }
  }

  /**
   * Gives the values that keys with these hashes most likely have, and -1 for some. Looked up one at a time, each key
   * would wait for memory twice. These loops have no branch to wait for, so the waits overlap, and `find` has none.
   */
  guessValues(hashes: Int32Array, rows: Int32Array, guesses: Int32Array): void {
    const { buckets, words } = this;
    const mask = buckets.length - 1;
    for (let at = 0; at < rows.length; at++) {
      guesses[at] = buckets[(((hashes[rows[at] as number] as number) << 1) & mask) + 1] as number;
    }
    for (let at = 0; at < rows.length; at++) {
      const hash = hashes[rows[at] as number] as number;
      let bucket = (hash << 1) & mask;
      while (buckets[bucket] !== hash && buckets[bucket + 1] !== NO_KEY) {
        bucket = (bucket + 2) & mask;
      }
      guesses[at] = buckets[bucket + 1] as number;
    }
    for (let at = 0; at < rows.length; at++) {
      guesses[at] = words[(guesses[at] as number) + At.value] as number;
    }
  }

  /** Reads the buckets of keys that may soon be deleted, so that the waits for memory overlap. */
  prefetch(handles: Int32Array): void {
    const { buckets, words } = this;
    let bits = 0;
    for (let at = 0; at < handles.length; at++) {
      bits |= buckets[((words[(handles[at] as number) + At.hash] as number) << 1) & (buckets.length - 1)] as number;
    }
    prefetched[0] = bits;
  }

  /** The key must be new. Returns its handle. */
  add(keys: KeyWords, row: number, value: number, hash = hashOfRow(keys, row)): number {
    const start = keys.starts[row] as number;
    const length = (keys.ends[row] as number) - start;
    const handle = this.allocate(length);
    const { words } = this;
    words[handle + At.value] = value;
    words[handle + At.length] = length;
    words[handle + At.hash] = hash;
    for (let at = 0; at < length; at++) {
      words[handle + At.words + at] = keys.words[start + at] as number;
    }
    this.place(hash, handle);
    if (4 * ++this.size > this.buckets.length) {
      this.resize(2 * this.buckets.length);
    }
    return handle;
  }

  delete(handle: number): void {
    const { buckets, words } = this;
    const mask = buckets.length - 1;
    let hole = ((words[handle + At.hash] as number) << 1) & mask;
    while (buckets[hole + 1] !== handle) {
      hole = (hole + 2) & mask;
    }
    // A search ends at a hole, so each later key whose search passes this one moves into it.
    for (let at = (hole + 2) & mask; buckets[at + 1] !== NO_KEY; at = (at + 2) & mask) {
      const hash = buckets[at] as number;
      if (((at - (hash << 1)) & mask) >= ((at - hole) & mask)) {
        buckets[hole] = hash;
        buckets[hole + 1] = buckets[at + 1] as number;
        hole = at;
      }
    }
    buckets[hole + 1] = NO_KEY;
    const length = words[handle + At.length] as number;
    words[handle + At.value] = this.freed.get(length) ?? NO_KEY;
    this.freed.set(length, handle);
    this.size -= 1;
  }

  private allocate(length: number): number {
    const freed = this.freed.size > 0 ? (this.freed.get(length) ?? NO_KEY) : NO_KEY;
    if (freed !== NO_KEY) {
      this.freed.set(length, this.valueAt(freed));
      return freed;
    }
    const handle = this.end;
    this.end += At.words + length;
    if (this.end > this.words.length) {
      this.words = withRoom(this.words, this.end);
      this.words[NO_KEY + At.value] = -1;
      this.bytesView = undefined;
    }
    return handle;
  }

  private place(hash: number, handle: number): void {
    const { buckets } = this;
    const mask = buckets.length - 1;
    let at = (hash << 1) & mask;
    while (buckets[at + 1] !== NO_KEY) {
      at = (at + 2) & mask;
    }
    buckets[at] = hash;
    buckets[at + 1] = handle;
  }

  private resize(length: number): void {
    const old = this.buckets;
    this.buckets = new Int32Array(length);
    for (let at = 0; at < old.length; at += 2) {
      if (old[at + 1] !== NO_KEY) {
        this.place(old[at] as number, old[at + 1] as number);
      }
    }
  }
}

export function hashOfRow({ words, starts, ends }: KeyWords, row: number): number {
  return hashOf(words, starts[row] as number, ends[row] as number);
}
