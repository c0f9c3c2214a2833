import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../model/duration';

/** A date and time as a text spells it out, not yet checked against the calendar. */
export interface CivilTime {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
  /** Undefined if the text names no offset. */
  offsetMs: number | undefined;
}

/** A zone's offset from UTC when its clocks show `localMs`. */
export type LocalOffsets = (localMs: number) => number;

const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const DAYS_BEFORE_MONTH = MONTH_DAYS.map((_, month) => MONTH_DAYS.slice(0, month).reduce((a, b) => a + b, 0));

/** Undefined if there is no such time, as on 30 February. A leap second counts as the one before it. */
export function civilToNanos(civil: CivilTime, offsets: LocalOffsets): bigint | undefined {
  const { hour, minute, second, nanosecond } = civil;
  const days = daysSinceEpoch(civil);
  if (days === undefined || hour > 23 || minute > 59 || second > 60) {
    return undefined;
  }
  const localMs = days * DAY_MS + hour * HOUR_MS + minute * MINUTE_MS + Math.min(second, 59) * SECOND_MS;
  return BigInt(localMs - (civil.offsetMs ?? offsets(localMs))) * 1_000_000n + BigInt(nanosecond);
}

/** Date.UTC is several times slower, rolls 30 February over, and reads the year 24 as 1924. */
function daysSinceEpoch({ year, month, day }: CivilTime): number | undefined {
  const leapDays = leapYearsUpTo(year) - leapYearsUpTo(year - 1);
  if (day < 1 || day > (MONTH_DAYS[month - 1] ?? 0) + (month === 2 ? leapDays : 0)) {
    return undefined;
  }
  const beforeYear = (year - 1970) * 365 + leapYearsUpTo(year - 1) - leapYearsUpTo(1969);
  return beforeYear + (DAYS_BEFORE_MONTH[month - 1] ?? 0) + (month > 2 ? leapDays : 0) + day - 1;
}

function leapYearsUpTo(year: number): number {
  return Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}
