import { randomFillSync } from 'node:crypto';

import { MAX_KEY_LENGTH } from '../../values/grouping';

/** A key lies in 32-bit words: its length in bytes, then its bytes, padded with zeros. This counts them all. */
export function wordsOfKey(byteLength: number): number {
  return (byteLength + 7) >> 2;
}

/** Unknown to senders, who could otherwise choose keys that collide. No result depends on the order of a table. */
const FACTORS = randomFillSync(new Int32Array(2 * wordsOfKey(3 * MAX_KEY_LENGTH)));

/** A multilinear hash of the key's 16-bit halves, mixed so that its low bits serve as an index. */
export function hashOfKey(words: Int32Array, at: number): number {
  const count = wordsOfKey(words[at] as number);
  let hash = 0;
  for (let index = 0; index < count; index++) {
    const word = words[at + index] as number;
    const low = Math.imul(word & 0xffff, FACTORS[2 * index] as number);
    hash = (hash + low + Math.imul(word >>> 16, FACTORS[2 * index + 1] as number)) | 0;
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x2c1b3c6d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x297a2d39);
  return hash ^ (hash >>> 16);
}

const NO_WORDS = new Int32Array(0);
const NO_BYTES = Buffer.alloc(0);

/** Words that are written one after another. Each `add` returns where its key begins. */
export class KeyBuffer {
  words = NO_WORDS;
  length = 0;
  private bytes = NO_BYTES;

  /** Makes room for so many more words. */
  reserve(count: number): Int32Array {
    if (this.length + count > this.words.length) {
      const words = new Int32Array(Math.max(32, 2 * (this.length + count)));
      words.set(this.words);
      this.words = words;
      this.bytes = Buffer.from(words.buffer);
    }
    return this.words;
  }

  /** Empties it, and lets go of a large buffer that was mostly unused. */
  reset(): this {
    if (this.words.length > 65_536 + 8 * this.length) {
      this.words = NO_WORDS;
      this.bytes = NO_BYTES;
    }
    this.length = 0;
    return this;
  }

  addText(text: string): number {
    this.reserve(wordsOfKey(3 * text.length));
    const { bytes } = this;
    const start = 4 * this.length + 4;
    let length = 0;
    // A call into Node costs more than copying a short text.
    while (length < text.length && text.length <= 48 && text.charCodeAt(length) < 0x80) {
      bytes[start + length] = text.charCodeAt(length++);
    }
    return this.finish(length === text.length ? length : bytes.write(text, start));
  }

  /** The digits of a whole number from 0 to 2^31 - 1. */
  addDigits(whole: number): number {
    this.reserve(wordsOfKey(10));
    let length = 1;
    for (let power = 10; power <= whole; power *= 10) {
      length++;
    }
    for (let at = 4 * this.length + 3 + length, rest = whole | 0; at > 4 * this.length + 3; at--) {
      this.bytes[at] = 0x30 + (rest % 10);
      rest = (rest / 10) | 0;
    }
    return this.finish(length);
  }

  /** A copy of what has been written. */
  toBytes(): Uint8Array {
    return new Uint8Array(this.words.slice(0, this.length).buffer);
  }

  private finish(byteLength: number): number {
    const at = this.length;
    this.words[at] = byteLength;
    this.length += wordsOfKey(byteLength);
    for (let byte = 4 * at + 4 + byteLength; byte < 4 * this.length; byte++) {
      this.bytes[byte] = 0;
    }
    return at;
  }
}

const single = new KeyBuffer();

/** A key that begins at word 0. The next call overwrites it. */
export function keyOfText(text: string): Int32Array {
  single.reset().addText(text);
  return single.words;
}
