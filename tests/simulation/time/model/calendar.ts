const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const NAMED = { second: '1s', minute: '1m', hour: '1h', day: '1d', week: '1w' };
const MONTHS = { month: 1, quarter: 3, year: 12 };
const { d: DAY_MS, w: WEEK_MS } = UNIT_MS;
const FIRST_MONDAY_MS = 4 * DAY_MS;

/** Clocks change only at a whole quarter of an hour. */
const QUARTER_MS = 900_000;

/** Of a duration or a named period. A month counts as 30 days. */
export function lengthMs(duration: string) {
  const parts = [...(NAMED[duration] ?? duration).matchAll(/(\d+)(ms|\w)/g)];
  const sumMs = parts.reduce((sum, [, count, unit]) => sum + count * UNIT_MS[unit], 0) * (duration[0] === '-' ? -1 : 1);
  return MONTHS[duration] ? MONTHS[duration] * 30 * DAY_MS : sumMs;
}

const floorTo = (value: number, unit: number) => Math.floor(value / unit) * unit;
const zones = new Map();

/** What the zone's clocks show at an instant, as milliseconds since they showed 1970. */
export function wallOf(timeMs: number, timeZone = 'UTC') {
  if (!zones.has(timeZone)) {
    const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
    zones.set(timeZone, { format, offsets: new Map() });
  }
  const { format, offsets } = zones.get(timeZone);
  const quarter = floorTo(timeMs, QUARTER_MS);
  if (!offsets.has(quarter)) {
    offsets.set(quarter, Date.parse(`${format.format(quarter).replace(' ', 'T')}Z`) - quarter);
  }
  return timeMs + offsets.get(quarter);
}

/** By the offsets of the day before and the day after. */
function guessesOf(wall: number, zone: string) {
  return [wall - DAY_MS, wall + DAY_MS].map((near) => wall - (wallOf(near, zone) - near));
}

/** A time that the clocks show twice is the earlier one. One that they skip is read as if they had not. */
export function instantOf(wall: number, zone: string) {
  const guesses = guessesOf(wall, zone);
  return guesses.find((guess) => wallOf(guess, zone) === wall) ?? guesses[0];
}

/** Undefined if it is no time. */
export function readTime(text, zone = 'UTC') {
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(text);
  const timeMs = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(hasOffset ? text : `${text}Z`) : NaN;
  return Number.isNaN(timeMs) ? undefined : hasOffset ? timeMs : instantOf(timeMs, zone);
}

function showingsOf(wall: number, zone: string) {
  return guessesOf(wall, zone).filter((guess) => wallOf(guess, zone) === wall);
}

/** When the clocks first show this, or else jump past it. */
function firstPassingOf(wall: number, zone: string) {
  let [timeMs = floorTo(Math.min(...guessesOf(wall, zone)), QUARTER_MS)] = showingsOf(wall, zone);
  while (wallOf(timeMs, zone) < wall) {
    timeMs += QUARTER_MS;
  }
  return timeMs;
}

/** So many months on, on the same day of the month or else its last. */
function addMonths(wall: number, months: number) {
  const date = new Date(wall);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + months];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  return Date.UTC(year, month, Math.min(date.getUTCDate(), lastDay)) + wall - floorTo(wall, DAY_MS);
}

/** The period that holds an instant, found among all the bounds near it. */
export function periodAt(timeMs: number, { period, zone, align, offset = '0s', anchorMs }) {
  const length = lengthMs(period);
  const isLocal = align !== 'utc' && (DAY_MS % length === 0 || length % DAY_MS === 0);
  const clocks = isLocal ? zone : 'UTC';
  const isWeekly = !MONTHS[period] && length % WEEK_MS === 0 && (isLocal || period === 'week');
  const origin = anchorMs === undefined ? Number(isWeekly) * FIRST_MONDAY_MS : wallOf(anchorMs, clocks);
  const wallBound = (index: number) =>
    lengthMs(offset) + (MONTHS[period] ? addMonths(origin, index * MONTHS[period]) : origin + index * length);
  const meanLength = MONTHS[period] ? (MONTHS[period] * 365.25 * DAY_MS) / 12 : length;
  // Short periods go on through a repeated hour, and are cut where the clocks move by a part of one.
  const isShort = length <= UNIT_MS.h;
  const bounds = [timeMs - length, timeMs, timeMs + length].flatMap((near) => {
    const index = Math.floor((wallOf(near, clocks) - wallBound(0)) / meanLength);
    return [-1, 0, 1, 2].flatMap((step) => (isShort ? showingsOf : firstPassingOf)(wallBound(index + step), clocks));
  });
  const quarters = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((step) => floorTo(timeMs, QUARTER_MS) + step * QUARTER_MS);
  const cuts = (quarter: number) => (wallOf(quarter, clocks) - wallOf(quarter - 1, clocks) - 1) % length !== 0;
  bounds.push(...(isShort ? quarters.filter(cuts) : []));
  return {
    start: Math.max(...bounds.filter((bound) => bound <= timeMs)),
    end: Math.min(...bounds.filter((bound) => bound > timeMs)),
  };
}
