import { CALENDAR_PERIODS, isCalendarPeriod, type CalendarPeriod } from '../model/definition/aggregate';
import { DAY_MS, type Duration, durationMs, HOUR_MS, MINUTE_MS } from '../model/duration';
import { MAX_POINTS } from '../model/query/limits';
import type { ParsedQueryRequest } from '../model/query/request';
import { type Periods, dependsOnAlign, fixedPeriods, periodsOf } from '../periods/periods';
import { rangeOf, type TimeRange } from '../results/filter';
import { msToNanos, nanosToMs } from '../time/instant';

import type { Spans } from './frames/notices';
import type { Shape } from './shape';

const DEFAULT_POINTS = 1000;

const NOMINAL_MS: Record<CalendarPeriod, number> = {
  minute: MINUTE_MS,
  hour: HOUR_MS,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 30 * DAY_MS,
  quarter: 91 * DAY_MS,
  year: 365 * DAY_MS,
};

/** No event has a time outside these. */
const [EARLIEST_MS, LATEST_MS] = [Date.parse('0000-01-01T00:00Z'), Date.parse('+010000-01-01T00:00Z')];

type Resolution = Omit<ParsedQueryRequest, 'query'>;

/** The time of the point to which an event time belongs. Both are in milliseconds. */
export type PointOf = (timeMs: number) => number;

/** A query's range, cut to the times for which a calendar can find periods. */
export function resultRangeOf({ from, to }: Pick<Resolution, 'from' | 'to'>): TimeRange {
  const clamp = (ms: number): number => Math.min(Math.max(ms, EARLIEST_MS), LATEST_MS);
  return rangeOf(clamp(from), clamp(to));
}

export function maxPointsOf({ maxDataPoints }: Resolution): number {
  return maxDataPoints || DEFAULT_POINTS;
}

/** The least time between points. Steps are aligned to the epoch, so the range may cut one at each end. */
export function stepMsOf(resolution: Resolution): number {
  const { from, to, intervalMs } = resolution;
  return Math.ceil(Math.max(1, intervalMs, (to - from) / Math.max(1, maxPointsOf(resolution) - 1)));
}

/** A step that a query sets takes the place of its panel's interval and most points. */
export function withStep<Given extends Resolution>(resolution: Given, step: Duration | undefined): Given {
  return step === undefined ? resolution : { ...resolution, intervalMs: durationMs(step), maxDataPoints: MAX_POINTS };
}

type Timing = Pick<Shape, 'period' | 'every' | 'bounds' | 'zone'>;

/** How the results of a stream become the points of a series. */
export interface Steps {
  pointOf: PointOf;
  /** What a point covers, such as `month` or `2h`. Undefined if each period is a point. */
  name?: string;
  /** Undefined if that cannot be told, or no point is smaller for being cut. */
  spans?: Spans | undefined;
}

/** Each point takes equally many whole periods, or a day, week or month of the stream's zone. */
export function stepsOf(resolution: Resolution, timing: Timing, step?: string): Steps {
  if (step === undefined && maxPointsOf(resolution) === 1) {
    return { pointOf: () => resolution.from };
  }
  const { period, every, bounds, zone } = timing;
  const coarser = step === 'period' ? undefined : coarserStep(step ?? stepMsOf(resolution), timing);
  if (coarser) {
    const spanOf = spansOf(coarser.periods);
    const grainMs = period === undefined || bounds.anchor !== undefined ? 1 : lengthOf(period);
    const spans = every === undefined ? { spanOf, grainMs } : undefined;
    const pointOf: PointOf = (timeMs) => spanOf(timeMs)[0];
    // With anchors, a step may be narrower than the period and only round its start.
    const joinsPeriods = period === undefined || lengthOf(coarser.name) > lengthOf(every ?? period);
    return joinsPeriods ? { pointOf, name: coarser.name, spans } : { pointOf };
  }
  const hasGrid = period !== undefined && every === undefined && bounds.anchor === undefined;
  // The range never cuts a single period.
  const spans = hasGrid ? { spanOf: spansOf(periodsOf(period, zone, bounds)), grainMs: Infinity } : undefined;
  return { pointOf: (timeMs) => timeMs, spans };
}

/** Results of one step come together, so most are placed without a calendar or a bigint. */
function spansOf(periods: Periods): Spans['spanOf'] {
  let last: [number, number] = [0, 0];
  return (timeMs) => {
    if (timeMs < last[0] || timeMs >= last[1]) {
      const { start, end } = periods(msToNanos(timeMs));
      last = [nanosToMs(start), nanosToMs(end)];
    }
    return last;
  };
}

function lengthOf(period: string): number {
  return isCalendarPeriod(period) ? NOMINAL_MS[period] : durationMs(period);
}

/** Undefined if a period fills the step. A number is only the least length, and a text is what a query has set. */
function coarserStep(step: string | number, timing: Timing): { name: string; periods: Periods } | undefined {
  const { zone, bounds } = timing;
  const isSet = typeof step === 'string';
  const stepMs = isSet ? lengthOf(step) : step;
  const calendarStep = CALENDAR_PERIODS.find((name) => NOMINAL_MS[name] >= stepMs);
  // Periods with anchors start at any time, so each goes by the minute, hour or day in which it starts.
  if (timing.period !== undefined && bounds.anchor !== undefined && calendarStep) {
    return { name: calendarStep, periods: periodsOf(calendarStep, zone) };
  }
  const period = timing.every ?? timing.period ?? '1ms';
  const { align, offset } = timing.period === undefined ? {} : bounds;
  const periodMs = lengthOf(period);
  if (stepMs <= periodMs) {
    return undefined;
  }
  const isByCalendar = isSet
    ? isCalendarPeriod(step) || (isCalendarPeriod(period) && periodMs > NOMINAL_MS.week)
    : stepMs >= DAY_MS && (isCalendarPeriod(period) || DAY_MS % periodMs === 0);
  if (calendarStep && isByCalendar) {
    return { name: calendarStep, periods: periodsOf(calendarStep, zone, { offset }) };
  }
  const lengthMs = Math.ceil(stepMs / periodMs) * periodMs;
  const isInZone = align !== 'utc' && (isSet || dependsOnAlign(period, zone)) && lengthMs <= NOMINAL_MS.year;
  return {
    name: periodText(`${lengthMs}ms`),
    periods: isInZone ? periodsOf(`${lengthMs}ms`, zone, { offset }) : fixedPeriods(msToNanos(lengthMs)),
  };
}

/** A duration in the largest unit that gives a whole number, and a calendar period by its name. */
export function periodText(period: string): string {
  const lengthMs = lengthOf(period);
  const unit = ['d', 'h', 'm', 's'].find((name) => lengthMs % durationMs(`1${name}`) === 0) ?? 'ms';
  return isCalendarPeriod(period) ? period : `${lengthMs / durationMs(`1${unit}`)}${unit}`;
}
