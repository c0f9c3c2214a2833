import type { Row } from '../../state/journal';
import type { SpillSpace } from '../../state/spill';

import { DIGEST_WORDS } from './chaskey';
import { DigestIndex } from './digest-index';
import { type IdDigests, SEEN_BEFORE, Subject, subjectOf } from './id-digests';
import { RowWriter, type SightingsRow, TimedDigest, eachTimed, prefetchWords } from './log-rows';
import { type Spacing, TimeList, areWithin } from './time-list';

/** Measured, with its times aside. */
const BYTES_PER_TIME_LIST = 200;

/** In the log, beside a subject that is an id or a visit: the times that it had before are forgotten. */
const AFRESH = 2;

const entry = new TimedDigest();
const halves = new Uint16Array(entry.words.buffer, 0, 2 * DIGEST_WORDS);

function nameOfEntry(): string {
  return String.fromCharCode.apply(null, halves as unknown as number[]);
}

/**
 * The ids that have been seen on event time. Nearly every id has one time, which lies beside its digest and so can be
 * spilled. One that has several also has a time list, in memory.
 */
export class TimedIds {
  /** How many times the time lists have in all. */
  timeCount = 0;
  /** By Subject. */
  private readonly indexes = [new DigestIndex(TimedDigest.WORDS), new DigestIndex(TimedDigest.WORDS)] as const;
  /** By digest, in the order in which they were last seen. */
  private readonly timeLists = new Map<string, TimeList>();
  private readonly changes: RowWriter;
  private readonly found = new TimedDigest();
  private timeListBytes = 0;

  constructor(
    private readonly digests: IdDigests,
    public spacing: Spacing
  ) {
    this.changes = new RowWriter(digests, true);
  }

  get ids(): DigestIndex {
    return this.indexes[Subject.id];
  }

  get size(): number {
    return this.ids.size + this.indexes[Subject.visit].size + this.timeCount;
  }

  get timeListCount(): number {
    return this.timeLists.size;
  }

  get bytes(): number {
    return this.ids.bytes + this.indexes[Subject.visit].bytes + this.timeListBytes + this.changes.bytes;
  }

  get oldestMs(): number {
    const [oldest] = this.timeLists.values();
    return Math.min(this.ids.oldestMs, this.indexes[Subject.visit].oldestMs, oldest?.seenMs ?? Infinity);
  }

  spillTo(spillSpace: SpillSpace): void {
    this.indexes.forEach((index) => index.spillTo(spillSpace));
  }

  /** Notes that it is seen now, with this time. Returns whether that makes it a copy. */
  see(digests: Int32Array, at: number, ms: number, nanos: number, nowMs: number): boolean {
    const { found, changes, spacing } = this;
    entry.set(digests, at, ms, nanos);
    const seenMs = this.indexOfEntry().see(entry.words, 0, nowMs, found.words);
    if (seenMs === -Infinity) {
      changes.add(entry.words, 0, nowMs, true);
      return false;
    }
    if (nowMs - seenMs >= spacing.lifeMs) {
      this.remove(nameOfEntry());
      entry.words[3] = (entry.words[3] as number) | AFRESH;
      changes.add(entry.words, 0, nowMs, false);
      return false;
    }
    if (seenMs < nowMs || found.ms !== ms || found.nanos !== nanos) {
      changes.add(entry.words, 0, nowMs, false);
    }
    return this.seeAgain(seenMs, nowMs, changes);
  }

  /** When it was last seen, if it has a time near this one or none is given. Otherwise -Infinity. */
  seenAtMs(digests: Int32Array, at: number, time?: readonly [ms: number, nanos: number]): number {
    const { found, spacing } = this;
    entry.set(digests, at, 0, 0);
    const seenMs = this.indexOfEntry().see(entry.words, 0, -Infinity, found.words);
    if (!time || seenMs === -Infinity) {
      return seenMs;
    }
    const timeList = this.timeLists.get(nameOfEntry());
    const isNear =
      timeList?.seenMs === seenMs
        ? timeList.hasNear(...time, spacing.withinMs)
        : areWithin(found.ms, found.nanos, ...time, spacing.withinMs);
    return isNear ? seenMs : -Infinity;
  }

  forgetUpTo(limitMs: number, budget: number): void {
    this.forget(limitMs, budget);
    this.changes.forgetUpTo(limitMs);
  }

  /** A time list's early times outlast the rows that logged them. */
  saveTimeListsAgain(): void {
    this.timeLists.forEach((timeList, name) => write(name, timeList, this.changes));
  }

  takeChanges(): Row[] {
    return this.changes.takeAll();
  }

  *snapshot(): Generator<Row> {
    const writer = new RowWriter(this.digests, true);
    // One that begins later logs all its times itself.
    for (const name of [...this.timeLists.keys()]) {
      const timeList = this.timeLists.get(name);
      if (timeList) {
        write(name, timeList, writer);
      }
      yield* writer.takeIfHalfFull();
    }
    for (const index of this.indexes) {
      yield* writer.snapshotOf(index);
    }
  }

  replay(row: SightingsRow): void {
    const [, forgottenUpToMs] = row;
    if (forgottenUpToMs !== null) {
      this.forget(forgottenUpToMs, Infinity);
    }
    eachTimed(row, (digests, at, ms, nanos, atMs) => {
      const flags = (digests[at + 3] as number) & (SEEN_BEFORE | AFRESH);
      prefetchWords(this.ids, digests, at, flags === 0);
      digests[at + 3] = (digests[at + 3] as number) ^ flags;
      entry.set(digests, at, ms, nanos);
      if (flags === 0) {
        return this.indexOfEntry().addNew(entry.words, 0, atMs);
      }
      const seenMs = this.indexOfEntry().see(entry.words, 0, atMs, this.found.words);
      if (flags & AFRESH) {
        this.remove(nameOfEntry());
      } else if (seenMs > -Infinity) {
        this.seeAgain(seenMs, atMs);
      }
    });
  }

  close(): void {
    this.indexes.forEach((index) => index.close());
  }

  private indexOfEntry(): DigestIndex {
    return this.indexes[subjectOf(entry.words, 0) as 0 | 1];
  }

  /** For `entry`, whose digest the index had with the time in `found`. */
  private seeAgain(seenMs: number, nowMs: number, changes?: RowWriter): boolean {
    const { found, timeLists } = this;
    const isSame = found.ms === entry.ms && found.nanos === entry.nanos;
    if (isSame && timeLists.size === 0) {
      return true;
    }
    const name = nameOfEntry();
    let timeList = timeLists.get(name);
    // It is left from before the id was last forgotten.
    if (timeList && timeList.seenMs !== seenMs) {
      this.remove(name);
      timeList = undefined;
    }
    if (!timeList && isSame) {
      return true;
    }
    if (!timeList) {
      timeLists.set(name, (timeList = new TimeList(found.ms, found.nanos, seenMs)));
      this.count(timeList, 1);
      changes?.add(found.words, 0, Math.max(seenMs, nowMs), false);
    } else if (seenMs < nowMs) {
      timeLists.delete(name);
      timeLists.set(name, timeList);
    } else if (isSame) {
      return true;
    }
    this.count(timeList, -1);
    const isCopy = timeList.add(entry.ms, entry.nanos, nowMs, this.spacing);
    this.count(timeList, 1);
    return isCopy;
  }

  private forget(limitMs: number, budget: number): void {
    this.indexes.forEach((index) => index.forgetUpTo(limitMs));
    let left = budget;
    for (const [name, timeList] of this.timeLists) {
      if (timeList.seenMs > limitMs || left-- <= 0) {
        break;
      }
      this.remove(name);
    }
  }

  private remove(name: string): void {
    const timeList = this.timeLists.get(name);
    if (timeList) {
      this.timeLists.delete(name);
      this.count(timeList, -1);
    }
  }

  private count({ length, bytes }: TimeList, sign: 1 | -1): void {
    this.timeCount += sign * length;
    this.timeListBytes += sign * (BYTES_PER_TIME_LIST + bytes);
  }
}

function write(name: string, timeList: TimeList, writer: RowWriter): void {
  halves.forEach((_, at) => (halves[at] = name.charCodeAt(at)));
  timeList.forEach((ms, nanos) => {
    entry.set(entry.words, 0, ms, nanos);
    writer.add(entry.words, 0, timeList.seenMs, false);
  });
}
