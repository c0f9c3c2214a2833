import type { OtherReadings } from '../../../accumulators/operation';
import type { AccumulatorTable } from '../../../accumulators/table';
import type { Interval } from '../../../periods/periods';
import type { Aggregator } from '../../../sessions/aggregator';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';
import type { OpenSessions } from '../open-sessions';
import { withTable } from '../wholes/totals';
import { type Placed, type Totals, type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

import { GroupWholes, type GroupWork } from './group-wholes';
import { type Reach, readingSpanOf } from './reach';
import type { Touch } from './touch';
import type { Track, Trail } from './track';

export type SeriesHost = Aggregator<AccumulatorTable> & { readonly sessions: OpenSessions };

/** A whole or an open session that has events. */
interface Part extends Pick<Totals, 'first' | 'last'> {
  readonly period: Interval;
  /** Its readings, and its anchor's last one before them. */
  readonly states: readonly Stored[];
}

/** What a group has under one anchor. */
interface Side {
  readonly track: Pick<Track, 'group' | 'anchor' | 'newest' | 'oldestMs'> & Trail;
  /** Where the periods end that the track's carry comes from. */
  readonly through: bigint | undefined;
  readonly open: ReadonlyArray<Totals & Placed>;
  /** What stands for the time before its parts. */
  readonly trails: Trail[];
  /** In order of time. */
  parts: Part[];
}

/**
 * The events and readings of a group that has had several anchors. Each anchor has periods and a track of its own, but
 * the readings are one series, so each period needs those of the others. It copies what is in memory when it is made.
 */
export class AnchorSeries {
  private readonly sides: readonly Side[];

  constructor(
    private readonly host: SeriesHost,
    private readonly reach: Reach,
    tracks: readonly Track[],
    touches?: ReadonlyMap<Track, Touch>
  ) {
    this.sides = tracks.map((track) => {
      const { group, anchor, newest, oldestMs, lastEvent, carry } = track;
      const touch = touches?.get(track);
      const open = [...track.openBack((id) => host.table.find(id), Infinity)]
        .filter(({ count }) => count > 0)
        .map((session) => host.sessions.totalsOf(session));
      return {
        track: { group, anchor, newest, oldestMs, lastEvent, carry },
        through: touch ? touch.through : newest?.end,
        open,
        trails: touch?.prelude ? [touch.prelude.trail] : [],
        parts: this.partsOf(open),
      };
    });
  }

  /** Adds what has been released, for the periods that start from this time on. */
  *load(wholes: Wholes, from: bigint): GroupWork {
    for (const side of this.sides) {
      yield* this.loadSide(wholes, side, from);
    }
  }

  /** The readings under other anchors that matter to this period. */
  beside(period: Interval): OtherReadings {
    const { start, end, anchor = 0 } = period;
    const statesOf = ({ trails, parts }: Side): Array<readonly Stored[]> => {
      const earlier = parts.findLastIndex((part) => part.period.end <= start);
      const near = parts.slice(Math.max(0, earlier)).filter((part) => part.period.start < end);
      return [...trails.flatMap(({ carry }) => (carry ? [carry] : [])), ...near.map(({ states }) => states)];
    };
    return {
      earlier: this.sides.filter(({ track }) => track.anchor < anchor).flatMap(statesOf),
      later: this.sides.filter(({ track }) => track.anchor > anchor).flatMap(statesOf),
    };
  }

  /** Whether an empty period is no longer filled: the group has gone on under another anchor, and no level is left. */
  hasEnded(period: Interval, { lastEvent, carry }: Trail): boolean {
    const { anchor = 0 } = period;
    const span = readingSpanOf(this.reach, period);
    const goesOn = ({ track, trails, parts }: Side): boolean =>
      track.anchor !== anchor &&
      [...parts, ...trails.map(({ lastEvent: last }) => ({ first: last, last }))].some(
        ({ first, last }) =>
          first !== undefined &&
          first <= span.start &&
          (last === lastEvent ? track.anchor > anchor : (last as bigint) > (lastEvent as bigint))
      );
    const hasLevel = (table: AccumulatorTable): boolean => {
      table.follow(0, carry, span, this.beside(period));
      return table.priorsMs(0, span).length > 0;
    };
    return lastEvent !== undefined && this.sides.some(goesOn) && !withTable(this.host.sessions.recipe, [], hasLevel);
  }

  private *loadSide(wholes: Wholes, side: Side, from: bigint): GroupWork {
    const { rules } = this.host.settings;
    const { track, through, trails } = side;
    const { newest, oldestMs } = track;
    const first = rules.periodAt(from, track.anchor) as Interval;
    if (!newest || newest.end <= first.start) {
      return void trails.push(track);
    }
    const found = new GroupWholes(track.group, rules);
    const before = oldestMs < nanosToMs(first.start) ? yield* found.fromOn(rules.before(first), oldestMs) : undefined;
    const released: Whole[] = [];
    for (let period = before ?? (yield* found.fromOn(first, nanosToMs(newest.start))); period;) {
      released.push(...(yield* found.at(period)).filter(stands));
      period =
        period.start < newest.start ? yield* found.fromOn(rules.after(period), nanosToMs(newest.start)) : undefined;
    }
    const isAlike = ({ recipe }: Whole): boolean => wholes.recipes.after(recipe).isAlike;
    const [earliest] = released;
    // Only a period that comes before all that has changed is sure to have the right prior.
    if (!before && (through === undefined || through <= first.start)) {
      trails.push({ lastEvent: undefined, carry: track.carry });
    } else if (earliest && isAlike(earliest) && (before || wholes.mayHaveLost(oldestMs))) {
      const carry = withTable(wholes.recipes.today, [earliest], (table) => table.savePrior(0));
      trails.push({ lastEvent: earliest.count > 0 ? undefined : earliest.last, carry });
    }
    const withEvents = released.filter(({ count }) => count > 0);
    side.parts = this.partsOf([...withEvents, ...side.open], new Set(withEvents.filter((whole) => !isAlike(whole))));
  }

  /** The readings of those that are `unlike` meant something else. */
  private partsOf(all: ReadonlyArray<Totals & Placed>, unlike = new Set<Totals>()): Part[] {
    let carry: Trail['carry'] = null;
    return all
      .toSorted((one, other) => Number(one.first - other.first))
      .map((totals) =>
        withTable(this.host.sessions.recipe, unlike.has(totals) ? [] : [totals], (table) => {
          const period = totals.period as Interval;
          table.follow(0, carry, readingSpanOf(this.reach, period));
          carry = table.saveCarry(0);
          return { period, first: totals.first, last: totals.last, states: table.save(0) };
        })
      );
  }
}
