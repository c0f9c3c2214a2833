import { packr } from '../values/packing';
import type { Stored } from '../values/stored';

import type { OwnBlock } from './loading';

export const PAGES = 'pages';
export const INDEX = 'index';

/** A page ends with the chunk that takes it past this. It is read for one record, and written as one row. */
const PAGE_BYTES = 12 * 1024;

const PAGES_PER_INDEX_BLOCK = 64;

/** A few records, packed as one list, and the hashes of their keys. */
export type Chunk = readonly [
  records: Uint8Array,
  hashes: readonly number[],
  fromMs: number,
  toMs: number,
  atMs: number,
];

/** The records of its chunks, and how many hashes each has. */
export type Page = readonly [records: readonly Uint8Array[], hashes: Uint8Array, counts: readonly number[]];

/** The hashes of some pages, and how many each has. It is numbered like its last page. */
export type IndexBlock = readonly [hashes: Uint8Array, counts: readonly number[]];

type Times = Pick<OwnBlock, 'fromMs' | 'toMs' | 'atMs'>;

function timesOf(chunks: readonly Chunk[]): Times {
  const times = { fromMs: Infinity, toMs: -Infinity, atMs: -Infinity };
  for (const chunk of chunks) {
    times.fromMs = Math.min(times.fromMs, chunk[2]);
    times.toMs = Math.max(times.toMs, chunk[3]);
    times.atMs = Math.max(times.atMs, chunk[4]);
  }
  return times;
}

function pageOf(chunks: readonly Chunk[]): Page {
  const counts = chunks.map((chunk) => chunk[1].length);
  const view = new DataView(new ArrayBuffer(4 * counts.reduce((sum, count) => sum + count, 0)));
  let at = 0;
  for (const [, hashes] of chunks) {
    for (let index = 0; index < hashes.length; index++, at += 4) {
      view.setInt32(at, hashes[index] as number, true);
    }
  }
  return [chunks.map((chunk) => chunk[0]), new Uint8Array(view.buffer), counts];
}

/** The pages that follow the one with this number, and their index, which comes last. */
export function blocksOf(chunks: readonly Chunk[], lastPage: number): OwnBlock[] {
  const blocks: OwnBlock[] = [];
  let indexed: { from: number; hashes: Uint8Array[] } = { from: 0, hashes: [] };
  for (let from = 0, to = 0, last = lastPage + 1; from < chunks.length; from = to, last++) {
    for (let bytes = 0; to < chunks.length && bytes < PAGE_BYTES; to++) {
      bytes += (chunks[to] as Chunk)[0].length;
    }
    const own = chunks.slice(from, to);
    const content = pageOf(own);
    blocks.push({ ledger: PAGES, last, count: 1, content, ...timesOf(own) });
    const { hashes } = indexed;
    if (hashes.push(content[1]) === PAGES_PER_INDEX_BLOCK || to === chunks.length) {
      const index: IndexBlock = [Buffer.concat(hashes), hashes.map(({ length }) => length / 4)];
      const times = timesOf(chunks.slice(indexed.from, to));
      blocks.push({ ledger: INDEX, last, count: hashes.length, content: index, ...times });
      indexed = { from: to, hashes: [] };
    }
  }
  return blocks;
}

export function recordsOf(packed: Uint8Array): Stored[] {
  // A copy, since a record may outlast its page.
  return packr.unpack(Buffer.from(packed)) as Stored[];
}

/** The hashes that a search wants. Its bits rule out nearly all others without a wait for memory. */
export class WantedHashes {
  private readonly bits: Int32Array;

  constructor(private readonly hashes: ReadonlySet<number>) {
    const bits = (this.bits = new Int32Array(2 ** Math.ceil(Math.log2(64 + hashes.size))));
    hashes.forEach((hash) => ((bits[(hash >>> 5) & (bits.length - 1)] as number) |= 1 << hash));
  }

  has(hash: number): boolean {
    const { bits } = this;
    return ((bits[(hash >>> 5) & (bits.length - 1)] as number) & (1 << hash)) !== 0 && this.hashes.has(hash);
  }

  /** The places of those runs of the hashes that have any. */
  runsIn(hashes: Uint8Array, counts: readonly number[]): number[] {
    const view = new DataView(hashes.buffer, hashes.byteOffset, hashes.length);
    const found: number[] = [];
    for (let run = 0, end = 0; run < counts.length; run++) {
      let at = end;
      end += 4 * (counts[run] as number);
      while (at < end && !this.has(view.getInt32(at, true))) {
        at += 4;
      }
      if (at < end) {
        found.push(run);
      }
    }
    return found;
  }
}
