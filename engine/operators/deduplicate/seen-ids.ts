import type { Journal, Row, RowExpiry } from '../../state/journal';
import type { SpillSpace } from '../../state/spill';
import type { Stored } from '../../values/stored';

import { DIGEST_WORDS } from './chaskey';
import { DigestIndex } from './digest-index';
import { IdDigests, SEEN_BEFORE, SHORTENED_LENGTH, Subject, shortened, subjectOf } from './id-digests';
import { IdHolds } from './id-holds';
import { RowWriter, type SightingsRow, entriesIn, isSightingsRow, wordsOf } from './log-rows';

/** A Map takes 2^24 entries. Input is refused early enough for the largest request to fit. */
export const MAX_HELD_IDS = 14_000_000;

/** The words of as many digests as are worth prefetching at once. */
export const PREFETCH_WORDS = 64 * DIGEST_WORDS;

/** Format 1 kept the ids that were seen at one moment as one numbered entry. */
type OldRun = readonly [atMs: number, ids: readonly string[]];

/** Holds do not expire, so they are logged again when old rows go. With more than this, compaction is cheaper. */
const MAX_HOLDS_TO_REPEAT = 10_000;

/** What one `deduplicate` remembers: when it last saw each id, and the holds of those whose events were rejected. */
export class SeenIds implements Journal, RowExpiry {
  readonly expiry: RowExpiry = this;
  newestMs = -Infinity;
  readonly digests: IdDigests;
  readonly holds: IdHolds;
  /** By Subject. */
  private readonly indexes = [new DigestIndex(), new DigestIndex(), new DigestIndex()] as const;
  private readonly changes: RowWriter;
  private oldRuns: Map<number, OldRun> | undefined;

  constructor(
    readonly stateId: string,
    private readonly by: readonly string[]
  ) {
    this.digests = new IdDigests(by);
    this.holds = new IdHolds(stateId, (id) => this.digests.of(Subject.id, id));
    this.changes = new RowWriter(this.digests);
  }

  get size(): number {
    return this.indexes.reduce((sum, { size }) => sum + size, this.holds.journal.size);
  }

  get bytes(): number {
    return this.indexes.reduce((sum, { bytes }) => sum + bytes, this.holds.bytes + this.changes.bytes);
  }

  get idCount(): number {
    return this.indexes[Subject.id].size + this.indexes[Subject.shortenedId].size;
  }

  get isFull(): boolean {
    return this.holds.journal.size >= MAX_HELD_IDS;
  }

  get oldestMs(): number {
    return this.indexes.reduce((earliestMs, { oldestMs }) => Math.min(earliestMs, oldestMs), Infinity);
  }

  get isOutdated(): boolean {
    return this.oldRuns !== undefined;
  }

  /** If so, only `digestOf` knows which digest an id has. */
  get hasShortenedIds(): boolean {
    return this.indexes[Subject.shortenedId].size > 0;
  }

  spillTo(spillSpace: SpillSpace): void {
    this.indexes.forEach((index) => index.spillTo(spillSpace));
  }

  digestOf(id: string, into = new Int32Array(DIGEST_WORDS), at = 0): Int32Array {
    const isShortened =
      this.hasShortenedIds &&
      id.length >= SHORTENED_LENGTH &&
      this.seenAtMs(this.digests.of(Subject.shortenedId, shortened(id), into, at), at) > -Infinity;
    return isShortened ? into : this.digests.of(Subject.id, id, into, at);
  }

  digestOfVisit(id: string, site: string): Int32Array {
    return this.digests.of(Subject.visit, JSON.stringify([id, site]));
  }

  prefetch(digests: Int32Array, from: number, to: number): void {
    this.indexes[Subject.id].prefetch(digests, from, to, false);
  }

  seenAtMs(digests: Int32Array, at = 0): number {
    return this.indexes[subjectOf(digests, at)].seenAtMs(digests, at);
  }

  /** Notes that it is seen now. Returns when it was last seen before. */
  see(digests: Int32Array, at: number, nowMs: number): number {
    const seenMs = this.indexes[subjectOf(digests, at)].see(digests, at, nowMs);
    if (seenMs < nowMs) {
      this.changes.add(digests, at, nowMs, seenMs === -Infinity);
      this.newestMs = Math.max(this.newestMs, nowMs);
    }
    return seenMs;
  }

  /** The ids last seen after one time, and up to another. */
  countBetween(afterMs: number, upToMs: number): number {
    const countIn = (subject: Subject): number => this.indexes[subject].countBetween(afterMs, upToMs);
    return countIn(Subject.id) + countIn(Subject.shortenedId);
  }

  forgetUpTo(limitMs: number, budget: number): void {
    const upToMs = this.holds.lapseUpTo(limitMs, budget);
    this.indexes.forEach((index) => index.forgetUpTo(upToMs));
    this.changes.forgetUpTo(upToMs);
  }

  release(stampMs: number): boolean {
    if (this.oldestMs <= stampMs || this.holds.journal.size > MAX_HOLDS_TO_REPEAT) {
      return false;
    }
    this.holds.saveAgain();
    return true;
  }

  takeChanges(): Row[] {
    return [...this.changes.takeAll(), ...this.holds.journal.takeChanges()];
  }

  *snapshot(): Iterator<Row> {
    const writer = new RowWriter(this.digests);
    for (const index of this.indexes) {
      const pages = index.visitAll((digests, at, atMs) => writer.add(digests, at, atMs, false));
      while (!pages.next().done) {
        // As one row, since what waited for a later commit might have been forgotten by then.
        if (writer.isHalfFull) {
          yield* writer.takeAll();
        }
      }
    }
    yield* writer.takeAll();
    const holds = this.holds.journal.snapshot();
    for (let next = holds.next(); !next.done; next = holds.next()) {
      yield next.value;
    }
  }

  replay(content: Stored): number {
    if (isSightingsRow(content)) {
      this.replaySightings(content);
      return entriesIn(content);
    }
    const entries = content as ReadonlyArray<[number, OldRun | null]>;
    if (typeof entries[0]?.[0] !== 'number') {
      return this.holds.journal.replay(content);
    }
    const oldRuns = (this.oldRuns ??= new Map());
    entries.forEach(([number, run]) => (run ? oldRuns.set(number, run) : oldRuns.delete(number)));
    return entries.length;
  }

  upgrade(): void {
    const digest = new Int32Array(DIGEST_WORDS);
    for (const [atMs, ids] of this.oldRuns?.values() ?? []) {
      for (const id of ids) {
        // A whole event is still known by its shortened text.
        const subject = id.length >= SHORTENED_LENGTH && this.by.length > 0 ? Subject.shortenedId : Subject.id;
        this.see(this.digests.of(subject, id, digest), 0, atMs);
      }
    }
    this.oldRuns = undefined;
  }

  recovered(nowMs: number): void {
    this.holds.recovered(nowMs, (id) => this.seenAtMs(this.digestOf(id)));
  }

  close(): void {
    this.indexes.forEach((index) => index.close());
  }

  private replaySightings([key, forgottenUpToMs, runTimesMs, runLengths, bytes]: SightingsRow): void {
    const { indexes } = this;
    this.digests.key = wordsOf(key);
    if (forgottenUpToMs !== null) {
      indexes.forEach((index) => index.forgetUpTo(forgottenUpToMs));
    }
    const digests = wordsOf(bytes);
    for (let run = 0, at = 0; run < runTimesMs.length; run++) {
      const atMs = runTimesMs[run] as number;
      this.newestMs = Math.max(this.newestMs, atMs);
      for (const end = at + DIGEST_WORDS * (runLengths[run] as number); at < end; at += DIGEST_WORDS) {
        const lastWord = digests[at + 3] as number;
        const isNew = (lastWord & SEEN_BEFORE) === 0;
        if (at % PREFETCH_WORDS === 0) {
          indexes[Subject.id].prefetch(digests, at, Math.min(at + PREFETCH_WORDS, digests.length), isNew);
        }
        digests[at + 3] = lastWord & ~SEEN_BEFORE;
        if (isNew) {
          indexes[subjectOf(digests, at)].addNew(digests, at, atMs);
        } else {
          indexes[subjectOf(digests, at)].see(digests, at, atMs);
        }
      }
    }
  }
}
