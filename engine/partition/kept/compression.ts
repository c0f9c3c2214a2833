import { promisify } from 'node:util';
import { type BrotliOptions, brotliCompress, brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** Brotli's. The lowest is over twice as quick as the quickest deflate. The highest here takes ten times as long. */
export const enum Quality {
  ingest = 0,
  quick = 1,
  tight = 5,
}

/** The bytes are as they were if they have that length. */
export type Compressed = readonly [length: number, bytes: Buffer];

/** Less is not worth setting up a compressor. Merging will find it company. */
const LEAST_BYTES = 1024;

/** The output mostly fits in one chunk, and so takes one call into the library. */
function optionsFor({ length }: Uint8Array, quality: Quality): BrotliOptions {
  const { BROTLI_PARAM_QUALITY, BROTLI_PARAM_LGWIN, BROTLI_PARAM_SIZE_HINT } = constants;
  const params = { [BROTLI_PARAM_QUALITY]: quality, [BROTLI_PARAM_LGWIN]: 18, [BROTLI_PARAM_SIZE_HINT]: length };
  return { params, chunkSize: Math.max(LEAST_BYTES, length >> 1) };
}

function smallerOf(bytes: Buffer, compressed: Buffer): Compressed {
  return [bytes.length, compressed.length < bytes.length ? compressed : Buffer.from(bytes)];
}

export function compress(bytes: Buffer, leastBytes = LEAST_BYTES): Compressed {
  return bytes.length < leastBytes
    ? [bytes.length, bytes]
    : smallerOf(bytes, brotliCompressSync(bytes, optionsFor(bytes, Quality.ingest)));
}

/** On one of Node's threads. It holds on to nothing of the bytes. */
export async function compressAside(bytes: Buffer, quality: Quality): Promise<Compressed> {
  return smallerOf(bytes, await promisify(brotliCompress)(bytes, optionsFor(bytes, quality)));
}

export function decompress([length, bytes]: Compressed): Buffer {
  return bytes.length === length
    ? bytes
    : brotliDecompressSync(bytes, { chunkSize: Math.max(LEAST_BYTES, length + 1) });
}

/** The differences between neighbours, with all their low bytes first: ordered numbers then compress to very little. */
export function planesOf(numbers: Uint16Array): Buffer {
  const { length } = numbers;
  const planes = Buffer.allocUnsafe(2 * length);
  for (let at = 0, previous = 0; at < length; previous = numbers[at++] as number) {
    const difference = (numbers[at] as number) - previous;
    planes[at] = difference;
    planes[length + at] = difference >> 8;
  }
  return planes;
}

export function fromPlanes(planes: Uint8Array, start: number, length: number): Uint16Array {
  const numbers = new Uint16Array(length);
  for (let at = 0, number = 0; at < length; at++) {
    number = (number + (planes[start + at] as number) + ((planes[start + length + at] as number) << 8)) & 0xffff;
    numbers[at] = number;
  }
  return numbers;
}

const ASCENDING = Uint16Array.from({ length: 2 ** 16 }, (_, number) => number);

/** 0, 1, 2 and so on. It is shared, so never changed. */
export function ascending(length: number): Uint16Array {
  return ASCENDING.subarray(0, length);
}
