import type { Interval } from '../../../periods/periods';
import { type Entry, type EntryId, EntryJournal } from '../../../state/entry-journal';
import type { SpillSpace } from '../../../state/spill';
import { SpilledMap } from '../../../state/spilled-map';
import { detach } from '../../../values/grouping';
import type { Stored } from '../../../values/stored';

import { Track } from './track';

/** The entry that is no track. A track's id is a text. */
const DOUBT = 0;

const TRACK_BYTES = 450;

/** Tracks stay in memory up to so many times what a journal gathers before it spills. */
const ROOM_FACTOR = 8;

/** What is kept beside the tracks, and can be read again from an archive. */
export interface Cache {
  readonly bytes: number;
  forget(track: Track): void;
  clear(): void;
}

/**
 * The track of each group that is owed a result, has an open session, or has a counter to go on from. Those of counters
 * never end, so where there are many, the idle ones wait in a spill file.
 */
export class Tracks extends EntryJournal {
  cache: Cache | undefined;
  private readonly warm = new Map<string, Track>();
  private cold: SpilledMap | undefined;
  private maxWarm = Infinity;
  private readonly changed = new Set<EntryId>();
  /** Periods that start up to here may have results of a group with no track. */
  private doubtUpToMs = -Infinity;
  private keyLength = 0;

  constructor(readonly stateId: string) {
    super();
  }

  get size(): number {
    return 1 + this.warm.size + (this.cold?.size ?? 0);
  }

  override get bytes(): number {
    return TRACK_BYTES * this.warm.size + 2 * this.keyLength + (this.cache?.bytes ?? 0) + (this.cold?.bytes ?? 0);
  }

  spillTo(space: SpillSpace): void {
    this.cold ??= new SpilledMap(space);
    this.maxWarm = (ROOM_FACTOR * space.spillAboveBytes) / TRACK_BYTES;
  }

  /** Those that are not idle are among them. */
  inMemory(): Iterable<Track> {
    return this.warm.values();
  }

  /** They are all in memory until the next commit. */
  all(): Iterable<Track> {
    for (const [key] of this.cold?.rewrite() ?? []) {
      this.withKey(key);
    }
    return this.inMemory();
  }

  /** A group whose events have different anchors has a track for each. */
  find(group: string, period?: Interval): Track | undefined {
    return this.withKey(keyOf(group, period));
  }

  of(group: string, period?: Interval): Track {
    return this.find(group, period) ?? this.add(keyOf(group, period), group);
  }

  /** Follows a change to the track. */
  touch({ key }: Track): void {
    this.changed.add(key);
  }

  delete(track: Track): void {
    this.remove(track);
    if (track.isLogged) {
      this.touch(track);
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

  /** A track is spilled only as it is logged, so a snapshot that is under way cannot miss it. */
  takeEntries(): Entry[] {
    const entries = Array.from(this.changed, (id) => this.entryOf(id));
    this.changed.clear();
    this.spill(entries);
    return entries;
  }

  *entries(): Iterator<Entry> {
    yield this.entryOf(DOUBT);
    for (const key of this.warm.keys()) {
      yield this.entryOf(key);
    }
    yield* this.cold?.rewrite() ?? [];
  }

  /** Row by row, since they may not all fit in memory. */
  override replay(content: Stored): number {
    const entries = content as readonly Entry[];
    entries.forEach(([id, state]) => this.restore(id, state));
    this.spill(entries);
    return entries.length;
  }

  /** The sessions may have been recovered first, and have begun their tracks. */
  restore(id: EntryId, state: Stored): void {
    if (typeof id === 'number') {
      this.doubtUpToMs = state as number;
      return;
    }
    this.cold?.take(id);
    const track = this.warm.get(id) ?? this.add(id, state === null ? id : Track.groupIn(state));
    track.load(state);
    if (state === null && track.isIdle) {
      this.remove(track);
    }
  }

  override recovered(): void {
    this.warm.forEach((track) => track.isLogged || (track.doubtUpToMs = this.doubtUpToMs));
  }

  private withKey(key: string): Track | undefined {
    const track = this.warm.get(key);
    const saved = track ? undefined : this.cold?.take(key);
    if (saved === undefined) {
      return track;
    }
    const warmed = this.add(key, Track.groupIn(saved));
    warmed.load(saved);
    this.touch(warmed);
    return warmed;
  }

  private spill(entries: readonly Entry[]): void {
    const { warm, cold } = this;
    if (warm.size <= this.maxWarm) {
      return;
    }
    const idle = entries.filter(
      (entry): entry is [string, Stored] => entry[1] !== null && warm.get(entry[0] as string)?.isIdle === true
    );
    const once = [...new Map(idle)];
    if (once.length > 0 && cold?.add(once)) {
      once.forEach(([key]) => this.remove(warm.get(key) as Track));
    }
  }

  private add(key: string, group: string): Track {
    const own = detach(key);
    const track = new Track(own, key === group ? own : detach(group), this.doubtUpToMs);
    this.keyLength += key.length;
    this.warm.set(own, track);
    return track;
  }

  private remove(track: Track): void {
    this.keyLength -= track.key.length;
    this.warm.delete(track.key);
    this.cache?.forget(track);
  }

  private entryOf(id: EntryId): Entry {
    return [id, typeof id === 'string' ? (this.warm.get(id)?.save() ?? null) : this.doubtUpToMs];
  }
}

function keyOf(group: string, period: Interval | undefined): string {
  return period?.anchor === undefined ? group : `${period.anchor} ${group}`;
}
