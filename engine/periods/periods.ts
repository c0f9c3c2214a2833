import { type CalendarPeriod, isCalendarPeriod } from '../model/definition/aggregate';
import { DAY_MS, HOUR_MS, MINUTE_MS, durationMs, signedDurationMs } from '../model/duration';
import type { Bounds } from '../model/functions/kind';
import { floorDivide, msToNanos, nanosToMs } from '../time/instant';
import { ZoneClock } from '../time/zone-clock';

import { type Grid, evenGrid, monthGrid, shifted } from './grids';

/** From `start`, up to but not including `end`. Intervals are shared between callers. */
export interface Interval {
  readonly start: bigint;
  readonly end: bigint;
  /** Says which periods come before and after it, where each group has its own. Left out for 0. */
  readonly anchor?: number;
}

/** Gives the period that holds a time. */
export interface Periods {
  (time: bigint, anchor?: number): Interval;
  /** Set if each group has periods of its own, so that a time alone does not give one. */
  readonly anchoring?: Anchoring | undefined;
}

export interface Anchoring {
  /** No period is longer. */
  readonly longestMs: number;
  /** The anchor of the periods of which one starts at this time, before any offset. */
  anchorOf(ms: number): number;
  /** Those that these bounds may come from. A short month or a change of the clocks may have moved one of the two. */
  anchorsOf(bounds: Interval): number[];
}

type FindBounds = (ms: number, anchor: number) => readonly [startMs: number, endMs: number];

const WEEK_MS = 7 * DAY_MS;
const FIRST_MONDAY_MS = 4 * DAY_MS;

/** Every zone has been a whole number of these from UTC since 1980. */
const QUARTER_HOUR_MS = 15 * MINUTE_MS;

const CALENDAR_GRIDS: Record<CalendarPeriod, Grid> = {
  minute: evenGrid(MINUTE_MS),
  hour: evenGrid(HOUR_MS),
  day: evenGrid(DAY_MS),
  week: evenGrid(WEEK_MS, FIRST_MONDAY_MS),
  month: monthGrid(1),
  quarter: monthGrid(3),
  year: monthGrid(12),
};

/** Whether the zone's clocks give other bounds than those of UTC. */
export function followsZone(period: string, zone: string, { align }: Bounds = {}): boolean {
  const lengthMs = gridOf(period, align).longestMs;
  const fitsDays = DAY_MS % lengthMs === 0 || lengthMs % DAY_MS === 0;
  if (zone === 'UTC' || align === 'utc' || !fitsDays || QUARTER_HOUR_MS % lengthMs === 0) {
    return false;
  }
  return isCalendarPeriod(period) || !ZoneClock.of(zone).keepsStepWithUtc(lengthMs);
}

/** Whether `align: utc` makes a difference to this period. */
export function dependsOnAlign(period: string, zone: string): boolean {
  return !isCalendarPeriod(period) && (durationMs(period) % WEEK_MS === 0 || followsZone(period, zone));
}

export function periodsOf(period: string, zone: string, bounds: Bounds = {}): Periods {
  const { align, offset = 0, anchor: anchorField } = bounds;
  const offsetMs = signedDurationMs(offset);
  const isMoved = offsetMs !== 0 || anchorField !== undefined;
  const grid = shifted(gridOf(period, align), offsetMs);
  // An hour that starts at half past is not to be cut where the clocks change by a whole one.
  const clock = followsZone(period === 'hour' && isMoved ? '1h' : period, zone, bounds) && ZoneClock.of(zone);
  const findBounds = clock ? (grid.longestMs > HOUR_MS ? stretched : cut)(grid, clock) : steady(grid);
  const periods = reusingLast((time, anchor = 0) => {
    const [startMs, endMs] = findBounds(nanosToMs(time), anchor);
    return intervalOf(msToNanos(startMs), msToNanos(endMs), anchor);
  });
  const clockAt = (ms: number): number => (clock ? shownAt(clock, ms) : ms);
  const anchoring: Anchoring = {
    longestMs: grid.longestMs + (clock ? DAY_MS : 0),
    anchorOf: (ms) => grid.anchorOf(clockAt(ms)),
    anchorsOf: ({ start, end }) => [start, end].map((bound) => grid.anchorOf(clockAt(nanosToMs(bound)) - offsetMs)),
  };
  return anchorField === undefined ? periods : Object.assign(periods, { anchoring });
}

/** For lengths that are no whole milliseconds. */
export function fixedPeriods(lengthNs: bigint): Periods {
  return reusingLast((time) => {
    const start = floorDivide(time, lengthNs) * lengthNs;
    return { start, end: start + lengthNs };
  });
}

/** The period that holds a time. With anchors, the least that is sure to cover it for every group. */
export function extentAround(periods: Periods, time: bigint): Interval {
  const longest = periods.anchoring && msToNanos(periods.anchoring.longestMs);
  return longest ? { start: time - longest, end: time + longest } : periods(time);
}

/** The one of these periods that has just these bounds, with its anchor. */
export function periodBounded(periods: Periods, bounds: Interval): Interval | undefined {
  return (periods.anchoring?.anchorsOf(bounds) ?? [0])
    .map((anchor) => periods(bounds.start, anchor))
    .find(({ start, end }) => start === bounds.start && end === bounds.end);
}

export function intervalOf(start: bigint, end: bigint, anchor = 0): Interval {
  return anchor === 0 ? { start, end } : { start, end, anchor };
}

function gridOf(period: string, align: Bounds['align']): Grid {
  if (isCalendarPeriod(period)) {
    return CALENDAR_GRIDS[period];
  }
  const lengthMs = durationMs(period);
  return evenGrid(lengthMs, align !== 'utc' && lengthMs % WEEK_MS === 0 ? FIRST_MONDAY_MS : 0);
}

function reusingLast(periods: Periods): Periods {
  let last: Interval = { start: 0n, end: 0n };
  return (time, anchor = 0) =>
    last.start <= time && time < last.end && (last.anchor ?? 0) === anchor ? last : (last = periods(time, anchor));
}

/** A date whose midnight was skipped stands for midnight all the same. */
function shownAt(clock: ZoneClock, ms: number): number {
  const before = ms + clock.offsetAt(ms - 1);
  const now = ms + clock.offsetAt(ms);
  return before < now && before % DAY_MS === 0 ? before : now;
}

function steady(grid: Grid): FindBounds {
  return (ms, anchor) => {
    const index = grid.indexAt(ms, anchor);
    return [grid.boundOf(index, anchor), grid.boundOf(index + 1, anchor)];
  };
}

/** Periods of up to an hour are cut where the clocks change, so an hour that is repeated is two periods. */
function cut(grid: Grid, clock: ZoneClock): FindBounds {
  const onClock = steady(grid);
  return (ms, anchor) => {
    const offsetMs = clock.offsetAt(ms);
    const [clockStartMs, clockEndMs] = onClock(ms + offsetMs, anchor);
    const [startMs, endMs] = [clockStartMs - offsetMs, clockEndMs - offsetMs];
    return [
      clock.offsetAt(startMs) === offsetMs ? startMs : clock.changeBetween(startMs, ms),
      clock.offsetAt(endMs) === offsetMs ? endMs : clock.changeBetween(ms, endMs),
    ];
  };
}

/** A longer period begins when the clocks first reach its bound, so a change makes it longer or shorter. */
function stretched(grid: Grid, clock: ZoneClock): FindBounds {
  return (ms, anchor) => {
    let index = grid.indexAt(ms + clock.offsetAt(ms), anchor);
    let startMs = clock.reaches(grid.boundOf(index, anchor));
    let endMs = clock.reaches(grid.boundOf(++index, anchor));
    // Clocks that go back across a bound show times before it again, after its period has begun.
    while (endMs <= ms) {
      [startMs, endMs] = [endMs, clock.reaches(grid.boundOf(++index, anchor))];
    }
    return [startMs, endMs];
  };
}
