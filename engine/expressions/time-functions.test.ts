import fc from 'fast-check';
import { Temporal } from 'temporal-polyfill';

import { DefinitionFault, Rejection } from '../values/errors';
import { isAlwaysMissing } from '../values/missing';
import { SEEDED } from '../values/testing/arbitraries';

import { compileExpression } from './compile';

const BERLIN = { zone: 'Europe/Berlin' };

const compiled = (source, time?) => compileExpression(source, { isMissing: isAlwaysMissing, time });
const evaluate = (source, t, time?) => compiled(source, time).evaluate({ t, gap: '-90m', late: 2.5, none: 'NA' });

it.each([
  ['time(t)', '2026-11-15 00:30', '2026-11-14T23:30:00.000Z'],
  ['time(t)', 1700000000, '2023-11-14T22:13:20.000Z'],
  ['time(t)', '1700000000123456789', '2023-11-14T22:13:20.123456789Z'],
  ['concat(year(t), "/", month(t), "/", day(t), "/", weekday(t), "/", hour(t))', '2023-12-31T23:30Z', '2024/1/1/1/0'],
  ['weekday(t)', '1969-12-28', 7],
  ['hour(t)', '2026-03-29T00:59:59.999Z', 1],
  ['hour(t)', '2026-03-29T01:00Z', 3],
  [
    'formatTime(t, "ddd D MMM YY, h:mm:ss.SSSS A Z")',
    '2026-07-05T10:04:09.01234Z',
    'Sun 5 Jul 26, 12:04:09.0123 PM +02:00',
  ],
  [
    'formatTime(t, "YYYY-MM-DDTHH [h] MMMM dddd ZZ X")',
    '2026-01-31T23:00Z',
    '2026-02-01T00 h February Sunday +0100 1769900400',
  ],
  ['secondsBetween("2026-03-29", t)', '2026-03-30', 23 * 3600],
  ['secondsBetween(t, "2024-01-01T00:00:00Z")', '2024-01-01T00:00:04.000000001Z', -4.000000001],
  ['addTime(t, "1d")', '2026-03-29', '2026-03-29T22:00:00.000Z'],
  ['addTime(t, "-1w")', '2026-03-30', '2026-03-22T23:00:00.000Z'],
  ['addTime(t, "24h")', '2026-03-29', '2026-03-29T23:00:00.000Z'],
  ['addTime(t, gap)', '2026-01-01T01:00Z', '2025-12-31T23:30:00.000Z'],
  ['addTime(t, -late)', '2026-01-01T00:00:00.0000001Z', '2025-12-31T23:59:57.500000100Z'],
  ['coalesce(hour(none), addTime(t, none), secondsBetween(t, none), formatTime(absent, "D"))', '2026-01-01', null],
])('%s of %s in Berlin', (source, t, expected) => expect(evaluate(source, t, BERLIN)).toBe(expected));

it('reads as the stream writes, and shows in its zone', () => {
  const time = { zone: 'America/New_York', writtenIn: 'UTC', format: 'DD.MM.YYYY HH:mm' };
  expect(evaluate('formatTime(t, "YYYY-MM-DD HH")', '02.01.2024 03:00', time)).toBe('2024-01-01 22');
  expect(evaluate('hour(addTime(t, "1h"))', '02.01.2024 03:00', time)).toBe(23);
  expect(evaluate('year(t)', 5, { zone: 'UTC', format: 'X' })).toBe(1970);
  expect(evaluate('month(t)', 20240301, { zone: 'UTC', format: 'YYYYMMDD' })).toBe(3);
});

it('takes a year in quotes for the beginning of a text, also where small numbers are times', () => {
  expect(evaluate('t >= "2024"', '2023-05-01', { ...BERLIN, format: 'X' })).toBe(false);
});

it('names the function for the distance of two times, where one is taken for a number', () => {
  expect(() => evaluate('t - 1', '2024-01-01T00:00:04Z')).toThrow('use secondsBetween(from, to)');
});

it('shows what the calendar of any zone shows', () => {
  const zones = ['Australia/Lord_Howe', 'America/St_Johns', 'Pacific/Apia', 'Europe/London', 'Asia/Kathmandu'];
  const hoursAround = fc.integer({ min: -2 * 3600_000, max: 2 * 3600_000 });
  const property = fc.property(
    fc.constantFrom(...zones),
    fc.integer({ min: 1975, max: 1985 }),
    hoursAround,
    (zone, year, ms) => {
      const change = Temporal.ZonedDateTime.from({ timeZone: zone, year, month: 1, day: 1 }).getTimeZoneTransition(
        'next'
      );
      const local = change.add({ milliseconds: ms });
      const source = 'concat(formatTime(t, "YYYY-MM-DDTHH:mm:ss.SSSZ"), weekday(t))';
      expect(evaluate(source, local.toInstant().toString(), { zone })).toBe(
        local.toString({ timeZoneName: 'never', fractionalSecondDigits: 3 }) + local.dayOfWeek
      );
    }
  );
  fc.assert(property, SEEDED);
});

it.each([
  ['t >= "2026-11-15T00:00Z"', '2026-11-15T00:30+01:00', false],
  ['t == "2026-11-14T23:30:00Z"', '2026-11-15T00:30+01:00', true],
  ['t != "2026-11-15"', '2026-11-14T23:00:00.000Z', false],
  ['t in ["2026-11-15", "x"]', '15.11.2026', true],
  ['t < "1.12.2026"', '15.11.2026', true],
  ['t > "2023-11-14T22:13:19Z"', 1700000000, true],
  ['t < "2026-01-01T00:00:00.000000002Z"', '2026-01-01T00:00:00.000000001Z', true],
  ['t == 1700000000000', 1700000000, false],
  ['t == "1700000000000"', '1700000000', false],
  ['t >= "2026-11"', '2026-11-01T00:30+02:00', true],
  ['t < "2026-11-15"', '2026-11-14 or so', true],
])('compares %s for %s', (source, t, expected) => {
  expect(evaluate(source, t, { ...BERLIN, format: 'D.M.YYYY' })).toBe(expected);
});

it.each([
  ['hour(t)', 'noon', '"t" is "noon", which is neither ISO 8601 nor an epoch time'],
  ['hour(t)', '2026-02-30', 'not on the calendar'],
  ['addTime("2026-01-01", t)', '1 month', 'neither a number of seconds nor a duration'],
  ['addTime("2026-01-01", t)', 1e300, 'in the years 1 to 9999'],
])('%s rejects %s', (source, t, message) => {
  expect(() => evaluate(source, t)).toThrow(Rejection);
  expect(() => evaluate(source, t)).toThrow(message);
});

it.each([
  ['hour("ts")', 'the name of a field goes without quotes'],
  ['formatTime(t, "yyyy")', '"yyyy" is not one of YYYY'],
  ['formatTime(t, format)', 'a format is text in quotes'],
  ['addTime(t, "1y")', 'the duration is "1y"'],
])('refuses %s', (source, message) => {
  expect(() => compiled(source)).toThrow(DefinitionFault);
  expect(() => compiled(source)).toThrow(message);
});
