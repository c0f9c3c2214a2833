import { CALENDAR_PERIODS, isCalendarPeriod, type CalendarPeriod } from '../model/definition/aggregate';
import { DAY_MS, durationMs, HOUR_MS, MINUTE_MS } from '../model/duration';
import type { ParsedQueryRequest } from '../model/query/request';
import { type Periods, dependsOnAlign, periodsOf } from '../periods/periods';
import { rangeOf, type TimeRange } from '../results/filter';
import { msToNanos, nanosToMs } from '../time/instant';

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

export type Resolution = Omit<ParsedQueryRequest, 'query'>;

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

function startsOf(periods: Periods): PointOf {
  return (timeMs) => nanosToMs(periods(msToNanos(timeMs)).start);
}

/** Each point takes equally many whole periods, or a day, week or month of the stream's zone. */
export function pointsOf(resolution: Resolution, shape: Pick<Shape, 'period' | 'every' | 'bounds' | 'zone'>): PointOf {
  if (maxPointsOf(resolution) === 1) {
    return () => resolution.from;
  }
  const { zone, bounds } = shape;
  const stepMs = stepMsOf(resolution);
  const calendarStep = CALENDAR_PERIODS.find((name) => NOMINAL_MS[name] >= stepMs);
  // Periods with anchors start at any time, so each goes by the minute, hour or day in which it starts.
  if (shape.period !== undefined && bounds.anchor !== undefined && calendarStep) {
    return startsOf(periodsOf(calendarStep, zone));
  }
  const period = shape.every ?? shape.period ?? '1ms';
  const { align, offset } = shape.period === undefined ? {} : bounds;
  const byCalendar = isCalendarPeriod(period);
  const periodMs = byCalendar ? NOMINAL_MS[period] : durationMs(period);
  if (stepMs <= periodMs) {
    return (timeMs) => timeMs;
  }
  if (stepMs >= DAY_MS && calendarStep && (byCalendar || DAY_MS % periodMs === 0)) {
    return startsOf(periodsOf(calendarStep, zone, { offset }));
  }
  const lengthMs = Math.ceil(stepMs / periodMs) * periodMs;
  return align !== 'utc' && dependsOnAlign(period, zone) && lengthMs <= NOMINAL_MS.year
    ? startsOf(periodsOf(`${lengthMs}ms`, zone, { offset }))
    : (timeMs) => Math.floor(timeMs / lengthMs) * lengthMs;
}
