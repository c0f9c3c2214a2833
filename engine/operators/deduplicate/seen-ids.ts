import { nanosPastMs } from '../../batch/times';
import type { Journal, Row, RowExpiry } from '../../state/journal';
import type { SpillSpace } from '../../state/spill';
import { msToNanos, nanosToMs } from '../../time/instant';
import type { Stored } from '../../values/stored';

import { DIGEST_WORDS } from './chaskey';
import { DigestIndex } from './digest-index';
import { IdDigests, SEEN_BEFORE, SHORTENED_LENGTH, Subject, shortened, subjectOf } from './id-digests';
import { IdHolds } from './id-holds';
import { idIn, timeIn } from './id-key';
import {
  RowWriter,
  type SightingsRow,
  eachSighting,
  entriesIn,
  isSightingsRow,
  prefetchWords,
  wordsOf,
} from './log-rows';
import { TimedIds } from './timed-ids';
import type { Spacing } from './time-list';

/** A Map takes 2^24 entries. Input is refused early enough for the largest request to fit. */
export const MAX_HELD_IDS = 14_000_000;

export interface CopyRule extends Spacing {
  readonly onEventTime: boolean;
}

/** Format 1 kept the ids that were seen at one moment as one numbered entry. */
type OldRun = readonly [atMs: number, ids: readonly string[]];

/** Holds and time lists are logged again when old rows go. With more entries than this, compaction is cheaper. */
const MAX_TO_REPEAT = 10_000;

/** What one `deduplicate` remembers: when it last saw each id, and the holds of those whose events were rejected. */
export class SeenIds implements Journal, RowExpiry {
  readonly expiry: RowExpiry = this;
  newestMs = -Infinity;
  readonly digests: IdDigests;
  readonly holds: IdHolds;
  private readonly timed: TimedIds;
  /** What was seen with no event time, by Subject. */
  private readonly indexes = [new DigestIndex(), new DigestIndex(), new DigestIndex()] as const;
  private readonly changes: RowWriter;
  private oldRuns: Map<number, OldRun> | undefined;

  constructor(
    readonly stateId: string,
    private readonly by: readonly string[],
    private rule: CopyRule
  ) {
    this.digests = new IdDigests(by);
    this.holds = new IdHolds(stateId, (id) => this.digests.of(Subject.id, id));
    this.changes = new RowWriter(this.digests);
    this.timed = new TimedIds(this.digests, rule);
    this.follow(rule);
  }

  /** An edit may change the rule, and keep the ids. */
  follow(rule: CopyRule): void {
    this.rule = this.timed.spacing = rule;
    this.holds.within = rule.onEventTime ? msToNanos(rule.withinMs) : undefined;
  }

  get size(): number {
    return this.indexes.reduce((sum, { size }) => sum + size, this.holds.journal.size + this.timed.size);
  }

  get bytes(): number {
    return this.indexes.reduce(
      (sum, { bytes }) => sum + bytes,
      this.holds.bytes + this.changes.bytes + this.timed.bytes
    );
  }

  get idCount(): number {
    return this.indexes[Subject.id].size + this.indexes[Subject.shortenedId].size + this.timed.ids.size;
  }

  get isFull(): boolean {
    return Math.max(this.holds.journal.size, this.timed.timeListCount) >= MAX_HELD_IDS;
  }

  get oldestMs(): number {
    return this.indexes.reduce((earliestMs, { oldestMs }) => Math.min(earliestMs, oldestMs), this.timed.oldestMs);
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
    this.timed.spillTo(spillSpace);
  }

  digestOf(id: string, into = new Int32Array(DIGEST_WORDS), at = 0): Int32Array {
    const isShortened =
      this.hasShortenedIds &&
      id.length >= SHORTENED_LENGTH &&
      this.indexes[Subject.shortenedId].seenAtMs(this.digests.of(Subject.shortenedId, shortened(id), into, at), at) >
        -Infinity;
    return isShortened ? into : this.digests.of(Subject.id, id, into, at);
  }

  prefetch(digests: Int32Array, from: number, to: number): void {
    (this.rule.onEventTime ? this.timed.ids : this.indexes[Subject.id]).prefetch(digests, from, to, false);
  }

  /** When the event of a key, or a copy, was last seen: anywhere, or on its way to one site. */
  seenAtMs(key: string, site?: string): number {
    const [id, time] = [idIn(key), this.timeOf(key)];
    const untimed = site === undefined ? this.digestOf(id) : this.digestFor(id, site);
    return Math.max(
      this.indexes[subjectOf(untimed, 0)].seenAtMs(untimed, 0),
      this.timed.seenAtMs(this.digestFor(id, site), 0, time)
    );
  }

  /** Notes that the event of a key is seen now: anywhere, or on its way to one site. Returns whether it is a copy. */
  seeKey(key: string, nowMs: number, site?: string): boolean {
    const [id, time] = [idIn(key), this.timeOf(key)];
    const [whole, untimed] = [
      this.digestFor(id, site),
      site === undefined ? this.digestOf(id) : this.digestFor(id, site),
    ];
    return time ? this.seeTimed(whole, 0, ...time, nowMs, untimed) : this.seeUntimed(untimed, 0, nowMs, whole);
  }

  /** The same for a row, whose digest must not be that of a shortened id. */
  seeRow(digests: Int32Array, at: number, ms: number, nanos: number, nowMs: number): boolean {
    return this.rule.onEventTime
      ? this.seeTimed(digests, at, ms, nanos, nowMs, digests)
      : this.seeUntimed(digests, at, nowMs, digests);
  }

  /** Notes that it is seen now, with no event time. Returns when it was last seen so before. */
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
    return countIn(Subject.id) + countIn(Subject.shortenedId) + this.timed.ids.countBetween(afterMs, upToMs);
  }

  forgetUpTo(limitMs: number, budget: number): void {
    const upToMs = this.holds.lapseUpTo(limitMs, budget, (key) => this.seenAtMs(key));
    if (this.indexes.some(({ size }) => size > 0)) {
      this.indexes.forEach((index) => index.forgetUpTo(upToMs));
      this.changes.forgetUpTo(upToMs);
    }
    if (this.timed.size > 0) {
      this.timed.forgetUpTo(upToMs, budget);
    }
  }

  release(stampMs: number): boolean {
    if (this.oldestMs <= stampMs || this.holds.journal.size + this.timed.timeCount > MAX_TO_REPEAT) {
      return false;
    }
    this.holds.saveAgain();
    this.timed.saveTimeListsAgain();
    return true;
  }

  takeChanges(): Row[] {
    return [...this.changes.takeAll(), ...this.timed.takeChanges(), ...this.holds.journal.takeChanges()];
  }

  *snapshot(): Iterator<Row> {
    const writer = new RowWriter(this.digests);
    for (const index of this.indexes) {
      yield* writer.snapshotOf(index);
    }
    yield* this.timed.snapshot();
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
    this.holds.recovered(nowMs, (key) => this.seenAtMs(key));
  }

  close(): void {
    this.indexes.forEach((index) => index.close());
    this.timed.close();
  }

  /** An id that was stored with no event time is a copy as it was then: for `within` of real time. */
  private seeTimed(
    digests: Int32Array,
    at: number,
    ms: number,
    nanos: number,
    nowMs: number,
    untimed: Int32Array
  ): boolean {
    const index = this.indexes[subjectOf(untimed, at)];
    this.newestMs = Math.max(this.newestMs, nowMs);
    return (
      this.timed.see(digests, at, ms, nanos, nowMs) ||
      (index.size > 0 && nowMs - index.seenAtMs(untimed, at) < this.rule.withinMs)
    );
  }

  private seeUntimed(digests: Int32Array, at: number, nowMs: number, whole: Int32Array): boolean {
    const { lifeMs } = this.rule;
    return (
      nowMs - this.see(digests, at, nowMs) < lifeMs ||
      (this.timed.size > 0 && nowMs - this.timed.seenAtMs(whole, at) < lifeMs)
    );
  }

  private digestFor(id: string, site: string | undefined): Int32Array {
    return site === undefined
      ? this.digests.of(Subject.id, id)
      : this.digests.of(Subject.visit, JSON.stringify([id, site]));
  }

  private timeOf(key: string): [ms: number, nanos: number] | undefined {
    const time = this.rule.onEventTime ? timeIn(key) : undefined;
    return time === undefined ? time : [nanosToMs(time), nanosPastMs(time)];
  }

  private replaySightings(row: SightingsRow): void {
    const { indexes } = this;
    const [key, forgottenUpToMs, runTimesMs, , , times] = row;
    this.digests.key = wordsOf(key);
    this.newestMs = runTimesMs.reduce((newestMs, atMs) => Math.max(newestMs, atMs), this.newestMs);
    if (times) {
      return this.timed.replay(row);
    }
    if (forgottenUpToMs !== null) {
      indexes.forEach((index) => index.forgetUpTo(forgottenUpToMs));
    }
    eachSighting(row, (digests, at, atMs) => {
      const lastWord = digests[at + 3] as number;
      const isNew = (lastWord & SEEN_BEFORE) === 0;
      prefetchWords(indexes[Subject.id], digests, at, isNew);
      digests[at + 3] = lastWord & ~SEEN_BEFORE;
      if (isNew) {
        indexes[subjectOf(digests, at)].addNew(digests, at, atMs);
      } else {
        indexes[subjectOf(digests, at)].see(digests, at, atMs);
      }
    });
  }
}
