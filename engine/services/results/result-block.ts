import { randomBytes } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

import type { StreamResult } from '../../results/result';
import { type LoadedResult, jsonOf, loadResults, saveResults } from '../../results/storage';
import type { Stored } from '../../values/stored';

const MIN_COMPRESSED_LENGTH = 2000;
const TAG_BYTES = 8;
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/**
 * The JSON is kept apart, a line for each result: it repeats itself a lot, and most queries need only the states.
 * A result with no id of its own is delivered with the block's tag and its number. The tag is random, since a store
 * that is restored or copied gives out the same numbers again.
 */
export type ResultBlockContent = [lines: string | Buffer, rest: Stored, tag?: string | null];

/** A block that is written again must keep its tag. */
export function packResults(
  results: readonly StreamResult[],
  tag: string | null = randomBytes(TAG_BYTES).toString('hex')
): ResultBlockContent {
  const lines = results.map(jsonOf).join('\n');
  const rest = saveResults(results, () => '');
  return [lines.length < MIN_COMPRESSED_LENGTH ? lines : brotliCompressSync(lines, FASTEST), rest, tag];
}

export function unpackResults([packed, rest]: ResultBlockContent): LoadedResult[] {
  let lines: string[] | undefined;
  return loadResults(rest, (index) => {
    lines ??= (typeof packed === 'string' ? packed : brotliDecompressSync(packed).toString()).split('\n');
    return lines[index] as string;
  });
}
