import { hashOf } from '../../state/keys';

import type { Blocks } from './blocks';
import { SetHeader } from './set-header';

/** So many keys or slots are prefetched at a time. */
export const PREFETCHED = 64;

/** The key of a row lies from `starts[row]` up to `ends[row]`. */
export interface RowKeys {
  readonly words: Int32Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

interface Sets {
  readonly headers: Int32Array;
  readonly blocks: Blocks;
  readonly counted: boolean;
}

const hashes = new Int32Array(PREFETCHED);

/** The words to read: pairs of a block's address and an offset in it. */
const wanted = new Int32Array(2 * PREFETCHED);

/** Of no use, but to keep the compiler from dropping the reads. */
const fetched = new Int32Array(PREFETCHED);

/** The loop is short and no read depends on another, so their waits for memory overlap. Those of a search cannot. */
function fetch(blocks: Blocks, count: number): void {
  for (let at = 0; at < count; at++) {
    const address = wanted[2 * at] as number;
    if (address !== 0) {
      const page = blocks.pageOf(address);
      fetched[at] = page.words[page.startOf(address) + (wanted[2 * at + 1] as number)] as number;
    }
  }
}

function fetchHeaders({ headers }: Sets, slots: Int32Array, from: number, to: number): void {
  for (let at = from; at < to; at++) {
    fetched[at - from] = headers[(slots[at] as number) * SetHeader.width + SetHeader.entries] as number;
  }
}

/** The first entry with this hash, or -1. */
function likelyEntry(blocks: Blocks, index: number, hash: number): number {
  const page = blocks.pageOf(index);
  const { words } = page;
  const start = page.startOf(index);
  const mask = page.blockWords - 2;
  let bucket = hash & mask;
  while (words[start + bucket + 1] !== 0 && words[start + bucket] !== hash) {
    bucket = (bucket + 2) & mask;
  }
  return (words[start + bucket + 1] as number) - 1;
}

/** Brings what adding these rows will touch into the processor's cache. Returns their hashes, from 0. */
export function prefetchKeys(
  sets: Sets,
  keys: RowKeys,
  rows: Int32Array,
  slots: Int32Array,
  from: number,
  to: number
): Int32Array {
  const { headers, blocks } = sets;
  const { words, starts, ends } = keys;
  const count = to - from;
  fetchHeaders(sets, slots, from, to);
  for (let at = 0; at < count; at++) {
    const row = rows[from + at] as number;
    const hash = (hashes[at] = hashOf(words, starts[row] as number, ends[row] as number));
    const index = (wanted[2 * at] = headers[
      (slots[from + at] as number) * SetHeader.width + SetHeader.index
    ] as number);
    wanted[2 * at + 1] = index === 0 ? 0 : hash & (blocks.pageOf(index).blockWords - 2);
  }
  fetch(blocks, count);
  for (let at = 0; at < count; at++) {
    const header = (slots[from + at] as number) * SetHeader.width;
    const index = wanted[2 * at] as number;
    const entry = index === 0 ? -1 : likelyEntry(blocks, index, hashes[at] as number);
    wanted[2 * at] = headers[header + SetHeader.entries] as number;
    // A new key goes after the last.
    wanted[2 * at + 1] = entry < 0 ? (headers[header + SetHeader.used] as number) - 1 : entry;
  }
  fetch(blocks, count);
  return hashes;
}

/** The same for the first entry of each slot that is not logged yet. */
export function prefetchChanges(sets: Sets, slots: Int32Array, from: number, to: number): void {
  const { headers } = sets;
  fetchHeaders(sets, slots, from, to);
  for (let at = from; at < to; at++) {
    const header = (slots[at] as number) * SetHeader.width;
    const unlogged = (headers[header + SetHeader.unlogged] as number) - (sets.counted ? 2 : 0);
    const isChanged = unlogged >= 0 && unlogged < (headers[header + SetHeader.used] as number);
    wanted[2 * (at - from)] = isChanged ? (headers[header + SetHeader.entries] as number) : 0;
    wanted[2 * (at - from) + 1] = unlogged;
  }
  fetch(sets.blocks, to - from);
}
