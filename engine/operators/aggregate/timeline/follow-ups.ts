import type { AccumulatorTable } from '../../../accumulators/table';
import type { ReleaseReason } from '../../../model/api/results';
import type { Period } from '../../../periods/period-finder';
import type { Interval } from '../../../periods/periods';
import type { Aggregator } from '../../../sessions/aggregator';
import type { Session } from '../../../sessions/table/session';
import { withRoom } from '../../../state/growth';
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
  /** By slot, a session's track and its id. Finding it by its key would cost as much as the rest of a release. */
  private readonly slotTracks: Array<Track | undefined> = [];
  private slotIds = new Float64Array(0);
  /** Groups mostly go from the same period to the same next. */
  private step: readonly [Interval, Interval, startMs: number] | undefined;

  constructor(
    private readonly host: Aggregator<AccumulatorTable>,
    readonly reach: Reach,
    readonly tracks: Tracks,
    private readonly slider: Slider | undefined
  ) {}

  /** Follows the opening or the return of a session. */
  noteOpen(session: Session): void {
    const { startMs } = this.host.settings.rules.periodOf(session) as Period;
    this.trackOf(session).noteOpen(startMs, session.id);
  }

  /** Precedes the closing of a session. */
  noteClosing({ slot, id }: Session, track: Track): void {
    track.noteClosed(id);
    this.slotTracks[slot] = undefined;
  }

  trackOf(session: Session): Track {
    const known = this.slotIds[session.slot] === session.id && this.slotTracks[session.slot];
    return known || this.remember(session, this.tracks.of(session.key, this.host.boundsOf(session)));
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
    const { newest } = track;
    if (!newest || period.start > newest.start) {
      track.newest = period;
    }
    if (!newest || period.start < newest.start) {
      track.oldestMs = Math.min(track.oldestMs, nanosToMs(period.start));
    }
    if (lastEvent !== undefined && (track.lastEvent === undefined || lastEvent > track.lastEvent)) {
      track.lastEvent = lastEvent;
    }
    this.tracks.touch(track);
  }

  /** Whether a period that is yet to be released gives a result even with no event. */
  isOwed(track: Track, period: Interval): boolean {
    if (!track.newest || period.start < track.newest.end) {
      return false;
    }
    const start = this.startOf(period);
    const isPastInput = this.horizonMs !== undefined && nanosToMs(start) > this.horizonMs;
    return !isPastInput && (fills(this.reach, start, track.lastEvent) || this.showsEvents(track, period));
  }

  /** The group's next period, if it is owed. */
  owedTo(track: Track): Interval | undefined {
    const isBounded = this.reach.fillNs !== undefined || this.slider !== undefined;
    const next = isBounded && track.newest && this.stepFrom(track.newest)[1];
    return next && this.isOwed(track, next) ? next : undefined;
  }

  /** Follows the closing of a session: opens the next, or lets the track go. */
  goOn(track: Track, { lagMs, updatedAtMs, backfill }: Patience, nowMs: number): void {
    const { host } = this;
    const { table } = host;
    const next = this.owedTo(track);
    if (!next) {
      return this.mayEnd(track);
    }
    if (!this.nextSessionOf(track)) {
      const session = table.at(table.openEmpty(track.group, next, nowMs, { lagMs, updatedAtMs }));
      table.setBackfill(session.slot, backfill);
      host.setup.tally.sessionsOpened += 1;
      host.schedule(session);
      this.remember(session, track).noteOpen(this.stepFrom(track.newest as Interval)[2], session.id);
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
  turnsOf(session: AggregateSession, reason: ReleaseReason, nowMs: number): Iterable<AggregateSession> {
    const isAlone = reason !== 'operator' && this.trackOf(session).firstOpen?.id === session.id;
    return isAlone ? [session] : this.turnsAround(session, reason, nowMs);
  }

  /** Whether a flush goes on through this session. */
  isOverdue(session: AggregateSession, nowMs: number): boolean {
    const period = this.host.boundsOf(session);
    const isDue = this.host.endMs(session) <= nowMs || this.showsEvents(this.trackOf(session), period);
    return session.count === 0 && session.pinnedMs === null && isDue;
  }

  private *turnsAround(session: AggregateSession, reason: ReleaseReason, nowMs: number): Generator<AggregateSession> {
    const { host, tracks } = this;
    const { id, backfill } = session;
    const { interval, startMs } = host.settings.rules.periodOf(session) as Period;
    const { group } = this.trackOf(session);
    const isFlush = reason === 'operator';
    const mayGo = (each: Session): boolean =>
      each.pinnedMs === null && (isFlush || !host.isHeld(each) || (reason === 'end' && each.backfill === backfill));
    if (isFlush && session.count === 0 && startMs > nowMs && !this.showsEvents(this.trackOf(session), interval)) {
      return;
    }
    for (let own = this.find(id); own; own = this.find(id)) {
      yield this.trackOf(own).earliestOpen(this.find, startMs, mayGo) ?? own;
    }
    for (let track = tracks.find(group, interval); isFlush && track; track = tracks.find(group, interval)) {
      const next = this.owedTo(track) && this.nextSessionOf(track);
      if (!next || !this.isOverdue(next, nowMs)) {
        return;
      }
      yield next;
    }
  }

  /** That of the period after its newest. */
  private nextSessionOf(track: Track): AggregateSession | undefined {
    const [, next, startMs] = this.stepFrom(track.newest as Interval);
    const first = track.firstOpen;
    if (!first || first.startMs > startMs) {
      return undefined;
    }
    return (first.startMs === startMs && this.find(first.id)) || this.host.table.sessionIn(track.group, next);
  }

  private stepFrom(period: Interval): readonly [Interval, Interval, startMs: number] {
    if (this.step?.[0] !== period) {
      const next = this.host.settings.rules.after(period);
      this.step = [period, next, nanosToMs(next.start)];
    }
    return this.step;
  }

  private remember({ slot, id }: Session, track: Track): Track {
    this.slotIds = withRoom(this.slotIds, slot + 1);
    this.slotIds[slot] = id;
    while (this.slotTracks.length < slot) {
      this.slotTracks.push(undefined);
    }
    return (this.slotTracks[slot] = track);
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
