import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import { nanosToMs } from '../../../time/instant';
import type { Draft } from '../wholes/publisher';
import { emptied, withTable } from '../wholes/totals';
import { type Totals, type Whole, stands } from '../wholes/whole';

import type { AnchorSeries } from './anchor-series';
import { GroupWholes, type GroupWork } from './group-wholes';
import { fills, readingSpanOf } from './reach';
import { type Touch, reasonFollowing } from './touch';
import type { Trail } from './track';
import { type TrailHost, Trails, differ, usableAmong } from './trails';

export interface SweepHost extends TrailHost {
  /** Files a whole that is to be handed on, and one that is not. */
  revise(draft: Draft): Whole;
  refile(whole: Whole): void;
}

/** What a period hands on to the next, and whether it has changed. */
interface Passage {
  trail: Trail;
  isChanged: boolean;
}

/**
 * Works a group's touched periods out again from what comes before each, and then the following ones, until one is as it
 * was. So it carries readings forward, and adds and withdraws filled results.
 */
export class Sweep {
  private readonly found: GroupWholes;
  private readonly newest: Interval;
  private readonly trails: Trails;

  constructor(
    private readonly host: SweepHost,
    private readonly touch: Touch,
    /** Set if the group has several anchors. Then no period that is as it was ends the work. */
    private readonly series?: AnchorSeries
  ) {
    this.found = new GroupWholes(touch.track.group, host.rules);
    this.newest = touch.track.newest as Interval;
    this.trails = new Trails(host, touch, this.found);
  }

  *run(): GroupWork {
    const { rules } = this.host;
    const touched = this.touch.inOrder();
    const around = touched.flatMap(({ period }) => [rules.before(period), period, rules.after(period)]);
    yield* this.found.read([...new Map(around.map((period) => [period.start, period])).values()]);
    const { prelude, track } = this.touch;
    let done: bigint | undefined;
    if (prelude?.period.start === this.newest.start) {
      Object.assign(track, prelude.trail);
    } else if (prelude) {
      done = yield* this.walk(rules.after(prelude.period), prelude.trail, 'recomputation');
    }
    for (const { period, reason } of touched) {
      if (done === undefined || period.start >= done) {
        done = yield* this.walk(period, yield* this.trails.before(period), reasonFollowing(reason));
      }
    }
  }

  /** For a group with several anchors: all the periods from this one on. */
  *runFrom(first: Interval, reason: ReleaseReason): GroupWork {
    const { host, touch, found, newest } = this;
    if (touch.prelude) {
      return yield* this.run();
    }
    const followsResult = (yield* found.at(host.rules.before(first))).some(stands);
    const standing = followsResult ? first : yield* found.fromOn(first, nanosToMs(newest.start));
    const touched = touch.inOrder()[0]?.period;
    const from = touched && !(standing && standing.start < touched.start) ? touched : standing;
    if (from) {
      yield* this.walk(from, yield* this.trails.before(from), reason);
    }
  }

  /** Returns the time up to which all is right. */
  private *walk(from: Interval, before: Trail, reason: ReleaseReason): GroupWork<bigint> {
    const { host, touch, found, newest, series } = this;
    let trail = before;
    for (let period = from; ;) {
      const all = yield* found.at(period);
      const passage = this.pass(period, all, trail, reason);
      const isTouched = touch.has(period);
      const isEarly = period.start < newest.start;
      const isInGap = !passage && !isTouched && isEarly && (host.reach.hasCounters || series !== undefined);
      const beyondGap: Interval | undefined = isInGap
        ? yield* found.nearest(period, nanosToMs(newest.start))
        : undefined;
      trail = passage?.trail ?? trail;
      if (beyondGap) {
        trail = yield* this.trails.across(trail, host.rules.before(period), beyondGap);
        period = beyondGap;
        continue;
      }
      // The track has the last reading of a period that has expired.
      const isLost = (isInGap || all.length === 0) && host.wholes.mayHaveLost(nanosToMs(newest.start));
      if ((isInGap || period.start === newest.start) && !isLost) {
        const hasEnded = series?.hasEnded(host.rules.after(newest), trail);
        const lastEvent = hasEnded ? undefined : (trail.lastEvent ?? this.eventBeforeGap(from));
        Object.assign(touch.track, trail, { lastEvent });
      }
      if (isInGap || !(isTouched || passage?.isChanged || (series && isEarly))) {
        return isInGap ? newest.end : period.end;
      }
      period = host.rules.after(period);
    }
  }

  /** The latest that an event can be which a gap hides from this period. It fills nothing, but sliding periods may hold it. */
  private eventBeforeGap({ start }: Interval): bigint | undefined {
    const { lastEvent } = this.touch.track;
    const { fillNs = 0n, shiftNs } = this.host.reach;
    const latest = start - shiftNs - fillNs - 1n;
    return lastEvent !== undefined && lastEvent > latest ? latest : lastEvent;
  }

  /** Undefined if the period neither has nor had a result. */
  private pass(period: Interval, all: readonly Whole[], trail: Trail, reason: ReleaseReason): Passage | undefined {
    const { wholes, reach } = this.host;
    const own = usableAmong(wholes, all);
    if (!own && all.some(stands)) {
      return { trail: this.trails.after(all.filter(stands)), isChanged: false };
    }
    // A period that is not yet due has, or will get, a session.
    const mayBegin = period.start <= this.newest.start && !wholes.mayHaveLost(nanosToMs(period.start));
    const isFilled = (): boolean =>
      fills(reach, period.start, trail.lastEvent) && !this.series?.hasEnded(period, trail);
    if (own?.count || ((own || mayBegin) && isFilled())) {
      return this.follow(period, own ?? wholes.wholeAmong(all), trail, reason);
    }
    if (own) {
      this.revise(period, own, emptied(own), reason);
    }
    return own && { trail, isChanged: true };
  }

  private follow(period: Interval, earlier: Whole | undefined, trail: Trail, reason: ReleaseReason): Passage {
    const { wholes, reach } = this.host;
    const { recipes } = wholes;
    const own = earlier && stands(earlier) ? earlier : undefined;
    const lastEvent = own?.count ? own.last : (trail.lastEvent as bigint);
    const extent = own?.count ? own : { count: 0, first: lastEvent, last: lastEvent };
    const { recipe } =
      earlier && recipes.after(earlier.recipe).isAlike ? recipes.after(earlier.recipe) : { recipe: recipes.today };
    return withTable(recipes.today, own ? [own] : [], (table) => {
      const [before, summary] = [table.save(0), table.saveSummary(0)];
      table.follow(0, trail.carry, readingSpanOf(reach, period), this.series?.beside(period));
      const { count, first, last } = extent;
      const totals = { count, first, last, recipe, states: table.save(0), isFilled: count === 0 };
      const isRevised = !own || this.touch.has(period) || differ(summary, table.saveSummary(0));
      const isChanged = isRevised || own.last !== last || differ(before, totals.states);
      if (isRevised) {
        this.revise(period, earlier, totals, reason);
      } else if (isChanged) {
        const whole = { ...own, ...totals };
        this.host.refile(whole);
        this.found.put(whole);
      }
      return { trail: { lastEvent, carry: reach.takesReadings ? table.saveCarry(0) : null }, isChanged };
    });
  }

  private revise(period: Interval, earlier: Whole | undefined, totals: Totals, following: ReleaseReason): void {
    const { host, touch } = this;
    const touched = touch.add(period, following);
    const { group } = touch.track;
    touched.isChanged = true;
    const draft = { earlier, totals, group, period, isPartial: false, reason: touched.reason };
    this.found.put(host.revise({ ...draft, ...host.wholes.host.newId() }));
  }
}
