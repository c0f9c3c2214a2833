import { packr } from '../values/packing';
import type { Stored } from '../values/stored';

import type { OwnBlock } from './loading';

export const PAGES = 'pages';
export const INDEX = 'index';

/** Small, since a page is read for one record. */
const PAGE_BYTES = 6 * 1024;

const PAGES_PER_INDEX_BLOCK = 128;

/** Some records, packed as one list. `hashes` has four bytes for each of their keys. */
export type Chunk = readonly [records: Uint8Array, hashes: Uint8Array, fromMs: number, toMs: number, atMs: number];

/** The hashes of some pages, and how many bytes of them each page has. It is numbered like its last page. */
type IndexBlock = readonly [hashes: Uint8Array, lengths: readonly number[]];

function joined(chunks: readonly Chunk[]): Chunk {
  return chunks.length === 1
    ? (chunks[0] as Chunk)
    : [
        Buffer.concat(chunks.map(([records]) => records)),
        Buffer.concat(chunks.map(([, hashes]) => hashes)),
        ...timesOf(chunks),
      ];
}

function timesOf(chunks: readonly Chunk[]): [fromMs: number, toMs: number, atMs: number] {
  return chunks.reduce<[number, number, number]>(
    (all, [, , fromMs, toMs, atMs]) => [Math.min(all[0], fromMs), Math.max(all[1], toMs), Math.max(all[2], atMs)],
    [Infinity, -Infinity, -Infinity]
  );
}

function pagesOf(chunks: readonly Chunk[]): Chunk[] {
  const pages: Chunk[] = [];
  for (let from = 0, to = 0, bytes = 0; from < chunks.length; from = to, bytes = 0) {
    while (to < chunks.length && bytes < PAGE_BYTES / 2) {
      bytes += (chunks[to++] as Chunk)[0].length;
    }
    pages.push(joined(chunks.slice(from, to)));
  }
  return pages;
}

/** The pages that follow the one with this number, and their index. */
export function blocksOf(chunks: readonly Chunk[], lastPage: number): OwnBlock[] {
  const pages = pagesOf(chunks);
  const blocks = pages.map(([content, , fromMs, toMs, atMs], index): OwnBlock => {
    return { ledger: PAGES, last: lastPage + index + 1, count: 1, fromMs, toMs, atMs, content };
  });
  for (let from = 0; from < pages.length; from += PAGES_PER_INDEX_BLOCK) {
    const some = pages.slice(from, from + PAGES_PER_INDEX_BLOCK);
    const hashes = some.map(([, each]) => each);
    const content: IndexBlock = [Buffer.concat(hashes), hashes.map(({ length }) => length)];
    const [fromMs, toMs, atMs] = timesOf(some);
    blocks.push({
      ledger: INDEX,
      last: lastPage + from + some.length,
      count: some.length,
      fromMs,
      toMs,
      atMs,
      content,
    });
  }
  return blocks;
}

export function recordsOf(page: Uint8Array): Stored[] {
  // A copy, since a record may outlast its page.
  return (packr.unpackMultiple(Buffer.from(page)) as Stored[][]).flat();
}

/** The hashes that a search wants. Its bits rule out nearly all others without a wait for memory. */
export class WantedHashes {
  private readonly bits: Int32Array;

  constructor(private readonly hashes: ReadonlySet<number>) {
    const bits = (this.bits = new Int32Array(2 ** Math.ceil(Math.log2(64 + hashes.size))));
    hashes.forEach((hash) => ((bits[(hash >>> 5) & (bits.length - 1)] as number) |= 1 << hash));
  }

  isAmong(hashes: Uint8Array, from = 0, to = hashes.length): boolean {
    const { bits } = this;
    const view = new DataView(hashes.buffer, hashes.byteOffset, hashes.length);
    for (let at = from; at < to; at += 4) {
      const hash = view.getInt32(at, true);
      if (((bits[(hash >>> 5) & (bits.length - 1)] as number) & (1 << hash)) !== 0 && this.hashes.has(hash)) {
        return true;
      }
    }
    return false;
  }

  /** The numbers of an index block's pages that have any. */
  pagesIn(block: Stored, last: number): number[] {
    const [hashes, lengths] = block as IndexBlock;
    let to = 0;
    return lengths.flatMap((length, index) =>
      this.isAmong(hashes, to, (to += length)) ? last - lengths.length + index + 1 : []
    );
  }
}
