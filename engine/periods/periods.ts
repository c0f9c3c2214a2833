import { Temporal } from 'temporal-polyfill';

import { isCalendarPeriod, type CalendarPeriod } from '../model/definition/aggregate';
import { UNIT_NANOS } from '../model/definition/window';
import { durationMs } from '../model/duration';
import { floorDivide, msToNanos } from '../time/instant';
import { remembered } from '../time/remembered';

/** From `start`, up to but not including `end`. Intervals are shared between callers. */
export interface Interval {
  readonly start: bigint;
  readonly end: bigint;
}

/** Gives the period that holds a time. */
export type Periods = (time: bigint) => Interval;

interface DatePeriod {
  firstDay(date: Temporal.PlainDate): Temporal.PlainDate;
  length: Temporal.DurationLike;
}

const DATE_PERIODS: Record<Exclude<CalendarPeriod, 'minute' | 'hour'>, DatePeriod> = {
  day: { firstDay: (date) => date, length: { days: 1 } },
  week: { firstDay: (date) => date.subtract({ days: date.dayOfWeek - 1 }), length: { weeks: 1 } },
  month: { firstDay: (date) => date.with({ day: 1 }), length: { months: 1 } },
  quarter: {
    firstDay: (date) => date.with({ month: date.month - ((date.month - 1) % 3), day: 1 }),
    length: { months: 3 },
  },
  year: { firstDay: (date) => date.with({ month: 1, day: 1 }), length: { years: 1 } },
};

/** Calendar periods follow the zone; durations are aligned to the epoch. */
export function periodsOf(period: string, zone: string): Periods {
  if (!isCalendarPeriod(period)) {
    return fixedPeriods(msToNanos(durationMs(period)));
  }
  if (period === 'minute') {
    // Every zone has been a whole number of minutes from UTC since 1972.
    return fixedPeriods(UNIT_NANOS.minutes);
  }
  if (period === 'hour') {
    return zone === 'UTC' ? fixedPeriods(UNIT_NANOS.hours) : cached(UNIT_NANOS.hours, (time) => hourAt(time, zone));
  }
  return cached(UNIT_NANOS.days, (time) => datePeriodAt(time, zone, DATE_PERIODS[period]));
}

export function fixedPeriods(lengthNs: bigint): Periods {
  return reusingLast((time) => {
    const start = floorDivide(time, lengthNs) * lengthNs;
    return { start, end: start + lengthNs };
  });
}

function holds({ start, end }: Interval, time: bigint): boolean {
  return start <= time && time < end;
}

function reusingLast(periods: Periods): Periods {
  let last: Interval = { start: 0n, end: 0n };
  return (time) => (holds(last, time) ? last : (last = periods(time)));
}

/** Keeps the one or two periods that overlap each slot of time, so that shuffled input is as fast as sorted. */
function cached(slotNs: bigint, periods: Periods): Periods {
  const knownIn = remembered((): Interval[] => []);
  return reusingLast((time) => {
    const known = knownIn(Number(time / slotNs));
    let period = known.find((candidate) => holds(candidate, time));
    if (!period) {
      period = periods(time);
      known.push(period);
    }
    return period;
  });
}

/** An hour on the zone's clocks. It is cut where they change, so an hour that is repeated is two periods. */
function hourAt(time: bigint, zone: string): Interval {
  const zoned = new Temporal.ZonedDateTime(time, zone);
  const offset = BigInt(zoned.offsetNanoseconds);
  const start = floorDivide(time + offset, UNIT_NANOS.hours) * UNIT_NANOS.hours - offset;
  const end = start + UNIT_NANOS.hours;
  const first = new Temporal.ZonedDateTime(start, zone);
  if (first.offsetNanoseconds === new Temporal.ZonedDateTime(end - 1n, zone).offsetNanoseconds) {
    return { start, end };
  }
  const change = first.getTimeZoneTransition('next')?.epochNanoseconds ?? end;
  return time < change ? { start, end: change } : { start: change, end };
}

function datePeriodAt(time: bigint, zone: string, { firstDay, length }: DatePeriod): Interval {
  const from = (day: Temporal.PlainDate): Interval => ({
    start: day.toZonedDateTime(zone).epochNanoseconds,
    end: day.add(length).toZonedDateTime(zone).epochNanoseconds,
  });
  const day = firstDay(new Temporal.ZonedDateTime(time, zone).toPlainDate());
  const period = from(day);
  // Clocks that go back across midnight show yesterday's date again after today has begun.
  return time < period.end ? period : from(day.add(length));
}
