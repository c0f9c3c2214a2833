import type { Interval } from '../../../periods/periods';
import { type Entry, type EntryId, EntryJournal } from '../../../state/entry-journal';
import { detach } from '../../../values/grouping';
import type { Stored } from '../../../values/stored';

import { Track } from './track';

/** The entry that is no track. A track's id is a text. */
const DOUBT = 0;

const TRACK_BYTES = 450;

type SavedTrack = readonly [
  group: string,
  doubtUpToMs: number,
  oldestMs: number,
  lastEvent: bigint | null,
  carry: readonly Stored[] | null,
  ...newest: [start?: bigint, end?: bigint, anchor?: number],
];

/** What is kept beside the tracks, and can be read again from an archive. */
export interface Cache {
  readonly bytes: number;
  clear(): void;
}

/** The track of each group that is owed a result, has an open session, or has a counter to go on from. */
export class Tracks extends EntryJournal {
  cache: Cache | undefined;
  private readonly byKey = new Map<string, Track>();
  private readonly changed = new Set<EntryId>();
  /** Periods that start up to here may have results of a group with no track. */
  private doubtUpToMs = -Infinity;
  private keyLength = 0;

  constructor(readonly stateId: string) {
    super();
  }

  get size(): number {
    return 1 + this.byKey.size;
  }

  override get bytes(): number {
    return TRACK_BYTES * this.byKey.size + 2 * this.keyLength + (this.cache?.bytes ?? 0);
  }

  all(): Iterable<Track> {
    return this.byKey.values();
  }

  /** A group whose events have different anchors has a track for each. */
  find(group: string, period?: Interval): Track | undefined {
    return this.byKey.get(keyOf(group, period));
  }

  of(group: string, period?: Interval): Track {
    return this.find(group, period) ?? this.add(keyOf(group, period), group);
  }

  /** Follows a change to the track. */
  touch({ key }: Track): void {
    this.changed.add(key);
  }

  delete(track: Track): void {
    const { key, newest, carry } = track;
    this.keyLength -= key.length;
    this.byKey.delete(key);
    if (newest || carry) {
      this.changed.add(key);
    }
  }

  /** For the tracks that begin from now on. */
  doubtUpTo(startMs: number): void {
    if (startMs > this.doubtUpToMs) {
      this.doubtUpToMs = startMs;
      this.changed.add(DOUBT);
    }
  }

  shrink(): void {
    this.cache?.clear();
  }

  skipChanges(): void {
    this.changed.clear();
  }

  takeEntries(): Entry[] {
    const entries = Array.from(this.changed, (id) => this.entryOf(id));
    this.changed.clear();
    return entries;
  }

  *entries(): Iterator<Entry> {
    yield this.entryOf(DOUBT);
    for (const key of this.byKey.keys()) {
      yield this.entryOf(key);
    }
  }

  /** The sessions may have been recovered first, and have begun their tracks. */
  restore(id: EntryId, state: Stored): void {
    if (typeof id === 'number') {
      this.doubtUpToMs = state as number;
      return this.byKey.forEach((track) => track.newest ?? (track.doubtUpToMs = this.doubtUpToMs));
    }
    const [group, doubtUpToMs, oldestMs, lastEvent, carry, start, end, anchor] = state as SavedTrack;
    const track = this.byKey.get(id) ?? this.add(id, group);
    track.doubtUpToMs = doubtUpToMs;
    track.oldestMs = oldestMs;
    track.lastEvent = lastEvent === null ? undefined : BigInt(lastEvent);
    track.carry = carry;
    if (start !== undefined && end !== undefined) {
      track.newest = { start: BigInt(start), end: BigInt(end), ...(anchor !== undefined && { anchor }) };
    }
  }

  private add(key: string, group: string): Track {
    const own = detach(key);
    const track = new Track(own, key === group ? own : detach(group), this.doubtUpToMs);
    this.keyLength += key.length;
    this.byKey.set(own, track);
    return track;
  }

  private entryOf(id: EntryId): Entry {
    const track = typeof id === 'string' ? this.byKey.get(id) : undefined;
    if (!track?.newest && !track?.carry) {
      return [id, id === DOUBT ? this.doubtUpToMs : null];
    }
    const { group, doubtUpToMs, oldestMs, lastEvent = null, carry, newest } = track;
    const saved: Stored[] = [group, doubtUpToMs, oldestMs, lastEvent, carry];
    if (newest) {
      saved.push(newest.start, newest.end, ...(newest.anchor === undefined ? [] : [newest.anchor]));
    }
    return [id, saved];
  }
}

function keyOf(group: string, period: Interval | undefined): string {
  return period?.anchor === undefined ? group : `${period.anchor} ${group}`;
}
