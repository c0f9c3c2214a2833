import type { AccumulatorTable } from '../../../accumulators/table';
import type { StreamContext } from '../../../exchange/context';
import type { ReleaseReason } from '../../../model/api/results';
import type { Period } from '../../../periods/period-finder';
import type { Interval } from '../../../periods/periods';
import type { Aggregator } from '../../../sessions/aggregator';
import type { Session } from '../../../sessions/table/session';
import { nanosToMs } from '../../../time/instant';
import type { OpenSessions } from '../open-sessions';
import type { Released, ReleasedSessions } from '../released';
import { type Extent, splitExtent } from '../released-rows';
import { Slider } from '../sliding/slider';
import { SlidingPeriods } from '../sliding/sliding-periods';

import { AnchorSeries } from './anchor-series';
import { FollowUps } from './follow-ups';
import { type Reach, fills, readingSpanOf } from './reach';
import { Reviser } from './reviser';
import { TimelineCorrector } from './timeline-corrector';
import type { Track } from './track';
import type { Tracks } from './tracks';

type AggregateSession = Session<AccumulatorTable>;

/** What it costs to read a step from the archive, as a share of a release. */
const STEP_COST = 1 / 8;

export interface TimelineHost extends Aggregator<AccumulatorTable> {
  readonly sessions: OpenSessions;
  readonly outgoing: ReleasedSessions;
}

/**
 * Releases the sessions of an aggregate whose periods depend on those before them. A group's next period is made from
 * what its track has in memory. Any other is left to the reviser, which reads the archive.
 */
export class Timeline {
  readonly slider: Slider | undefined;
  readonly followUps: FollowUps;
  /** Offline there is none, and each group's periods come in order. */
  readonly reviser: Reviser | undefined;
  /** Offline, all that each group with several anchors had when its first session left. */
  private readonly series = new Map<string, AnchorSeries>();

  constructor(
    private readonly host: TimelineHost,
    readonly reach: Reach,
    readonly tracks: Tracks
  ) {
    const { rules } = host.settings;
    const { steps } = reach;
    this.slider = steps ? new Slider(new SlidingPeriods(rules, steps), rules, host.sessions.recipe) : undefined;
    tracks.cache = this.slider;
    this.followUps = new FollowUps(host, reach, tracks, this.slider);
    this.reviser = host.wholes && new Reviser(host, host.wholes, this.followUps, this.slider);
    if (host.wholes && this.reviser) {
      host.wholes.corrector = new TimelineCorrector(host, this.followUps, this.reviser, this.slider);
    }
  }

  release(session: AggregateSession, reason: ReleaseReason, context: StreamContext): void {
    const { host, followUps, reviser } = this;
    const period = host.settings.rules.periodOf(session) as Period;
    const { interval } = period;
    const track = followUps.trackOf(session);
    followUps.findHorizon();
    if (session.count > 0 || followUps.isOwed(track, interval)) {
      host.wholes?.releases(session.id, period.startMs, host.table.lastId);
      if (reviser && !this.isNext(track, period)) {
        reviser.takeSession(track, interval, host.sessions.lateOf(session, reason, context));
      } else {
        this.releaseNext(track, session, period, reason);
      }
    }
    const { lagMs, updatedAtMs, backfill } = session;
    followUps.noteClosing(session, track);
    host.close(session, 'released');
    followUps.goOn(track, { lagMs, updatedAtMs, backfill }, context.nowMs);
  }

  /** What the reviser will do for the session. It works out a whole slice at once, in memory, so that must be short. */
  costOf(session: AggregateSession, period: Period): number {
    const track = this.reviser && this.followUps.trackOf(session);
    if (!track || this.isNext(track, period)) {
      return 0;
    }
    const { startMs, endMs } = period;
    const { fillNs = 0n, steps = 0 } = this.reach;
    const newestMs = Math.max(track.doubtUpToMs, track.newest ? nanosToMs(track.newest.start) : -Infinity);
    const reached = Math.min(Math.abs(newestMs - startMs), nanosToMs(fillNs) + steps * (endMs - startMs));
    return (this.followUps.tracksWith(track)?.length ?? 1) * (1 + reached / (endMs - startMs)) + steps * STEP_COST;
  }

  /** `close` removes the session. Deleting an empty one ends the filling of its group, until that has another event. */
  delete(session: AggregateSession, close: () => void, context: StreamContext | undefined): void {
    const period = this.host.boundsOf(session);
    const track = this.followUps.trackOf(session);
    const { lagMs, updatedAtMs, backfill, count } = session;
    if (context && count > 0 && this.followUps.tracksWith(track)) {
      this.reviser?.takeDeletion(track, period, context);
    }
    this.followUps.noteClosing(session, track);
    close();
    if (count > 0) {
      this.followUps.goOn(track, { lagMs, updatedAtMs, backfill }, updatedAtMs);
    } else {
      this.followUps.mayEnd(track);
    }
  }

  private isNext(track: Track, { interval: period, startMs }: Period): boolean {
    const { newest } = track;
    if (track.isTouched || startMs <= track.doubtUpToMs || this.slider?.knows(track) === false) {
      return false;
    }
    // A gap may have results from before an edit, which a counter must not span.
    const mayHide = (last: Interval): boolean => this.reach.hasCounters && nanosToMs(last.start) < track.doubtUpToMs;
    const follows =
      !newest ||
      period.start === newest.end ||
      (period.start > newest.end && !mayHide(newest) && !this.followUps.owedTo(track));
    return follows && !this.followUps.tracksWith(track);
  }

  private seriesOf(track: Track): AnchorSeries | undefined {
    const { host, reach, followUps, series } = this;
    const all = !this.reviser && !series.has(track.group) && followUps.tracksWith(track);
    if (all) {
      series.set(track.group, new AnchorSeries(host, reach, all));
    }
    return series.size > 0 ? series.get(track.group) : undefined;
  }

  private releaseNext(track: Track, session: AggregateSession, own: Period, reason: ReleaseReason): void {
    const period = own.interval;
    const { host, reach, slider } = this;
    const { states, slot, count } = session;
    const series = this.seriesOf(track);
    if (count === 0 && series?.hasEnded(period, track)) {
      track.lastEvent = undefined;
      return;
    }
    const stands = count > 0 || fills(reach, period.start, track.lastEvent);
    if (reach.takesReadings && stands) {
      states.follow(slot, track.carry, readingSpanOf(reach, period), series?.beside(period));
      track.carry = states.saveCarry(slot);
    }
    const { outgoing, table } = host;
    const last = count > 0 ? session.last : (track.lastEvent as bigint);
    const extent = count > 0 ? session : stands ? splitExtent(0, last, last) : undefined;
    if (slider) {
      const step = extent && { startMs: own.startMs, extent, states: states.saveSummary(slot) };
      if (step && host.wholes) {
        outgoing.addStep(session.id, track.group, own, extent, reach.takesReadings ? states.save(slot) : step.states);
      }
      const recent = slider.slide(track, period, step);
      if (!recent.isEmpty) {
        recent.mergeInto(slider.table);
        const released = releasedAs(session, slider.table, 0, recent.extent);
        outgoing.addSession(released, table.ids, reason, slider.periods.endingWith(period).period);
      }
    } else {
      outgoing.addSession(
        count > 0 ? session : releasedAs(session, states, slot, extent as Extent),
        table.ids,
        reason,
        own
      );
    }
    this.followUps.advance(track, period, count > 0 ? last : undefined);
  }
}

function releasedAs(session: AggregateSession, states: AccumulatorTable, slot: number, extent: Extent): Released {
  const { id, tag, keyTexts, late } = session;
  const { count, firstMs, firstNanos, lastMs, lastNanos } = extent;
  return { id, tag, keyTexts, late, states, slot, count, firstMs, firstNanos, lastMs, lastNanos };
}
