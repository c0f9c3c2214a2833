import fc from 'fast-check';

import { CALENDAR_PERIODS } from '../model/definition/aggregate';
import { formatInstant, parseInstant } from '../time/instant';
import { SEEDED } from '../values/testing/arbitraries';

import { fixedPeriods, periodBounded, periodsOf } from './periods';
import { SpanRules } from './span-rules';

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
  ['1d', 'Asia/Tokyo', '2024-01-01T20:00Z', '2024-01-01T15:00', '2024-01-02T15:00'],
  ['8h', 'Europe/Berlin', '2024-03-31T05:59Z', '2024-03-30T23:00', '2024-03-31T06:00'],
  ['2h', 'Europe/Berlin', '2024-03-31T01:00Z', '2024-03-31T01:00', '2024-03-31T02:00'],
  ['2h', 'Europe/Berlin', '2024-10-27T01:30Z', '2024-10-27T00:00', '2024-10-27T03:00'],
  ['30m', 'Asia/Kathmandu', '2024-01-01T00:00Z', '2023-12-31T23:45', '2024-01-01T00:15'],
  ['2w', 'UTC', '2024-01-10T00:00Z', '2024-01-08T00:00', '2024-01-22T00:00'],
  ['36h', 'Asia/Tokyo', '1970-01-02T13:00Z', '1970-01-02T12:00', '1970-01-04T00:00'],
  ['15m', 'UTC', '1969-12-31T23:50Z', '1969-12-31T23:45', '1970-01-01T00:00'],
])('the %s in %s that holds %s', (period, zone, time, ...bounds) => {
  const { start, end } = periodsOf(period, zone)(parseInstant(time));
  expect([start, end].map((bound) => formatInstant(bound).slice(0, 16))).toEqual(bounds);
});

it.each([
  ['1w', { align: 'utc' }, '2024-01-10T00:00Z', '2024-01-04T00:00', '2024-01-11T00:00'],
  ['month', { offset: '6h' }, '2024-04-01T03:59Z', '2024-03-01T05:00', '2024-04-01T04:00'],
  ['8h', { offset: '-2h' }, '2024-10-27T00:00Z', '2024-10-26T20:00', '2024-10-27T05:00'],
  ['day', { offset: '2h30m' }, '2024-03-31T01:10Z', '2024-03-31T01:00', '2024-04-01T00:30'],
  ['hour', { offset: '30m' }, '2024-03-31T01:10Z', '2024-03-31T00:30', '2024-03-31T01:30'],
] as const)('the %s in Berlin with %j that holds %s', (period, settings, time, ...bounds) => {
  const { start, end } = periodsOf(period, 'Europe/Berlin', settings)(parseInstant(time));
  expect([start, end].map((bound) => formatInstant(bound).slice(0, 16))).toEqual(bounds);
});

it.each([
  ['month', '2023-01-31', ['2022-11-30', '2022-12-31', '2023-01-31', '2023-02-28', '2023-03-31', '2023-04-30']],
  ['quarter', '2023-08-31', ['2023-05-31', '2023-08-31', '2023-11-30', '2024-02-29', '2024-05-31']],
  ['year', '2024-02-29', ['2023-02-28', '2024-02-29', '2025-02-28']],
  ['week', '2024-01-03', ['1969-12-24', '1969-12-31', '1970-01-07']],
  ['30d', '2024-01-03', ['2023-12-04', '2024-01-03', '2024-02-02']],
])('a %s from %s', (period, since, days) => {
  const periods = periodsOf(period, 'UTC', { anchor: 'since' });
  const rules = new SpanRules({ periods });
  const bounds = days.map((day) => parseInstant(`${day}T09:30`));
  const all = [periods(bounds[0], periods.anchoring.anchorOf(Date.parse(`${since}T09:30Z`)))];
  bounds.slice(1).forEach(() => all.push(rules.after(all.at(-1))));
  expect(all.map(({ start }) => start)).toEqual(bounds);
  expect(all.slice(1).map((each) => rules.before(each))).toEqual(all.slice(0, -1));
  expect(all.map(({ start, end }) => periodBounded(periods, { start, end })?.end)).toEqual(all.map(({ end }) => end));
});

it('honours single nanoseconds', () => {
  expect(fixedPeriods(3n)(1711886400000000002n)).toEqual({ start: 1711886400000000000n, end: 1711886400000000003n });
});

const CHANGES = [
  ['America/St_Johns', '2010-11-07T02:31Z'],
  ['Australia/Lord_Howe', '2024-04-06T15:00Z'],
  ['Australia/Lord_Howe', '2024-10-05T15:30Z'],
  ['America/Sao_Paulo', '2018-11-04T03:00Z'],
  ['America/Sao_Paulo', '2019-02-17T02:00Z'],
  ['Asia/Kathmandu', '1985-12-31T18:30Z'],
  ['Pacific/Apia', '2011-12-30T10:00Z'],
  ['Antarctica/Troll', '2024-10-27T01:00Z'],
];

it.each([...CALENDAR_PERIODS, '10s', '20m', '45m', '1h', '90m', '2h', '8h', '3d', '2w', '7m'])(
  '%s periods leave no gap and do not overlap',
  (period) => {
    const around = fc.bigInt({ min: -(10n ** 13n), max: 10n ** 13n });
    const offsets = fc.constantFrom('0', '10m', '2h15m', '-30m');
    const since = fc.option(fc.integer({ min: 0, max: 2e6 }));
    const property = fc.property(
      fc.constantFrom(...CHANGES),
      around,
      offsets,
      since,
      ([zone, at], shift, offset, minute) => {
        const fresh = () => periodsOf(period, zone, { offset, anchor: minute === null ? undefined : 'since' });
        const anchor = fresh().anchoring?.anchorOf(minute * 60_000);
        const time = parseInstant(at) + shift;
        const found = fresh()(time, anchor);
        const { start, end } = found;
        expect(start <= time && time < end).toBe(true);
        expect([fresh()(start, anchor), fresh()(end - 1n, anchor)]).toEqual([found, found]);
        expect([fresh()(start - 1n, anchor).end, fresh()(end, anchor).start]).toEqual([start, end]);
      }
    );
    fc.assert(property, { ...SEEDED, numRuns: 200 });
  }
);
