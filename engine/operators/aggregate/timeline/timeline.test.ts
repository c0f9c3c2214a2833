import { flushing, orders } from '../../../testing/arrivals';
import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, type Json } from '../../../testing/test-engine';

const HOUR = 3600;
const reading = (seconds: number, v: number, k = 'a') => ({ k, v, t: at(seconds) });
const hourly = (values: Json, rest: Json = {}) => ({ aggregate: { groupBy: 'k', period: 'hour', values, ...rest } });
const COUNTER = { grown: { op: 'increase', field: 'v' } };
const LEVEL = { area: { op: 'integral', field: 'v', per: 'hour' } };
const COUNT = { n: { op: 'count' }, top: { op: 'max', field: 'v' } };

/** Each result's value, by the hours from the clock's start to its own. */
async function byHour(engine: TestEngine, value: string, stream = 's') {
  const results = await engine.results('', stream);
  const hourOf = ({ meta }: Json) => (Date.parse(meta.start) - Date.parse(at(0))) / 1000 / HOUR;
  return results.map((result) => [hourOf(result), result[value]]).sort(([one], [other]) => one - other);
}

const revisions = async (engine: TestEngine) =>
  (await engine.results('combine=false')).map(({ meta }) => meta.revision);

describe.each([
  ['in its buffer', {}],
  ['in the store', { spillAboveKb: 0 }],
])('with the archive %s', (_, settings) => {
  const running = (...functions: Json[]) => TestEngine.running(functions, ON_EVENT_TIME, { settings });

  it('carries a counter across periods and gaps, in any order of arrival', async () => {
    const engine = await running(hourly(COUNTER));
    const readings = [
      [-900, 100],
      [-899, 150],
      [-500, 20],
      [-3, 50],
    ] as const;
    for (const index of readings.keys()) {
      await flushing(
        engine,
        ...orders([...readings]).map((order, group) => {
          const [hour, v] = order[index] as (typeof readings)[number];
          return reading(hour * HOUR, v, `group ${group}`);
        })
      );
      await engine.restart();
    }
    const expected = [
      [-900, null],
      [-899, 50],
      [-500, 20],
      [-3, 30],
    ];
    expect(await byHour(engine, 'grown')).toEqual(expected.flatMap((row) => Array(24).fill(row)));
  });

  it('revises a following period only where a late reading changes it', async () => {
    const engine = await running(hourly(COUNTER));
    await flushing(
      engine,
      reading(-3 * HOUR, 10),
      reading(-2.5 * HOUR, 20),
      reading(-2 * HOUR, 50),
      reading(-HOUR, 60)
    );
    await flushing(engine, reading(-2.8 * HOUR, 15));
    await flushing(engine, reading(-2.1 * HOUR, 20));
    expect(await revisions(engine)).toEqual([1, 1, 1, 2, 3]);
    await flushing(engine, reading(-2.05 * HOUR, 45));
    expect(await byHour(engine, 'grown')).toEqual([
      [-3, 35],
      [-2, 5],
      [-1, 10],
    ]);
    expect((await engine.results('combine=false')).at(-1).meta).toMatchObject({
      reason: 'revision',
      previous: { grown: 30 },
    });
  });

  it('fills a silent group by the clock, through a restart, and then stops', async () => {
    const engine = await running(hourly(COUNT, { fill: { for: '3h' } }));
    await engine.send(reading(0, 7));
    await engine.pass('2h1m');
    expect(await engine.sessions()).toMatchObject([{ count: 0, start: at(2 * HOUR) }]);
    await engine.restart();
    await engine.pass('10h');
    expect(await byHour(engine, 'n')).toEqual([
      [0, 1],
      [1, 0],
      [2, 0],
      [3, 0],
    ]);
    const { meta, top } = (await engine.results())[1];
    expect([top, meta.count, meta.withdrawn, meta.lastEventAt]).toEqual([null, 0, undefined, null]);
    expect(await engine.sessions()).toEqual([]);
    expect(await engine.account()).toMatchObject({ in: 1, released: 1 });

    await engine.send(reading(2.5 * HOUR, 9));
    await engine.pass('2h');
    expect(await byHour(engine, 'n')).toEqual([
      [0, 1],
      [1, 0],
      [2, 1],
      [3, 0],
      [4, 0],
      [5, 0],
    ]);
    expect(await revisions(engine)).toEqual([1, 1, 1, 1, 2, 1, 1]);
  });

  it('holds a level until a late reading ends it, and has the month follow', async () => {
    const monthly = { aggregate: { groupBy: 'k', period: 'month', values: { area: { op: 'sum', field: 'area' } } } };
    const engine = await TestEngine.start({ settings });
    const branch = { name: 'b', from: 's', functions: [{ name: 'm', ...monthly }] };
    await engine.ok('PUT', S, solutionOf([hourly(LEVEL, { fill: { for: '4h' } })], ON_EVENT_TIME, branch));
    await flushing(engine, reading(-9.5 * HOUR, 10));
    expect(await byHour(engine, 'area')).toEqual([
      [-10, 5],
      [-9, 10],
      [-8, 10],
      [-7, 10],
      [-6, 5],
    ]);
    await flushing(engine, reading(-7.75 * HOUR, 2));
    expect(await byHour(engine, 'area')).toEqual([
      [-10, 5],
      [-9, 10],
      [-8, 4],
      [-7, 2],
      [-6, 2],
      [-5, 2],
      [-4, 0.5],
    ]);
    await engine.ok('POST', `${S}/sessions/flush`, { targets: [{ stream: 'b', function: 'm' }] });
    expect(await engine.results('', 'b')).toMatchObject([{ area: 25.5 }]);
  });

  it('slides, and revises each period that a late event lies in', async () => {
    const values = { n: { op: 'count' }, mean: { op: 'avg', field: 'v' } };
    const engine = await running({
      aggregate: { groupBy: 'k', period: '5m', every: '10s', fill: { for: '1h' }, values },
    });
    const ending = async (seconds: number) =>
      (await engine.results('limit=1000')).find(({ meta }) => meta.end === at(seconds));
    await engine.send(reading(0, 10));
    await engine.pass('4m');
    await engine.send(reading(240, 20));
    await engine.pass('30s');
    await engine.restart();
    await engine.pass('6m');
    expect(await ending(300)).toMatchObject({ mean: 15, meta: { start: at(0), count: 2, revision: 1 } });
    expect(await ending(310)).toMatchObject({ mean: 20 });
    expect(await ending(550)).toMatchObject({ n: 0, mean: null });

    await engine.send(reading(255, 30));
    await engine.pass('1m');
    expect(await ending(250)).toMatchObject({ mean: 15, meta: { revision: 1 } });
    expect(await ending(300)).toMatchObject({ mean: 20, meta: { revision: 2 } });
    expect(await ending(550)).toMatchObject({ n: 1, mean: 30 });
    expect(await ending(560)).toMatchObject({ n: 0, meta: { revision: 1 } });
    expect(await engine.account()).toMatchObject({ in: 3, released: 3 });
  });

  it('gives every sliding period of an event on a flush, and takes a late one after the group has lapsed', async () => {
    const engine = await running(hourly(COUNT, { period: '3h', every: '1h' }));
    await flushing(engine, reading(-5 * HOUR, 1), reading(-9 * HOUR, 2));
    expect(await engine.sessions()).toEqual([]);
    await flushing(engine, reading(-7 * HOUR, 5));
    const tops = [
      [-11, 2],
      [-10, 2],
      [-9, 5],
      [-8, 5],
      [-7, 5],
      [-6, 1],
      [-5, 1],
    ];
    expect(await byHour(engine, 'top')).toEqual(tops);
    expect(await revisions(engine)).toEqual([1, 1, 1, 1, 1, 1, 2, 1, 2]);
  });
});

describe('empty sessions', () => {
  const FILLED = hourly(LEVEL, { fill: { for: '1d' } });

  it('do not bill a period that has not begun, however often they are flushed', async () => {
    const engine = await TestEngine.running([FILLED], ON_EVENT_TIME);
    await flushing(engine, reading(0, 10));
    expect(await engine.act('flush')).toMatchObject({ affected: 0 });
    expect(await byHour(engine, 'area')).toEqual([[0, 10]]);
  });

  it('take the place of a deleted session, end the filling when deleted, and give way to an undo', async () => {
    const engine = await TestEngine.running([FILLED], ON_EVENT_TIME);
    await engine.send(reading(0, 10));
    await engine.pass('90m');
    await engine.send(reading(1.5 * HOUR, 20));
    const { activity } = await engine.act('delete');
    expect(await engine.sessions()).toMatchObject([{ count: 0 }]);
    await engine.ok('POST', `${S}/sessions/undo`, { activity });
    expect(await engine.sessions()).toMatchObject([{ count: 1, firstEventAt: at(1.5 * HOUR) }]);
    await engine.pass('1h');
    await engine.act('delete');
    await engine.pass('5h');
    expect(await byHour(engine, 'area')).toEqual([
      [0, 10],
      [1, 15],
    ]);
  });

  it('go on through an edit that adds and renames values, and go with the fill', async () => {
    const engine = await TestEngine.running([FILLED], ON_EVENT_TIME);
    await engine.send(reading(0, 10));
    await engine.pass('90m');
    const edited = hourly({ ...COUNT, held: LEVEL.area }, { fill: { for: '1d' } });
    await engine.ok('PUT', S, solutionOf([edited], ON_EVENT_TIME));
    await engine.restart();
    await engine.pass('1h');
    expect((await engine.results()).at(-1)).toMatchObject({ n: 0, held: 10 });
    await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([hourly(COUNT)], ON_EVENT_TIME));
    await engine.restart();
    expect(await engine.sessions()).toEqual([]);
  });

  it('give way to a change of period with a flush', async () => {
    const engine = await TestEngine.running([FILLED], ON_EVENT_TIME);
    await engine.send(reading(0, 10));
    await engine.ok(
      'PUT',
      `${S}?flush=true`,
      solutionOf([hourly(LEVEL, { period: 'day', fill: { for: '1d' } })], ON_EVENT_TIME)
    );
    await engine.restart();
    expect(await engine.sessions()).toEqual([]);
    expect(await byHour(engine, 'area')).toEqual([[0, 10]]);
  });
});

it('revises its own sliding periods once an edit that ended the sliding has been undone', async () => {
  const sliding = hourly(COUNT, { period: '2h', every: '1h' });
  const engine = await TestEngine.running([sliding], ON_EVENT_TIME);
  await flushing(engine, reading(0, 1));
  for (const aggregate of [hourly(COUNT), sliding]) {
    await engine.ok('PUT', `${S}?flush=true`, solutionOf([aggregate], ON_EVENT_TIME));
    await engine.restart();
  }
  await flushing(engine, reading(HOUR, 2));
  expect(await byHour(engine, 'n')).toEqual([
    [-1, 1],
    [0, 2],
    [1, 1],
  ]);
});

it('leaves the sliding periods from before an edit alone, where a late event does not lie in them', async () => {
  const sliding = (op: string) => hourly({ x: { op, field: 'v' } }, { period: '2h', every: '1h', fill: { for: '1h' } });
  const engine = await TestEngine.running([sliding('max')], ON_EVENT_TIME, { settings: { sliceSize: 1 } });
  await flushing(engine, reading(-10 * HOUR, 5));
  await engine.ok('PUT', S, solutionOf([sliding('min')], ON_EVENT_TIME));
  await flushing(engine, reading(-12 * HOUR, 2));
  expect(await byHour(engine, 'x')).toContainEqual([-10, 5]);
});

it('starts a counter afresh that was taken out and put back', async () => {
  const engine = await TestEngine.running([hourly(COUNTER)], ON_EVENT_TIME);
  await flushing(engine, reading(-9 * HOUR, 1));
  await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([hourly(COUNT)], ON_EVENT_TIME));
  await flushing(engine, reading(-8 * HOUR, 50));
  await engine.ok('PUT', S, solutionOf([hourly({ ...COUNT, ...COUNTER })], ON_EVENT_TIME));
  await engine.restart();
  await flushing(engine, reading(-8.5 * HOUR, 20));
  await flushing(engine, reading(-6 * HOUR, 60), reading(-5 * HOUR, 62));
  expect((await byHour(engine, 'grown')).slice(-2)).toEqual([
    [-6, null],
    [-5, 2],
  ]);
});

it("keeps a counter's last reading through an edit of another value, and a late event from before it", async () => {
  const engine = await TestEngine.running([hourly({ ...COUNTER, ...COUNT })], ON_EVENT_TIME);
  await flushing(engine, reading(-9 * HOUR, 10));
  await engine.ok(
    'PUT',
    S,
    solutionOf([hourly({ ...COUNTER, ...COUNT, top: { op: 'min', field: 'v' } })], ON_EVENT_TIME)
  );
  await flushing(engine, reading(-8.5 * HOUR, 12));
  await flushing(engine, reading(-7 * HOUR, 30));
  await flushing(engine, reading(-6.5 * HOUR, 31));
  expect((await byHour(engine, 'grown')).at(-1)).toEqual([-7, 21]);
});

describe('a counter whose period is edited', () => {
  const edit = (engine: TestEngine, period: string) =>
    engine.ok('PUT', S, solutionOf([hourly(COUNTER, { period })], ON_EVENT_TIME));

  it('goes on across a gap for a new group with an old reading, and past a late reading of another', async () => {
    const engine = await TestEngine.running([hourly(COUNTER)], ON_EVENT_TIME);
    await flushing(engine, reading(-20 * HOUR, 20, 'old'));
    await edit(engine, '2h');
    await flushing(engine, reading(-30 * HOUR, 10), reading(-30 * HOUR, 5, 'old'));
    await flushing(engine, reading(-4 * HOUR, 64), reading(-2 * HOUR, 27, 'old'));
    expect((await byHour(engine, 'grown')).slice(-2)).toEqual([
      [-4, 54],
      [-2, 7],
    ]);
  });

  it('does not count again, after a rollback, what the other periods have', async () => {
    const engine = await TestEngine.running([hourly(COUNTER)], ON_EVENT_TIME);
    await flushing(engine, reading(-9 * HOUR, 20));
    await edit(engine, '2h');
    await flushing(engine, reading(-4 * HOUR, 37));
    await edit(engine, 'hour');
    for (const [hour, v] of [
      [-1, 40],
      [-8.5, 20],
      [-0.5, 41],
    ]) {
      await flushing(engine, reading(hour * HOUR, v));
    }
    expect((await byHour(engine, 'grown')).slice(-2)).toEqual([
      [-4, 17],
      [-1, 4],
    ]);
  });
});

describe('with a short retention', () => {
  const BRIEF = { ...ON_EVENT_TIME, retention: '5h' };

  it('shares the growth since an expired reading with a late one', async () => {
    const engine = await TestEngine.running([hourly(COUNTER)], BRIEF);
    await flushing(engine, reading(0, 10));
    await engine.pass('30h');
    await flushing(engine, reading(30 * HOUR, 27));
    await flushing(engine, reading(20 * HOUR, 20));
    expect(await byHour(engine, 'grown')).toEqual([
      [20, 10],
      [30, 7],
    ]);
  });

  it('goes on from an expired reading, whatever comes for the time before it', async () => {
    const engine = await TestEngine.running([hourly(COUNTER)], BRIEF);
    await flushing(engine, reading(0, 10));
    await engine.pass('30h');
    await flushing(engine, reading(-5 * HOUR, 3));
    await flushing(engine, reading(30 * HOUR, 27));
    expect((await byHour(engine, 'grown')).at(-1)).toEqual([30, 17]);
  });

  it('gives whole results after a flush of an event that is days ahead', async () => {
    const engine = await TestEngine.running([hourly(COUNT, { period: '2h', every: '1h' })], BRIEF);
    await flushing(engine, reading(0, 1), reading(100 * HOUR, 1, 'ahead'));
    await engine.pass('30h');
    await flushing(engine, reading(30 * HOUR, 1));
    expect((await engine.results()).map(({ meta }) => meta.partial)).toEqual([undefined, undefined]);
  });
});

it('fills the gaps after late events a few groups at a time', async () => {
  const engine = await TestEngine.running([hourly(COUNT, { fill: { for: '20h' } })], ON_EVENT_TIME, {
    settings: { sliceSize: 20 },
  });
  await flushing(engine, reading(0, 1), reading(0, 1, 'b'));
  await flushing(engine, reading(-50 * HOUR, 1), reading(-50 * HOUR, 1, 'b'));
  // The results of one slice leave in the order of their periods.
  expect((await engine.results()).map(({ k }) => k).join('')).toBe(`ab${'a'.repeat(21)}${'b'.repeat(21)}`);
});

it('gives first revisions for old readings that come shuffled in one request', async () => {
  const engine = await TestEngine.running([hourly(COUNTER, { fill: { for: '2h' } })], ON_EVENT_TIME);
  await engine.send(...[-4, -20, -9, -10, -5].map((hour) => reading(hour * HOUR + 59 * -hour, 100 + hour)));
  await engine.pass('3h');
  expect(new Set(await revisions(engine))).toEqual(new Set([1]));
  expect((await byHour(engine, 'grown')).filter(([, grown]) => grown)).toEqual([
    [-10, 10],
    [-9, 1],
    [-5, 4],
    [-4, 1],
  ]);
});

it('goes on from one session to the next where other rules close them', async () => {
  const engine = await TestEngine.running([hourly(COUNTER, { period: undefined, close: { count: 2 } })], ON_EVENT_TIME);
  await engine.send(reading(-50, 10), reading(-40, 20), reading(-30, 50));
  await engine.restart();
  await engine.send(reading(-20, 60), reading(-45, 15), reading(-10, 61));
  expect((await engine.results()).map(({ grown }) => grown)).toEqual([10, 40, 1]);
});

it.each([
  [{ period: 'day', every: '1s' }, 'at most 3,600 steps, and day every 1s has 86,400'],
  [{ period: '5m', every: '7s' }, 'a whole multiple'],
  [{ period: '5m', every: '10m' }, 'a whole multiple'],
  [{ period: 'month', every: 'day' }, 'no fixed length'],
  [{ period: '10s', fill: { for: '30d' } }, 'at most 10,000 periods, and 30d would give 259,200'],
  [{ period: undefined, fill: { for: '1h' } }, 'needs a "period"'],
  [{ fill: { for: '1h' }, close: { idle: '5m' } }, 'cannot go with "close.idle"'],
  [{ values: LEVEL }, 'integral needs "fill"'],
])('refuses %j', async (settings, message) => {
  const engine = await TestEngine.start();
  const { status, body } = await engine.call('PUT', S, solutionOf([hourly(COUNT, settings)], ON_EVENT_TIME));
  expect([status, body.detail]).toEqual([400, expect.stringContaining(message)]);
});
