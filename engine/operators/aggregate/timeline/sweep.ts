import type { AccumulatorTable } from '../../../accumulators/table';
import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import type { SpanRules } from '../../../periods/span-rules';
import { nanosToMs } from '../../../time/instant';
import { pack } from '../../../values/packing';
import type { Stored } from '../../../values/stored';
import type { Draft } from '../wholes/publisher';
import { emptied, withTable } from '../wholes/totals';
import { type Totals, type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

import { GroupWholes, type GroupWork } from './group-wholes';
import { type Reach, fills, readingSpanOf } from './reach';
import { type Touch, reasonFollowing } from './touch';
import type { Trail } from './track';

const NO_TRAIL: Trail = { lastEvent: undefined, carry: null };

export interface SweepHost {
  readonly wholes: Wholes;
  readonly rules: SpanRules;
  readonly reach: Reach;
  readonly isRecomputing: boolean;
  /** Files a whole that is to be handed on, and one that is not. */
  revise(draft: Draft): Whole;
  refile(whole: Whole): void;
}

/** What a period hands on to the next, and whether it has changed. */
interface Passage {
  trail: Trail;
  isChanged: boolean;
}

function differ(one: Stored, other: Stored): boolean {
  return Buffer.compare(pack(one), pack(other)) !== 0;
}

/**
 * Works a group's touched periods out again from what comes before each, and then the following ones, until one is as it
 * was. So it carries readings forward, and adds and withdraws filled results.
 */
export class Sweep {
  private readonly found: GroupWholes;
  private readonly newest: Interval;

  constructor(
    private readonly host: SweepHost,
    private readonly touch: Touch
  ) {
    this.found = new GroupWholes(touch.track.group, host.rules);
    this.newest = touch.track.newest as Interval;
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
        done = yield* this.walk(period, yield* this.trailBefore(period), reasonFollowing(reason));
      }
    }
  }

  /** Returns the time up to which all is right. */
  private *walk(from: Interval, before: Trail, reason: ReleaseReason): GroupWork<bigint> {
    const { host, touch, found, newest } = this;
    let trail = before;
    for (let period = from; ;) {
      const all = yield* found.at(period);
      const passage = this.pass(period, all, trail, reason);
      const isTouched = touch.has(period);
      const isInGap = !passage && !isTouched;
      const beyondGap: Interval | undefined =
        isInGap && host.reach.hasCounters && period.start < newest.start
          ? yield* found.nearest(period, nanosToMs(newest.start))
          : undefined;
      trail = passage?.trail ?? trail;
      if (beyondGap) {
        period = beyondGap;
        continue;
      }
      const isLast = isInGap && host.reach.hasCounters && period.start < newest.start;
      // The track has the last reading of a period that has expired.
      const isLost = (isLast || all.length === 0) && host.wholes.mayHaveLost(nanosToMs(newest.start));
      if ((isLast || period.start === newest.start) && !isLost) {
        Object.assign(touch.track, trail, { lastEvent: trail.lastEvent ?? this.eventBeforeGap(from) });
      }
      if (!isTouched && !passage?.isChanged) {
        return isLast ? newest.end : period.end;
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

  private *trailBefore(period: Interval): GroupWork<Trail> {
    const { host, found, touch } = this;
    const { track, through } = touch;
    let previous = (yield* found.at(host.rules.before(period))).filter(stands);
    if (previous.length === 0 && host.reach.hasCounters && track.oldestMs < nanosToMs(period.start)) {
      const earlier = yield* found.nearest(period, track.oldestMs);
      previous = earlier ? (yield* found.at(earlier)).filter(stands) : [];
    }
    if (previous.length > 0) {
      return this.trailAfter(previous);
    }
    // What came before has expired, or had periods of another kind.
    if (through === undefined ? !host.isRecomputing : period.start >= through) {
      return { ...NO_TRAIL, carry: track.carry };
    }
    // A whole that has been made again from its events has lost its prior.
    const { earlier } = (host.wholes.archive.forgotten.toMs > -Infinity && touch.at(period)) || {};
    const isNew = host.wholes.archive.forgotten.toMs > -Infinity && touch.has(period) && !(earlier && stands(earlier));
    // A new one comes between a reading and the period that has gone on from it.
    const next = isNew && host.reach.hasCounters && (yield* found.nearest(period, nanosToMs(this.newest.start)));
    const own = this.usable([...(earlier ? [earlier] : []), ...(yield* found.at(next || period))]);
    return own && host.reach.takesReadings
      ? { ...NO_TRAIL, carry: withTable(host.wholes.recipes.today, [own], (table) => table.savePrior(0)) }
      : NO_TRAIL;
  }

  private trailAfter(standing: readonly Whole[]): Trail {
    const { wholes, reach } = this.host;
    const { track, through } = this.touch;
    const own = this.usable(standing);
    const lastEvent = standing.map(({ last }) => last).reduce((one, other) => (other > one ? other : one));
    // The track's readings have followed the edit that has made the whole unusable.
    if (!own && standing[0]?.period?.end === through) {
      return { lastEvent, carry: track.carry };
    }
    const carryIn = (table: AccumulatorTable): Trail['carry'] => {
      void (own ?? table.markGaps(0));
      return table.saveCarry(0);
    };
    return {
      lastEvent,
      carry: reach.takesReadings ? withTable(wholes.recipes.today, own ? [own] : [], carryIn) : null,
    };
  }

  /** A partial result, or one whose values meant something else, neither takes a reading over nor hands one on. */
  private usable(all: readonly Whole[]): Whole | undefined {
    const { wholes } = this.host;
    return all.find((whole) => stands(whole) && !whole.isPartial && wholes.recipes.after(whole.recipe).isAlike);
  }

  /** Undefined if the period neither has nor had a result. */
  private pass(period: Interval, all: readonly Whole[], trail: Trail, reason: ReleaseReason): Passage | undefined {
    const { wholes, reach } = this.host;
    const own = this.usable(all);
    if (!own && all.some(stands)) {
      return { trail: this.trailAfter(all.filter(stands)), isChanged: false };
    }
    // A period that is not yet due has, or will get, a session.
    const mayBegin = period.start <= this.newest.start && !wholes.mayHaveLost(nanosToMs(period.start));
    if (own?.count || ((own || mayBegin) && fills(reach, period.start, trail.lastEvent))) {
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
      table.follow(0, trail.carry, readingSpanOf(reach, period));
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
