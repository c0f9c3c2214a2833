import { pack } from '../values/packing';
import type { Stored } from '../values/stored';

import {
  type Chunk,
  INDEX,
  type IndexBlock,
  PAGES,
  type Page,
  WantedHashes,
  blocksOf,
  recordsOf,
} from './archive-pages';
import { Dictionary } from './dictionary';
import type { Journal, Row } from './journal';
import type { Loading, OwnBlock } from './loading';
import type { SpillSpace } from './spill';

const BUFFER_BYTES = 64 * 1024;
const CHUNK_OVERHEAD_BYTES = 300;

/** A chunk is packed once its records weigh this much. An ordinary one weighs 1. */
export const CHUNK_WEIGHT = 16;

/** Times in milliseconds, both included. */
export interface Span {
  readonly fromMs: number;
  readonly toMs: number;
}

type Head = readonly [
  lastPage: number,
  forgottenFromMs: number,
  forgottenToMs: number,
  memo: Stored,
  weight: number,
  keys: number,
  hasInputs: boolean,
];

/** With `isAll`, its chunks take the place of the buffer. Its texts are numbered from `firstText`. */
type ArchiveRow = readonly [Head, firstText: number, texts: readonly string[], isAll: boolean, readonly Chunk[]];

/**
 * Records that are written often and seldom needed again, each found by the hashes of its keys and a span of time.
 * Writing only appends: to a buffer that the log keeps, and from there to pages in the store. A search reads four bytes
 * for each key that was filed for the same time, and then only the pages that match.
 */
export class Archive implements Journal {
  /** The records of this time may have expired. */
  forgotten: Span = { fromMs: Infinity, toMs: -Infinity };
  /** Its owner has filed inputs in it, and not only results. It is saved with the next record. */
  hasInputs = false;
  private ownMemo: Stored = null;
  private lastPage = 0;
  /** Of all that it has ever filed. */
  private weight = 0;
  private keys = 0;
  private bufferLimit = BUFFER_BYTES;
  private chunks: Chunk[] = [];
  private chunkBytes = 0;
  private blocks: OwnBlock[] = [];
  /** How much of the buffer and the dictionary the log has; -1 if it has more than is left. */
  private loggedChunks = 0;
  private loggedTexts = 0;
  private isChanged = false;
  private isShort = false;
  private open = openChunk();

  constructor(
    readonly stateId: string,
    readonly dictionary = new Dictionary()
  ) {}

  /** A little state of its owner's. */
  get memo(): Stored {
    return this.ownMemo;
  }

  set memo(memo: Stored) {
    this.ownMemo = memo;
    this.isChanged = true;
  }

  get size(): number {
    return 1 + this.chunks.length;
  }

  get bytes(): number {
    return this.chunkBytes + CHUNK_OVERHEAD_BYTES * this.chunks.length + this.dictionary.bytes;
  }

  get hasPages(): boolean {
    return this.lastPage > 0;
  }

  /** For each key. */
  get meanWeight(): number {
    return this.weight / Math.max(1, this.keys);
  }

  spillTo({ spillAboveBytes }: SpillSpace): void {
    this.bufferLimit = Math.min(BUFFER_BYTES, spillAboveBytes);
  }

  /** Gives the next record a key. */
  alias(hash: number): void {
    this.open.hashes.push(hash);
    this.keys += 1;
  }

  /** `record` must not change afterwards. `atMs` is a steady time, from which it ages. */
  put(record: Stored, { fromMs, toMs }: Span, atMs: number, weight = 1): void {
    const { open } = this;
    open.records.push(record);
    open.fromMs = Math.min(open.fromMs, fromMs);
    open.toMs = Math.max(open.toMs, toMs);
    open.atMs = atMs;
    this.weight += weight;
    if ((open.weight += weight) >= CHUNK_WEIGHT) {
      this.closeChunk();
    }
  }

  /** Shows, oldest first, every record with one of these hashes, or with none given all of that time. It shows others too. */
  *search(hashes: ReadonlySet<number> | undefined, span: Span, show: (record: Stored) => void): Loading {
    const { stateId } = this;
    const { fromMs, toMs } = span;
    const wanted = hashes && new WantedHashes(hashes);
    const take = (page: Stored, last: number): void => {
      if (last > this.lastPage) {
        return;
      }
      const [chunks, ...index] = page as Page;
      (wanted?.runsIn(...index).map((at) => chunks[at] as Uint8Array) ?? chunks).forEach((records) =>
        recordsOf(records).forEach(show)
      );
    };
    if (hashes?.size === 0) {
      return;
    }
    if (this.hasPages && wanted) {
      const lasts: number[] = [];
      const note = (block: Stored, last: number): void => {
        const [all, counts] = block as IndexBlock;
        wanted.runsIn(all, counts).forEach((at) => lasts.push(last - counts.length + at + 1));
      };
      yield { stateId, ledger: INDEX, blocks: { fromMs, toMs }, take: note };
      yield { stateId, ledger: PAGES, blocks: lasts, take };
    } else if (this.hasPages) {
      yield { stateId, ledger: PAGES, blocks: { fromMs, toMs }, take };
    }
    this.closeChunk();
    for (const [records, own, firstMs, lastMs] of this.chunks) {
      if (firstMs <= toMs && lastMs >= fromMs && (!wanted || own.some((hash) => wanted.has(hash)))) {
        recordsOf(records).forEach(show);
      }
    }
  }

  /** A copy to search in, which sees nothing that is filed later. All that this one has must be durable. */
  frozen(): Archive {
    const copy = new Archive(this.stateId, this.dictionary);
    [copy.lastPage, copy.chunks, copy.hasInputs] = [this.lastPage, this.chunks.slice(), this.hasInputs];
    return copy;
  }

  forget({ fromMs, toMs }: Span): void {
    const { forgotten } = this;
    this.forgotten = { fromMs: Math.min(forgotten.fromMs, fromMs), toMs: Math.max(forgotten.toMs, toMs) };
    this.isChanged = true;
  }

  /** Whether the buffer begins with records that were filed by this steady time, for times up to `pastMs`. */
  buffersUpTo(stampMs: number, pastMs = Infinity): boolean {
    const [, , , toMs = Infinity, atMs = Infinity] = this.chunks[0] ?? [];
    return atMs <= stampMs && toMs <= pastMs;
  }

  /** Drops those. No page may be left, since an older record would take their place. */
  expireBuffer(stampMs: number, pastMs?: number): void {
    while (this.buffersUpTo(stampMs, pastMs)) {
      const [records, , fromMs, toMs] = this.chunks.shift() as Chunk;
      this.chunkBytes -= records.length;
      this.loggedChunks = -1;
      this.forget({ fromMs, toMs });
    }
  }

  shrink(): void {
    this.isShort = true;
  }

  takeChanges(): Row[] {
    this.closeChunk();
    if (this.chunks.length > 0 && (this.isShort || this.bytes - this.dictionary.bytes > this.bufferLimit)) {
      this.blocks = blocksOf(this.chunks, this.lastPage);
      this.lastPage = (this.blocks.at(-1) as OwnBlock).last;
      this.empty();
      this.loggedChunks = -1;
    }
    this.isShort = false;
    const { loggedChunks, loggedTexts, chunks, dictionary } = this;
    const isLogged = !this.isChanged && loggedChunks === chunks.length && loggedTexts === dictionary.texts.length;
    this.noteLogged();
    return isLogged ? [] : [this.rowOf(loggedTexts, loggedChunks)];
  }

  takeBlocks(): OwnBlock[] {
    return this.blocks.splice(0);
  }

  *snapshot(): Iterator<Row> {
    yield this.rowOf(0, -1);
  }

  replay(content: Stored): number {
    const [head, firstText, texts, isAll, chunks] = content as ArchiveRow;
    const [lastPage, fromMs, toMs, memo, weight, keys, hasInputs] = head;
    this.lastPage = lastPage;
    this.forgotten = { fromMs, toMs };
    this.ownMemo = memo;
    [this.weight, this.keys, this.hasInputs] = [weight, keys, hasInputs];
    texts.forEach((text, index) => this.dictionary.set(firstText + index, text));
    if (isAll) {
      this.empty();
    }
    // Copies, so that they do not keep the whole row in memory.
    chunks.forEach(([records, hashes, ...times]) => this.add([Buffer.from(records), hashes, ...times]));
    return 1 + chunks.length;
  }

  recovered(): void {
    this.noteLogged();
  }

  private noteLogged(): void {
    this.loggedChunks = this.chunks.length;
    this.loggedTexts = this.dictionary.texts.length;
    this.isChanged = false;
  }

  private rowOf(firstText: number, firstChunk: number): Row {
    const { lastPage, forgotten, ownMemo, dictionary } = this;
    const chunks = this.chunks.slice(Math.max(0, firstChunk));
    const head: Head = [lastPage, forgotten.fromMs, forgotten.toMs, ownMemo, this.weight, this.keys, this.hasInputs];
    const content: ArchiveRow = [head, firstText, dictionary.texts.slice(firstText), firstChunk < 0, chunks];
    return { content, entries: 1 + chunks.length };
  }

  private closeChunk(): void {
    const { records, hashes, fromMs, toMs, atMs } = this.open;
    if (records.length > 0) {
      this.add([pack(records), hashes, fromMs, toMs, atMs]);
      this.open = openChunk();
    }
  }

  private add(chunk: Chunk): void {
    this.chunks.push(chunk);
    this.chunkBytes += chunk[0].length;
  }

  private empty(): void {
    this.chunks = [];
    this.chunkBytes = 0;
  }
}

function openChunk(): {
  records: Stored[];
  hashes: number[];
  fromMs: number;
  toMs: number;
  atMs: number;
  weight: number;
} {
  return { records: [], hashes: [], fromMs: Infinity, toMs: -Infinity, atMs: 0, weight: 0 };
}
