import type { AccumulatorTable } from '../../../accumulators/table';
import type { StreamContext } from '../../../exchange/context';
import type { Interval } from '../../../periods/periods';
import type { Aggregator } from '../../../sessions/aggregator';
import type { Session } from '../../../sessions/table/session';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import type { OpenSessions } from '../open-sessions';
import type { Slider } from '../sliding/slider';
import type { Corrector, PeriodTotals, Preludes } from '../wholes/corrector';
import { withTable } from '../wholes/totals';
import { type Placed, type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

import type { FollowUps } from './follow-ups';
import { type Reach, readingSpanOf } from './reach';
import type { Reviser } from './reviser';
import type { Track, Trail } from './track';

type Host = Aggregator<AccumulatorTable> & { readonly sessions: OpenSessions };

export class TimelineCorrector implements Corrector {
  readonly reach: Reach;

  constructor(
    private readonly host: Host,
    private readonly followUps: FollowUps,
    private readonly reviser: Reviser,
    private readonly slider: Slider | undefined
  ) {
    this.reach = followUps.reach;
  }

  trailWith({ lastEvent, carry }: Trail, totals: PeriodTotals): Trail {
    const { reach } = this;
    const followed = (table: AccumulatorTable): Trail['carry'] => {
      table.follow(0, carry, readingSpanOf(reach, totals.period));
      return table.saveCarry(0);
    };
    return {
      lastEvent: lastEvent !== undefined && lastEvent > totals.last ? lastEvent : totals.last,
      carry: reach.takesReadings ? withTable(this.host.sessions.recipe, [totals], followed) : null,
    };
  }

  *beginRecomputation(span: Span, { groups, areAll }: Preludes, context: StreamContext): Loading {
    const { tracks } = this.followUps;
    this.reviser.recomputed = span;
    // A reading that has outlasted an edit of the periods may lie within one of today's.
    for (const track of areAll ? tracks.all() : []) {
      if (!track.newest && track.carry) {
        track.carry = null;
        tracks.touch(track);
      }
    }
    for (const prelude of groups) {
      const { group, period } = prelude;
      const track = tracks.find(group, period);
      // An earlier session that is still open will hand on what it has.
      const isPast = track?.newest !== undefined && track.newest.start > period.start;
      if (isPast || (nanosToMs(period.end) <= context.nowMs && this.openBefore(track, period.end).length === 0)) {
        this.reviser.takePrelude(tracks.of(group, period), prelude, context);
      }
    }
    if (this.slider) {
      yield* this.reviseSlidingResults(this.slider, span, context);
    }
  }

  endRecomputation(): void {
    const { reviser, followUps } = this;
    const { fromMs, toMs } = reviser.recomputed as Span;
    reviser.recomputed = undefined;
    // A track that has been through all the periods in doubt knows which is its newest.
    for (const track of followUps.tracks.inMemory()) {
      const newestMs = track.newest ? nanosToMs(track.newest.start) : Infinity;
      if (
        newestMs < track.doubtUpToMs &&
        track.doubtUpToMs <= toMs &&
        nanosToMs((track.newest as Interval).end) >= fromMs
      ) {
        track.doubtUpToMs = newestMs;
        followUps.tracks.touch(track);
      }
    }
  }

  *answered<Place extends Placed & { period: Interval }>(sessions: readonly Place[]): Loading<Place[]> {
    const { host, slider } = this;
    const results = host.results as Wholes;
    const inDoubt = sessions.filter(({ period }) => nanosToMs(period.start) <= (host.wholes as Wholes).newestMs);
    const found = yield* results.files.find(
      inDoubt.map(({ group, period }) => ({
        group,
        period: slider?.periods.endingWith(period).period.interval ?? period,
      }))
    );
    return inDoubt.filter((_, at) => results.ofTodaysGrouping(found[at] ?? []).some(stands));
  }

  carriedInto(totals: PeriodTotals, isOpen: boolean): number[] {
    const { reach, host } = this;
    const span = readingSpanOf(reach, totals.period);
    return withTable(host.sessions.recipe, reach.takesReadings ? [totals] : [], (table) => {
      void (isOpen && table.follow(0, this.carryAhead(totals), span));
      return table.priorsMs(0, span);
    });
  }

  /** What an open session would go on from, once those before it had left. A late one is merged into its whole instead. */
  private carryAhead({ group, period }: PeriodTotals): Trail['carry'] {
    const track = this.followUps.tracks.find(group, period);
    if (!track || (track.newest && period.start < track.newest.end)) {
      return null;
    }
    return this.openBefore(track, period.start)
      .filter(({ count }) => count > 0)
      .reduce<Trail>(
        (trail, session) => this.trailWith(trail, this.host.sessions.totalsOf(session) as PeriodTotals),
        track
      ).carry;
  }

  private openBefore(track: Track | undefined, time: bigint): Array<Session<AccumulatorTable>> {
    const sessions: Array<Session<AccumulatorTable>> = [];
    track?.earliestOpen(
      (id) => this.host.table.find(id),
      nanosToMs(time),
      (session) => sessions.push(session) < 0
    );
    return sessions;
  }

  /** Restating the steps alone would miss the results of another shape, and those whose steps in the range are empty. */
  private *reviseSlidingResults({ periods }: Slider, span: Span, context: StreamContext): Loading {
    const { host, followUps } = this;
    const results = host.results as Wholes;
    const starting = (yield* results.files.within(span)).filter((whole) => whole.span.fromMs >= span.fromMs);
    const ofToday = new Set(results.ofTodaysGrouping(starting));
    const others: Whole[] = [];
    for (const whole of starting) {
      const { group, period, recipe, count } = whole;
      const last = period && (host.settings.rules.periodAt(period.end - 1n, undefined) as Interval);
      const today = last && periods.endingWith(last).period.interval;
      if (!last || !ofToday.has(whole) || today?.start !== period.start || today.end !== period.end) {
        others.push(whole);
        // The events of a sliding period are accounted for in its steps.
        host.setup.tally.released -= recipe.everyMs === undefined ? count : 0;
      } else if (stands(whole)) {
        this.reviser.remake(followUps.tracks.of(group, last), last, context);
      }
    }
    results.restate(
      others.map((earlier) => ({ group: earlier.group, period: earlier.period, earlier, totals: undefined })),
      'recomputation',
      context
    );
  }
}
