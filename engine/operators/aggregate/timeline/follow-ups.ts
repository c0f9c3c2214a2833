import type { AccumulatorTable } from '../../../accumulators/table';
import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import type { Aggregator } from '../../../sessions/aggregator';
import type { Session } from '../../../sessions/table/session';
import { nanosToMs } from '../../../time/instant';
import type { Slider } from '../sliding/slider';

import { type Reach, fills } from './reach';
import type { Track } from './track';
import type { Tracks } from './tracks';

type AggregateSession = Session<AccumulatorTable>;

/** An empty session waits as the one before it did. */
type Patience = Pick<Session, 'lagMs' | 'updatedAtMs' | 'backfill'>;

/** Keeps an empty session open for each group that is owed a result, and has each group's sessions leave in order. */
export class FollowUps {
  /** Offline, once the input has ended: the time of its newest event. */
  private horizonMs: number | undefined;

  constructor(
    private readonly host: Aggregator<AccumulatorTable>,
    readonly reach: Reach,
    readonly tracks: Tracks,
    private readonly slider: Slider | undefined
  ) {}

  /** Follows the opening or the return of a session. */
  noteOpen(session: Session): void {
    const period = this.host.boundsOf(session);
    this.tracks.of(session.key, period).noteOpen(nanosToMs(period.start), session.id);
  }

  /** Comes before a release. Offline, the first is at the end of the input. */
  findHorizon(): void {
    const { table, setup } = this.host;
    if (setup.isOffline && this.horizonMs === undefined) {
      let newestMs = -Infinity;
      table.allSlots().forEach((slot) => (newestMs = Math.max(newestMs, table.at(slot).lastMs)));
      this.horizonMs = newestMs;
    }
  }

  /** All the tracks of its group, if that has several anchors. */
  tracksWith({ group }: Track): Track[] | undefined {
    const all = this.host.settings.rules.anchors && this.tracks.ofGroup(group);
    return all && all.length > 1 ? all : undefined;
  }

  /** Follows a restart or an edit. */
  noteAllOpen(): void {
    const { table } = this.host;
    for (const track of this.tracks.inMemory()) {
      track.forgetOpen();
    }
    table.allSlots().forEach((slot) => this.noteOpen(table.at(slot)));
  }

  /** Follows the release of a period, with the time of its last event if it has any. */
  advance(track: Track, period: Interval, lastEvent: bigint | undefined): void {
    if (!track.newest || period.start > track.newest.start) {
      track.newest = period;
    }
    if (lastEvent !== undefined && (track.lastEvent === undefined || lastEvent > track.lastEvent)) {
      track.lastEvent = lastEvent;
    }
    track.oldestMs = Math.min(track.oldestMs, nanosToMs(period.start));
    this.tracks.touch(track);
  }

  /** Whether a period that is yet to be released gives a result even with no event. */
  isOwed(track: Track, period: Interval): boolean {
    if (!track.newest || period.start < track.newest.end) {
      return false;
    }
    const start = this.startOf(period);
    const isPastInput = nanosToMs(start) > (this.horizonMs ?? Infinity);
    return !isPastInput && (fills(this.reach, start, track.lastEvent) || this.showsEvents(track, period));
  }

  /** The group's next period, if it is owed. */
  owedTo(track: Track): Interval | undefined {
    const isBounded = this.reach.fillNs !== undefined || this.slider !== undefined;
    const next = isBounded && track.newest && this.host.settings.rules.after(track.newest);
    return next && this.isOwed(track, next) ? next : undefined;
  }

  /** Follows the closing of a session: opens the next, or lets the track go. */
  goOn(track: Track, { lagMs, updatedAtMs, backfill }: Patience, nowMs: number): void {
    const { host, tracks } = this;
    const { table } = host;
    const next = this.owedTo(track);
    if (!next) {
      return this.mayEnd(track);
    }
    if (!table.sessionIn(track.group, next)) {
      const session = table.at(table.openEmpty(track.group, next, nowMs, { lagMs, updatedAtMs }));
      table.setBackfill(session.slot, backfill);
      host.setup.tally.sessionsOpened += 1;
      host.schedule(session);
      tracks.of(track.group, next).noteOpen(nanosToMs(next.start), session.id);
    }
  }

  /** Follows an edit. */
  endIdle(): void {
    for (const track of this.tracks.inMemory()) {
      this.mayEnd(track);
    }
  }

  /** Lets go of a track that nothing needs any more. */
  mayEnd(track: Track): void {
    // An event under another anchor may come at any time, and must find the periods that it lies in.
    const isKept = this.reach.hasCounters || this.host.settings.rules.anchors !== undefined;
    const isNeeded = track.earliestOpen(this.find) ?? (track.isTouched || (isKept && track.isLogged));
    if (!isNeeded && !this.owedTo(track)) {
      this.tracks.doubtUpTo(track.newest ? nanosToMs(track.newest.start) : -Infinity);
      this.tracks.delete(track);
    }
  }

  /**
   * The sessions to release for this one, each before the next is asked for. Its group's earlier ones go first, unless they
   * are pinned or held. A flush goes on through the empty ones that follow, as far as they are over or show events.
   */
  *turnsOf(session: AggregateSession, reason: ReleaseReason, nowMs: number): Generator<AggregateSession> {
    const { host, tracks } = this;
    const { id, key, backfill } = session;
    const period = host.boundsOf(session);
    const isFlush = reason === 'operator';
    const mayGo = (each: Session): boolean =>
      each.pinnedMs === null && (isFlush || !host.isHeld(each) || (reason === 'end' && each.backfill === backfill));
    const startMs = nanosToMs(period.start);
    if (isFlush && session.count === 0 && startMs > nowMs && !this.showsEvents(tracks.of(key, period), period)) {
      return;
    }
    while (this.find(id)) {
      yield tracks.of(key, period).earliestOpen(this.find, startMs, mayGo) ?? (this.find(id) as AggregateSession);
    }
    for (let track = tracks.find(key, period); isFlush && track; track = tracks.find(key, period)) {
      const next = this.owedTo(track);
      const isDue = next && (nanosToMs(next.end) <= nowMs || this.showsEvents(track, next));
      const empty = isDue ? host.table.sessionIn(key, next) : undefined;
      if (empty?.count !== 0 || empty.pinnedMs !== null) {
        return;
      }
      yield empty;
    }
  }

  private readonly find = (id: number): AggregateSession | undefined => this.host.table.find(id);

  /** Whether the sliding period that ends with this step has an event of an earlier step. */
  private showsEvents({ lastEvent }: Track, step: Interval): boolean {
    return this.slider !== undefined && lastEvent !== undefined && this.startOf(step) <= lastEvent;
  }

  private startOf(period: Interval): bigint {
    return (this.slider?.periods.endingWith(period).firstStep ?? period).start;
  }
}
