import fc from 'fast-check';

import { CALENDAR_PERIODS } from '../model/definition/aggregate';
import { formatInstant, parseInstant } from '../time/instant';
import { SEEDED } from '../values/testing/arbitraries';

import { fixedPeriods, periodsOf } from './periods';

it.each([
  ['day', 'Europe/Berlin', '2024-03-31T21:30Z', '2024-03-30T23:00', '2024-03-31T22:00'],
  ['day', 'America/Havana', '2024-11-03T05:30Z', '2024-11-03T04:00', '2024-11-04T05:00'],
  ['day', 'America/Havana', '2024-03-10T12:00Z', '2024-03-10T05:00', '2024-03-11T04:00'],
  ['day', 'America/St_Johns', '2010-11-07T03:00Z', '2010-11-07T02:30', '2010-11-08T03:30'],
  ['day', 'Pacific/Apia', '2011-12-30T09:00Z', '2011-12-29T10:00', '2011-12-30T10:00'],
  ['hour', 'Asia/Kolkata', '2024-01-01T00:00Z', '2023-12-31T23:30', '2024-01-01T00:30'],
  ['hour', 'Europe/Berlin', '2024-10-27T01:30Z', '2024-10-27T01:00', '2024-10-27T02:00'],
  ['hour', 'Australia/Lord_Howe', '2024-04-06T15:10Z', '2024-04-06T15:00', '2024-04-06T15:30'],
  ['week', 'UTC', '2021-01-03T23:59Z', '2020-12-28T00:00', '2021-01-04T00:00'],
  ['month', 'America/New_York', '2024-03-01T04:59Z', '2024-02-01T05:00', '2024-03-01T05:00'],
  ['quarter', 'UTC', '2024-05-31T00:00Z', '2024-04-01T00:00', '2024-07-01T00:00'],
  ['year', 'Asia/Tokyo', '2023-12-31T15:00Z', '2023-12-31T15:00', '2024-12-31T15:00'],
  ['1d', 'Asia/Tokyo', '2024-01-01T20:00Z', '2024-01-01T00:00', '2024-01-02T00:00'],
  ['15m', 'UTC', '1969-12-31T23:50Z', '1969-12-31T23:45', '1970-01-01T00:00'],
])('the %s in %s that holds %s', (period, zone, time, ...bounds) => {
  const { start, end } = periodsOf(period, zone)(parseInstant(time));
  expect([start, end].map((bound) => formatInstant(bound).slice(0, 16))).toEqual(bounds);
});

it('honours single nanoseconds', () => {
  expect(fixedPeriods(3n)(1711886400000000002n)).toEqual({ start: 1711886400000000000n, end: 1711886400000000003n });
});

it.each(CALENDAR_PERIODS)('%s periods leave no gap and do not overlap, in any order of asking', (period) => {
  const zones = ['America/St_Johns', 'Australia/Lord_Howe', 'America/Sao_Paulo'];
  const changes = ['2010-11-07T02:31Z', '2024-04-06T15:00Z', '2024-10-05T15:30Z', '2018-11-04T03:00Z'].map(
    parseInstant
  );
  const hours = fc.bigInt({ min: -(10n ** 13n), max: 10n ** 13n });
  const cached = fc.constantFrom(...zones.map((zone) => ({ zone, periods: periodsOf(period, zone) })));
  const property = fc.property(cached, fc.constantFrom(...changes), hours, ({ zone, periods }, change, shift) => {
    const time = change + shift;
    const { start, end } = periods(time);
    expect(start <= time && time < end).toBe(true);
    expect(periodsOf(period, zone)(end).start).toBe(end);
    expect(periodsOf(period, zone)(start - 1n).end).toBe(start);
  });
  fc.assert(property, { ...SEEDED, numRuns: 150 });
});
