import { instantOf, lengthMs, readTime, wallOf } from './calendar';
import { Rejected, isMissing, numberOf, quotientOf, sumOf } from './numbers';

const iso = (timeMs: number) => new Date(timeMs).toISOString();
const atLeast = (value, bound) => numberOf(value)?.gte(bound) ?? false;

/** A meaning of the time in `t`. */
const ofTime =
  (meaning) =>
  ({ t }, { zone, writtenIn }) => {
    const timeMs = readTime(t, writtenIn);
    if (timeMs === undefined) {
      throw new Rejected();
    }
    return meaning(timeMs, new Date(wallOf(timeMs, zone)), zone);
  };

function graduated(units) {
  const within = (from, to) =>
    units.lte(from) ? units.minus(units) : (units.gt(to) ? numberOf(to) : units).minus(from);
  return sumOf([within(0, 2).times(0), within(2, 5).times(0.3), within(5, 1e300).times(0.1)]);
}

/** The model parses nothing: it knows these expressions by heart. Any row has what the first two tables read. */
export const CONDITIONS = {
  'v >= 3': ({ v }) => atLeast(v, 3),
  'v < 8': ({ v }) => numberOf(v)?.lt(8) ?? false,
  '(v ?? 1) != 2': ({ v }) => String(v) !== '2',
  'k != "c"': ({ k }) => !isMissing(k) && k !== 'c',
};

export const AMOUNTS = {
  'v * 2': ({ v }) => numberOf(v)?.times(2) ?? null,
  'v ?? 0': ({ v }) => (isMissing(v) ? 0 : v),
  'tiers(abs(v), [[0, 0], [2, 0.3], [5, 0.1]])': ({ v }) => (isMissing(v) ? null : graduated(numberOf(v).abs())),
};

/** These read the text of an event's time. */
export const CALENDAR_NUMBERS = {
  'hour(t)': ofTime((_, wall) => wall.getUTCHours()),
  'weekday(t)': ofTime((_, wall) => wall.getUTCDay() || 7),
  'day(t)': ofTime((_, wall) => wall.getUTCDate()),
  'year(t) * 100 + month(t)': ofTime((_, wall) => wall.getUTCFullYear() * 100 + wall.getUTCMonth() + 1),
  'number(formatTime(t, "DDHHmm"))': ofTime((_, wall) => Number(iso(wall).slice(8, 16).replace(/\D/g, ''))),
  'secondsBetween("2024-01-01T00:00Z", t)': ofTime((timeMs) => quotientOf(timeMs - Date.UTC(2024, 0), 1000)),
  'time(t) >= "2024-03-31T03:00+02:00" ? 1 : 0': ofTime((timeMs) => Number(timeMs >= Date.UTC(2024, 2, 31, 1))),
};

export const TIMES = {
  'time(t)': ofTime(iso),
  'addTime(t, "-90m")': ofTime((timeMs) => iso(timeMs - lengthMs('90m'))),
  'addTime(t, "-1d")': ofTime((_, wall, zone) => iso(instantOf(wall - lengthMs('1d'), zone))),
};

const OTHERS = {
  'v * price': ({ v, price = null }) => (numberOf(v) && price !== null ? numberOf(v).times(price) : null),
  'u == "q"': ({ u }) => u === 'q',
  'json(note).v': ({ note }) => (isMissing(note) ? null : (JSON.parse(note).v ?? null)),
};

const MEANINGS = { ...CONDITIONS, ...AMOUNTS, ...CALENDAR_NUMBERS, ...TIMES, ...OTHERS };

export function evaluate(expression: string, data, time = {}) {
  return MEANINGS[expression](data, time);
}
