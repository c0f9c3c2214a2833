import type { Entry, EntryId, Journaled } from '../state/journaled';
import type { Stored } from '../values/stored';
import { decode, encode } from '../store/encoding';
import type { Store, Write } from '../store/store';

const SLICE_ENTRIES = 2000;
const MIN_SLICES = 3;

/** So that a row is still in the processor's cache when it is encoded. */
const MAX_ROW_ENTRIES = 1000;
const SEGMENT_BYTES = 4 * 1024 * 1024;

/** At 2, compaction rewrites one entry for each that is appended. Above 3, a restart has too much to read. */
const MAX_ENTRY_GROWTH = 3;

/** Catches a few large entries that are rewritten often among many small ones. */
const MAX_BYTE_GROWTH = 8;

interface Compaction {
  source: Iterator<Entry<unknown>>;
  /** The last rows of the old log's segments, oldest first. */
  oldSegments: number[];
}

/** The rows of one journal. Each commit appends its changes and, during a compaction, a slice of its live entries. */
export class OldLog {
  private lastRow = 0;
  private entries = 0;
  private bytes = 0;
  private compactedBytes = 0;
  private segments: number[] = [];
  private segmentBytes = 0;
  private compaction: Compaction | undefined;
  private obsoleteSegments: number[] = [];

  constructor(
    private journal: Journaled,
    private readonly minBytes: number
  ) {}

  /** Fills the journal from the store. */
  async recover(store: Store, nowMs: number): Promise<void> {
    const { journal } = this;
    const chunks = await chunksOf(store, journal.owner);
    const seen = new Set<EntryId>();
    for await (const { row, content } of store.log(journal.owner)) {
      const saved = decode<Entry[]>(content);
      const entries = journal.layout?.load(saved) ?? saved;
      this.lastRow = Math.max(this.lastRow, row);
      this.count(row, entries.length, content.length);
      for (const [id, state] of entries.reverse()) {
        if (!seen.has(id) && seen.add(id) && state !== null) {
          journal.restore(id, state, (chunks.size > 0 && chunks.get(JSON.stringify(id))) || []);
        }
      }
    }
    this.segments.reverse();
    this.compactedBytes = this.bytes * Math.min(1, journal.size / Math.max(1, this.entries));
    journal.restored(nowMs);
  }

  /** After an edit of the definition, the same state lives in another object. */
  follow(journal: Journaled): void {
    if (this.compaction && journal !== this.journal) {
      this.compaction.source = journal.entries();
    }
    this.journal = journal;
  }

  get isCompacting(): boolean {
    return this.compaction !== undefined || this.obsoleteSegments.length > 0;
  }

  /** Adds what has changed, and the next step of compaction, to a commit. */
  flush(writes: Write[]): void {
    const { owner } = this.journal;
    const { entries, droppedChunks = [], chunks = [] } = this.journal.takeChanges();
    for (const id of droppedChunks) {
      writes.push({ type: 'dropChunks', owner, entry: JSON.stringify(id) });
    }
    for (const { entry, content } of chunks) {
      writes.push({ type: 'addChunk', owner, entry: JSON.stringify(entry), content: encode(content) });
    }

    // Oldest first, so that no tombstone goes before the entry that it cancels.
    const upToRow = this.obsoleteSegments.splice(0, 2).at(-1);
    if (upToRow !== undefined) {
      writes.push({ type: 'trimLog', owner, upToRow });
    }
    this.append(entries, writes);
    if (!this.isCompacting && this.isWasteful()) {
      this.compaction = { source: this.journal.entries(), oldSegments: [...this.segments, this.lastRow] };
      this.segments = [];
      this.entries = this.bytes = 0;
    }
    if (this.compaction) {
      // A small journal is sliced too, since a few entries can be large.
      const share = Math.min(SLICE_ENTRIES, Math.ceil(this.journal.size / MIN_SLICES) + 1);
      this.compact(this.compaction, Math.max(share, 2 * entries.length), writes);
    }
  }

  private isWasteful(): boolean {
    return (
      this.bytes > this.minBytes &&
      (this.entries > MAX_ENTRY_GROWTH * this.journal.size ||
        this.bytes > MAX_BYTE_GROWTH * Math.max(this.minBytes, this.compactedBytes))
    );
  }

  private compact({ source, oldSegments }: Compaction, limit: number, writes: Write[]): void {
    const slice: Array<Entry<unknown>> = [];
    for (let next = source.next(); !next.done && slice.push(next.value) < limit;) {
      next = source.next();
    }
    this.append(slice, writes);
    if (slice.length < limit) {
      this.compaction = undefined;
      this.obsoleteSegments = oldSegments;
      this.compactedBytes = this.bytes;
    }
  }

  private append(entries: ReadonlyArray<Entry<unknown>>, writes: Write[]): void {
    for (let from = 0; from < entries.length; from += MAX_ROW_ENTRIES) {
      const part = entries.slice(from, from + MAX_ROW_ENTRIES);
      const content = encode(this.journal.layout?.save(part) ?? part);
      writes.push({ type: 'appendLog', owner: this.journal.owner, row: ++this.lastRow, content });
      this.count(this.lastRow, part.length, content.length);
    }
  }

  private count(row: number, entries: number, bytes: number): void {
    this.entries += entries;
    this.bytes += bytes;
    this.segmentBytes += bytes;
    if (this.segmentBytes >= SEGMENT_BYTES) {
      this.segments.push(row);
      this.segmentBytes = 0;
    }
  }
}

async function chunksOf(store: Store, owner: string): Promise<Map<string, Stored[]>> {
  const chunks = new Map<string, Stored[]>();
  for await (const { entry, content } of store.chunks(owner)) {
    const earlier = chunks.get(entry) ?? [];
    chunks.set(entry, earlier);
    earlier.push(decode(content));
  }
  return chunks;
}
