import type { Chunks, Journal, Row } from '../state/journal';
import { decode, encode } from '../store/encoding';
import type { Store, Write } from '../store/store';
import type { Stored } from '../values/stored';

const SEGMENT_BYTES = 4 * 1024 * 1024;

/** At 2, compaction rewrites one entry for each that is appended. Above 3, a restart has too much to read. */
const MAX_ENTRY_GROWTH = 3;

/** Catches a few large entries that are rewritten often among many small ones. */
const MAX_BYTE_GROWTH = 8;

type LogSource = Pick<Store, 'log' | 'chunks'>;

/** Rows that are dropped together. */
interface Segment {
  lastRow: number;
  entries: number;
  bytes: number;
  newestMs: number;
}

function emptySegment(): Segment {
  return { lastRow: 0, entries: 0, bytes: 0, newestMs: Infinity };
}

interface Compaction {
  snapshot: Iterator<Row>;
  /** The last rows of the old log's segments, oldest first. */
  oldSegments: number[];
}

/** The rows of one journal. Each commit appends its changes and, during a compaction, a slice of its snapshot. */
export class JournalLog {
  private lastRow = 0;
  private entries = 0;
  private bytes = 0;
  private compactedBytes = 0;
  private segments: Segment[] = [];
  private growing = emptySegment();
  private compaction: Compaction | undefined;
  private obsoleteSegments: number[] = [];
  /** The rows of format 1 go in the commit that writes their contents anew, so a kill leaves one form or the other. */
  private outdatedUpToRow: number | undefined;

  constructor(
    private journal: Journal,
    private readonly minBytes: number
  ) {}

  /** Fills the journal from the store. */
  async recover(store: LogSource, nowMs: number): Promise<void> {
    const { journal } = this;
    for await (const { row, content } of store.log(journal.stateId)) {
      this.lastRow = row;
      this.count(journal.replay(decode(content)), content.length);
    }
    if (journal.isOutdated) {
      journal.upgrade?.(await chunksOf(store, journal.stateId));
      this.outdatedUpToRow = this.lastRow;
      this.countAfresh();
    }
    journal.recovered(nowMs);
    this.compactedBytes = this.bytes * Math.min(1, journal.size / Math.max(1, this.entries));
  }

  /** After an edit of the definition, the same state lives in another object. */
  follow(journal: Journal): void {
    if (this.compaction && journal !== this.journal) {
      this.compaction.snapshot = journal.snapshot();
    }
    this.journal = journal;
  }

  get isCompacting(): boolean {
    return this.compaction !== undefined || this.obsoleteSegments.length > 0 || this.outdatedUpToRow !== undefined;
  }

  /** Adds what has changed, and the next step of compaction, to a commit. */
  flush(writes: Write[]): void {
    const { journal } = this;
    this.dropExpired(writes);
    // Oldest first, so that no tombstone goes before the entry that it cancels.
    const upToRow = this.obsoleteSegments.splice(0, 2).at(-1);
    if (upToRow !== undefined) {
      writes.push({ type: 'trimLog', owner: journal.stateId, upToRow });
    }
    if (this.outdatedUpToRow !== undefined) {
      const { stateId } = journal;
      writes.push(
        { type: 'trimLog', owner: stateId, upToRow: this.outdatedUpToRow },
        { type: 'dropChunks', owner: stateId }
      );
      this.outdatedUpToRow = undefined;
    }
    let changed = 0;
    for (const row of journal.takeChanges()) {
      this.append(row, writes);
      changed += row.entries;
    }
    for (const { ledger: name, content, ...head } of journal.takeBlocks?.() ?? []) {
      writes.push({ type: 'putBlock', ledger: { owner: journal.stateId, name }, ...head, content: encode(content) });
    }
    if (!this.isCompacting && this.isWasteful()) {
      const oldSegments = [...this.segments.map(({ lastRow }) => lastRow), this.lastRow];
      this.compaction = { snapshot: journal.snapshot(), oldSegments };
      this.countAfresh();
    }
    if (this.compaction) {
      this.compact(this.compaction, 2 * changed, writes);
    }
  }

  private dropExpired(writes: Write[]): void {
    const { stateId, expiry } = this.journal;
    const [oldest] = this.segments;
    if (oldest && !this.isCompacting && expiry?.release(oldest.newestMs)) {
      writes.push({ type: 'trimLog', owner: stateId, upToRow: oldest.lastRow });
      this.segments.shift();
      this.entries -= oldest.entries;
      this.bytes -= oldest.bytes;
    }
  }

  private countAfresh(): void {
    this.segments = [];
    this.growing = emptySegment();
    this.entries = this.bytes = 0;
  }

  private isWasteful(): boolean {
    return (
      this.bytes > this.minBytes &&
      (this.entries > MAX_ENTRY_GROWTH * this.journal.size ||
        this.bytes > MAX_BYTE_GROWTH * Math.max(this.minBytes, this.compactedBytes, this.journal.bytes))
    );
  }

  /** Appends at least one row, and enough entries to outrun the changes. */
  private compact({ snapshot, oldSegments }: Compaction, entries: number, writes: Write[]): void {
    for (let left = Math.max(entries, 1); left > 0;) {
      const next = snapshot.next();
      if (next.done) {
        this.compaction = undefined;
        this.obsoleteSegments = oldSegments;
        this.compactedBytes = this.bytes;
        return;
      }
      this.append(next.value, writes);
      left -= next.value.entries;
    }
  }

  private append(row: Row, writes: Write[]): void {
    const content = encode(row.content);
    writes.push({ type: 'appendLog', owner: this.journal.stateId, row: ++this.lastRow, content });
    this.count(row.entries, content.length);
  }

  private count(entries: number, bytes: number): void {
    this.entries += entries;
    this.bytes += bytes;
    this.growing.entries += entries;
    this.growing.bytes += bytes;
    if (this.growing.bytes >= SEGMENT_BYTES) {
      const newestMs = this.journal.expiry?.newestMs ?? Infinity;
      this.segments.push({ ...this.growing, lastRow: this.lastRow, newestMs });
      this.growing = emptySegment();
    }
  }
}

async function chunksOf(store: LogSource, stateId: string): Promise<Chunks> {
  const chunks = new Map<string, Stored[]>();
  for await (const { entry, content } of store.chunks(stateId)) {
    const earlier = chunks.get(entry) ?? [];
    chunks.set(entry, earlier);
    earlier.push(decode(content));
  }
  return chunks;
}
