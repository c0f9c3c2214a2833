import { HOUR_MS } from '../model/duration';
import { summing, TestEngine } from '../testing/test-engine';

import { between, notices, points, refusal } from './testing/asking';

const FIRST_CUT = 'The first point is incomplete: the time range starts within its step.';
const LAST_CUT = 'The last point is incomplete: the time range ends within its step.';
const LAST_OPEN = 'The last point is incomplete: its step is still open.';
const wider = (step, period) =>
  `The step (${step}) is wider than the period (${period}), so a point can stand for several.`;

const sums = (step?) => ({ queryType: 'resultValues', values: ['sum'], step });

/** A 1 in each hour from `start` on. */
async function runningHours(start, hours, { zone = 'UTC', period = 'hour' } = {}) {
  const engine = await TestEngine.running([summing({ period })], { time: { field: 't', zone } });
  await engine.send(
    ...Array.from({ length: hours }, (_, hour) => ({
      k: 'A',
      v: 1,
      t: new Date(Date.parse(start) + hour * HOUR_MS).toISOString(),
    }))
  );
  await engine.act('flush');
  return engine;
}

test("a set step holds whatever the panel's width, and follows the stream's zone", async () => {
  const engine = await runningHours('2021-03-26T23:00Z', 71, { zone: 'Europe/Berlin' });
  const range = between('2021-03-26T23:00Z', '2021-03-29T22:00Z');
  const days = [
    ['2021-03-26T23:00:00.000Z', 24],
    ['2021-03-27T23:00:00.000Z', 23],
    ['2021-03-28T22:00:00.000Z', 24],
  ];

  for (const panel of [{ maxDataPoints: 1 }, { intervalMs: 100 * HOUR_MS }, {}]) {
    expect((await points(engine, sums('day'), { ...range, ...panel })).A).toEqual(days);
    expect((await points(engine, sums('1d'), { ...range, ...panel })).A).toEqual(days);
    expect((await points(engine, sums('period'), { ...range, ...panel })).A).toHaveLength(71);
  }
  expect(await notices(engine, sums('day'), range)).toEqual([wider('day', 'hour')]);
  expect(await notices(engine, sums('period'), range)).toEqual([]);
});

test('a step is rounded up to whole periods, and the notice names the one that is used', async () => {
  const engine = await runningHours('2021-01-01T00:00Z', 4);
  const range = between('2021-01-01T00:00Z', '2021-01-01T04:00Z');

  expect((await points(engine, sums('90m'), range)).A.map(([, sum]) => sum)).toEqual([2, 2]);
  expect(await notices(engine, sums('90m'), range)).toEqual([wider('2h', 'hour')]);
  expect(await notices(engine, sums(), { ...range, intervalMs: 2 * HOUR_MS })).toEqual([wider('2h', 'hour')]);
  expect(await notices(engine, sums('15m'), range)).toEqual([]);
  expect(await refusal(engine, sums('daily'), range)).toMatch(/^400 .*step.*expected period, minute/);
});

test("a window's length is told as people write it", async () => {
  const window = { window: { type: 'time', size: 30, unit: 'seconds' } };
  const engine = await TestEngine.running([window, summing({ close: { batchEnd: true } })]);
  await engine.send({ k: 'A', v: 1 });
  await engine.pass('10m');

  expect(await notices(engine, sums('1m'))).toEqual([wider('1m', '30s')]);
});

test('a point that the range cuts is named, but not one whose periods all start in it', async () => {
  const engine = await runningHours('2021-01-01T00:00Z', 48);
  const about = async (step, from, to) =>
    (await notices(engine, sums(step), between(from, to))).filter((text) => text.includes('incomplete'));

  expect(await about('day', '2021-01-01T00:01Z', '2021-01-02T23:00Z')).toEqual([FIRST_CUT, LAST_CUT]);
  expect(await about('day', '2021-01-01T00:00Z', '2021-01-02T23:01Z')).toEqual([]);
  expect(await about('day', '2020-12-30T12:00Z', '2021-01-05T12:00Z')).toEqual([]);
  expect(await about('period', '2021-01-01T00:30Z', '2021-01-01T05:30Z')).toEqual([]);
});

test('a point is open until its step has ended', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute' })]);
  await engine.send({ k: 'A', v: 1 });
  await engine.act('flush');
  expect(await notices(engine, sums('period'))).toEqual([LAST_OPEN]);

  await engine.pass('2m');
  expect(await notices(engine, sums('period'))).toEqual([]);
  expect(await notices(engine, sums('hour'))).toEqual([wider('hour', 'minute'), LAST_OPEN]);

  await engine.pass('1h');
  expect(await notices(engine, sums('hour'))).toEqual([wider('hour', 'minute')]);
});

test('a history takes a step too, and names an incomplete point only where it adds up', async () => {
  const engine = await TestEngine.running([summing()]);
  const startMs = engine.clock.timeMs;
  for (let minute = 0; minute < 25; minute++) {
    await engine.send({ k: 'A', v: 1 });
    await engine.pass('1m');
  }
  const query = {
    queryType: 'metrics',
    metrics: ['eventsReceived'],
    mode: 'history',
    counters: 'increase',
    step: '10m',
  };
  const range = { from: startMs + 5 * 60_000, maxDataPoints: 1 };

  expect((await points(engine, query, range))['test s'].map(([, rise]) => rise)).toEqual([5, 10, 6]);
  expect(await notices(engine, query, range)).toEqual([FIRST_CUT, LAST_OPEN]);
  expect(await notices(engine, { ...query, counters: 'rate' }, range)).toEqual([]);
});
