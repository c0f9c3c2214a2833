import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../model/duration';
import { SqliteStore } from '../../../store/sqlite/sqlite-store';
import { Recording, siteNamed } from '../testing/recording';

const START_MS = Date.UTC(2024, 0);
const [A, B] = ['a', 'b'].map(siteNamed);
const SHORT = { interval: '10m', retention: '3h', hourly: '2d', daily: '30d' };
const iso = (ms: number) => new Date(START_MS + ms).toISOString();

let folder: string;
let store: SqliteStore;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'weir-'));
  store = new SqliteStore(folder);
});

afterEach(async () => {
  await store.close();
  rmSync(folder, { recursive: true });
});

/** Samples the node "a" every ten minutes. `valueAt` gives NaN for no number, and undefined while the engine is away. */
async function recorded(
  history,
  lengthMs: number,
  valueAt: (ms: number) => number | undefined,
  coarsenMs = 5 * HOUR_MS
) {
  const recording = await Recording.start(store, START_MS, { history, kpis: ['up', 'one'] });
  const samples: number[][] = [];
  for (let ms = 0; ms <= lengthMs; ms += 10 * MINUTE_MS) {
    const value = valueAt(ms);
    if (value !== undefined) {
      samples.push([ms, value]);
      await recording.sample(START_MS + ms, [A], [value, 1]);
    }
    if (ms % coarsenMs === 0 || ms === lengthMs) {
      await recording.coarsen();
    }
  }
  return { recording, samples };
}

test.each([
  ['are kept for longer', SHORT],
  ['only make reads quick', { interval: '10m', retention: '30d' }],
])('where steps %s, each point is what its samples give, for every reducer', async (_, history) => {
  const wave = (ms: number) => ((ms / MINUTE_MS) * 7919) % 101;
  const isAway = (ms: number) => ms > 29 * HOUR_MS && ms < 41.5 * HOUR_MS;
  const { recording, samples } = await recorded(history, 5.3 * DAY_MS - 2 * MINUTE_MS, (ms) =>
    isAway(ms) ? undefined : wave(ms) < 20 ? NaN : wave(ms)
  );
  const sumOf = (values: number[]) => values.reduce((sum, value) => sum + value);
  const reducers = {
    avg: (values) => sumOf(values) / values.length,
    sum: sumOf,
    min: (values) => Math.min(...values),
    max: (values) => Math.max(...values),
    count: (values) => values.length,
    last: (values) => values.at(-1),
  };
  for (const [fromMs, toMs, maxPoints] of [
    [0, 6 * DAY_MS, 1],
    [0, 6 * DAY_MS, 7],
    [0, 6 * DAY_MS, 1000],
    [DAY_MS, 100 * HOUR_MS, 3],
    [97 * HOUR_MS, 126.5 * HOUR_MS, 1],
    [97 * HOUR_MS, 126.5 * HOUR_MS, 11],
  ]) {
    for (const [reducer, reduce] of Object.entries(reducers)) {
      const [{ times, kpis }] = await recording.read({ from: iso(fromMs), to: iso(toMs), maxPoints, reducer });
      const ends = times.map((ms) => ms - START_MS);
      const expected = ends.map((endMs, at) => {
        const own = samples.filter(([ms, value]) => ms > (ends[at - 1] ?? fromMs - 1) && ms <= endMs && value >= 0);
        return own.length === 0 ? null : reduce(own.map(([, value]) => value));
      });
      expect(kpis.up).toEqual(expected);
      expect(ends.at(-1)).toBe(samples.findLast(([ms]) => ms < toMs)![0]);
      expect(kpis.one.filter((value) => value !== null).length).toBeLessThanOrEqual(maxPoints);
    }
  }
});

test('an outage of one sample and a time without an engine both show after the samples have gone', async () => {
  const { recording } = await recorded(SHORT, 8 * DAY_MS, (ms) =>
    ms >= 2 * DAY_MS && ms < 4 * DAY_MS ? undefined : ms === 30 * HOUR_MS ? 0 : 99.9
  );
  const [{ kpis, min }] = await recording.read({ to: iso(5 * DAY_MS), maxPoints: 5, extremes: 'true' });
  expect(min!.up).toEqual([99.9, 0, null, 99.9]);
  expect(kpis.up).toEqual([99.9, expect.closeTo((99.9 * 143) / 144, 9), null, 99.9]);
  const [zoomed] = await recording.read({ from: iso(29 * HOUR_MS), to: iso(31 * HOUR_MS), reducer: 'min' });
  expect(zoomed.kpis.up).toEqual([0]);
});

test('the disk stops growing once the longest retention is reached', async () => {
  const { recording } = await recorded({ ...SHORT, daily: '3d' }, 0, () => 1);
  const bytesAfter = async (fromDay: number, toDay: number) => {
    for (let hour = 24 * fromDay + 1; hour <= 24 * toDay; hour++) {
      await recording.sample(START_MS + hour * HOUR_MS, [A], [1, 1]);
      await (hour % 12 === 0 ? recording.coarsen() : undefined);
    }
    return recording.bytes();
  };
  const full = await bytesAfter(0, 5);
  expect(await bytesAfter(5, 8)).toEqual(full);
});

test('samples that were stored without steps get theirs before they expire', async () => {
  const { recording, samples } = await recorded(SHORT, 3 * DAY_MS, () => 1, Infinity);
  await recording.sample(START_MS + 3 * DAY_MS + 1, [B], [1, 1]);
  await recording.coarsen();
  expect((await recording.read({ key: 'a', maxPoints: 1, reducer: 'count' }))[0].kpis.up).toEqual([samples.length]);
  expect((await recording.read({ key: 'a' }))[0].times.length).toBeLessThan(100);
});

test('a definition that sets only the retention keeps nothing for longer, and shows all that it keeps', async () => {
  const { recording } = await recorded({ interval: '10m', retention: '51h' }, 4 * DAY_MS, () => 1);
  expect((await recording.read({ maxPoints: 1, reducer: 'count' }))[0].kpis.up).toEqual([51 * 6]);
  expect((await recording.read({}))[0].times).toHaveLength(51 * 6);
});

test('steps that are asked for later take the samples that a shorter retention drops', async () => {
  const { recording, samples } = await recorded({ interval: '10m', retention: '30d' }, 3 * DAY_MS, () => 1);
  expect(await recording.edit({ history: { ...SHORT, daily: '90d' }, kpis: ['up', 'one'] })).toHaveLength(1);
  await recording.coarsen();
  expect((await recording.read({ maxPoints: 1, reducer: 'count' }))[0].kpis.up).toEqual([samples.length]);
});

test('after an edit of the interval, a mean weighs each sample by its time', async () => {
  const { recording } = await recorded(SHORT, 50 * MINUTE_MS, () => 100);
  await recording.edit({ history: { ...SHORT, interval: '1m' }, kpis: ['up', 'one'] });
  for (let minute = 60; minute < 120; minute++) {
    await recording.sample(START_MS + minute * MINUTE_MS, [A], [0, 1]);
  }
  for (const day of [3, 4, 5]) {
    await recording.sample(START_MS + day * DAY_MS, [B], [0, 1]);
    await recording.coarsen();
  }
  expect((await recording.read({ key: 'a' }))[0].kpis.up).toEqual([100, 0]);
  expect((await recording.read({ key: 'a', maxPoints: 1 }))[0].kpis.up).toEqual([50]);
});

test('edits reach the steps too, and say what they lose of them', async () => {
  const { recording, samples } = await recorded(SHORT, 5 * DAY_MS, () => 7);
  const total = async () => (await recording.read({ maxPoints: 1, reducer: 'count' }))[0].kpis;
  expect(await recording.edit({ history: SHORT, kpis: ['one'] })).toEqual([`${samples.length} of t/up: it is removed`]);
  expect(await recording.edit({ history: { ...SHORT, interval: '2h' }, kpis: ['up', 'one'] })).toEqual([]);
  expect(await total()).toEqual({ up: [null], one: [samples.length] });

  expect(await recording.edit({ history: { ...SHORT, hourly: '1d' }, kpis: ['one'] })).toEqual([
    '144 of t/site: the retention of hourly history is shortened',
  ]);
  expect(await total()).toEqual({ one: [samples.length] });
  expect(await recording.edit({ history: { interval: '10m', retention: '3h' }, kpis: ['one'] })).toHaveLength(2);
  await recording.edit({ history: SHORT, kpis: ['one'] });
  expect(await total()).toEqual({ one: [18] });
});
