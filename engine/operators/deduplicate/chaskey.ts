export const DIGEST_WORDS = 4;

const ROUNDS = 12;

/** Multiplies by x in GF(2^128). */
function doubled(words: Int32Array): Int32Array {
  return words.map(
    (word, at) => (word << 1) ^ (at > 0 ? (words[at - 1] as number) >>> 31 : ((words[3] as number) >> 31) & 0x87)
  );
}

/**
 * Chaskey-12 (ISO/IEC 29192-6): a keyed digest of 128 bits, whose collisions cannot be found without the key. It works
 * on 32-bit words, so it takes less time than the call into `node:crypto` alone.
 */
export class Chaskey {
  private readonly afterWholeBlock: Int32Array;
  private readonly afterPadding: Int32Array;

  constructor(readonly key: Int32Array) {
    this.afterWholeBlock = doubled(key);
    this.afterPadding = doubled(this.afterWholeBlock);
  }

  /** Writes the digest of the words from `start` up to `end`. */
  digest(words: Int32Array, start: number, end: number, into: Int32Array, offset: number): void {
    const { key } = this;
    const subkey = end > start && (end - start) % 4 === 0 ? this.afterWholeBlock : this.afterPadding;
    let a = key[0] as number;
    let b = key[1] as number;
    let c = key[2] as number;
    let d = key[3] as number;
    let at = start;
    do {
      const left = end - at;
      if (left > 4) {
        a ^= words[at] as number;
        b ^= words[at + 1] as number;
        c ^= words[at + 2] as number;
        d ^= words[at + 3] as number;
      } else {
        a ^= (subkey[0] as number) ^ (left > 0 ? (words[at] as number) : 1);
        b ^= (subkey[1] as number) ^ (left > 1 ? (words[at + 1] as number) : left === 1 ? 1 : 0);
        c ^= (subkey[2] as number) ^ (left > 2 ? (words[at + 2] as number) : left === 2 ? 1 : 0);
        d ^= (subkey[3] as number) ^ (left > 3 ? (words[at + 3] as number) : left === 3 ? 1 : 0);
      }
      for (let round = 0; round < ROUNDS; round++) {
        a = (a + b) | 0;
        b = ((b << 5) | (b >>> 27)) ^ a;
        c = (c + d) | 0;
        d = ((d << 8) | (d >>> 24)) ^ c;
        a = (((a << 16) | (a >>> 16)) + d) | 0;
        d = ((d << 13) | (d >>> 19)) ^ a;
        c = (c + b) | 0;
        b = ((b << 7) | (b >>> 25)) ^ c;
        c = (c << 16) | (c >>> 16);
      }
      at += 4;
    } while (at < end);
    into[offset] = a ^ (subkey[0] as number);
    into[offset + 1] = b ^ (subkey[1] as number);
    into[offset + 2] = c ^ (subkey[2] as number);
    into[offset + 3] = d ^ (subkey[3] as number);
  }
}
