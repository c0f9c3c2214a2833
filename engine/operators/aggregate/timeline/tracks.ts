import type { Interval } from '../../../periods/periods';
import { type Entry, type EntryId, EntryJournal } from '../../../state/entry-journal';
import type { SpillSpace } from '../../../state/spill';
import { SpilledMap } from '../../../state/spilled-map';
import { detach } from '../../../values/grouping';
import type { Stored } from '../../../values/stored';

import { Track } from './track';

/** The entry that is no track. A track's id is a text. */
const DOUBT = 0;

/** In a key, it takes the place of the anchor for the list of a group's anchors. */
const LIST = '*';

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
 * and of anchors never end, so where there are many, the idle ones wait in a spill file.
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
    return this.withKey(keyOf(group, period?.anchor));
  }

  of(group: string, period?: Interval): Track {
    let track = this.find(group, period);
    if (!track) {
      track = this.add(keyOf(group, period?.anchor), group);
      this.list(track, true);
    }
    return track;
  }

  /** Those of the group's tracks, but for 0. */
  anchorsOf(group: string): readonly number[] {
    return this.withKey(keyOf(group, LIST))?.anchors ?? [];
  }

  /** One for each of its anchors, in their order. */
  ofGroup(group: string): Track[] {
    return [0, ...this.anchorsOf(group)].flatMap((anchor) => this.withKey(keyOf(group, anchor)) ?? []);
  }

  /** Follows a change to the track. */
  touch({ key }: Track): void {
    this.changed.add(key);
  }

  delete(track: Track): void {
    this.remove(track);
    this.list(track, false);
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

  /** The sessions may have been recovered first, and have begun their tracks and lists. The log has those already. */
  restore(id: EntryId, state: Stored): void {
    if (typeof id === 'number') {
      this.doubtUpToMs = state as number;
      return;
    }
    this.cold?.take(id);
    this.changed.delete(id);
    const track = this.warm.get(id) ?? this.add(id, state === null ? id : Track.groupIn(state));
    track.load(state);
    if (state === null && track.isIdle) {
      this.remove(track);
    }
  }

  override recovered(): void {
    this.warm.forEach((track) => track.isLogged || (track.doubtUpToMs = this.doubtUpToMs));
  }

  /** Puts a track in its group's list of anchors, or takes it out. */
  private list({ group, anchor }: Track, isListed: boolean): void {
    if (anchor === 0 || this.anchorsOf(group).includes(anchor) === isListed) {
      return;
    }
    const key = keyOf(group, LIST);
    const list = this.withKey(key) ?? this.add(key, group);
    const anchors = [...(list.anchors ?? []).filter((each) => each !== anchor), ...(isListed ? [anchor] : [])];
    list.anchors = anchors.sort((one, other) => one - other);
    this.touch(list);
    if (anchors.length === 0) {
      this.remove(list);
    }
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
    const anchor = key === group ? 0 : Number.parseInt(key, 10) || 0;
    const track = new Track(own, key === group ? own : detach(group), anchor, this.doubtUpToMs);
    this.keyLength += key.length;
    this.warm.set(own, track);
    return track;
  }

  private remove(track: Track): void {
    this.keyLength -= this.warm.delete(track.key) ? track.key.length : 0;
    this.cache?.forget(track);
  }

  private entryOf(id: EntryId): Entry {
    return [id, typeof id === 'string' ? (this.warm.get(id)?.save() ?? null) : this.doubtUpToMs];
  }
}

/** A key with a space always begins with its anchor, so that no group's name can pass for another's key. */
function keyOf(group: string, anchor: number | typeof LIST = 0): string {
  return anchor === 0 && !group.includes(' ') ? group : `${anchor} ${group}`;
}
