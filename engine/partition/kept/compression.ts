import { promisify } from 'node:util';
import {
  type BrotliOptions,
  brotliCompress,
  brotliDecompressSync,
  constants,
  deflateRaw,
  deflateRawSync,
  inflateRawSync,
} from 'node:zlib';

/** Deflate at its lowest level keeps up with ingest. Brotli takes three times as long, and is a sixth smaller. */
export const enum Codec {
  none,
  quick,
  tight,
}

export type Compressed = readonly [codec: Codec, length: number, bytes: Buffer];

/** Less is not worth setting up a compressor. Merging will find it company. */
const LEAST_BYTES = 1024;

/** Room for all of the output, so that it takes one call into zlib. */
function quickly({ length }: Uint8Array): { level: number; chunkSize: number } {
  return { level: 1, chunkSize: Math.max(LEAST_BYTES, length >> 1) };
}

function tightly({ length }: Uint8Array): BrotliOptions {
  const { BROTLI_PARAM_QUALITY, BROTLI_PARAM_LGWIN, BROTLI_PARAM_SIZE_HINT } = constants;
  return { params: { [BROTLI_PARAM_QUALITY]: 2, [BROTLI_PARAM_LGWIN]: 18, [BROTLI_PARAM_SIZE_HINT]: length } };
}

export function compress(bytes: Buffer): Compressed {
  const { length } = bytes;
  return length < LEAST_BYTES
    ? [Codec.none, length, bytes]
    : [Codec.quick, length, deflateRawSync(bytes, quickly(bytes))];
}

/** On one of Node's threads. */
export async function compressAside(bytes: Buffer, codec: Codec.quick | Codec.tight): Promise<Compressed> {
  const compressed =
    codec === Codec.quick
      ? promisify(deflateRaw)(bytes, quickly(bytes))
      : promisify(brotliCompress)(bytes, tightly(bytes));
  return [codec, bytes.length, await compressed];
}

export function decompress([codec, length, bytes]: Compressed): Buffer {
  const options = { chunkSize: Math.max(LEAST_BYTES, length + 1) };
  return codec === Codec.none ? bytes : (codec === Codec.quick ? inflateRawSync : brotliDecompressSync)(bytes, options);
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
