import { at, S, START, type TestEngine } from '../../../testing/test-engine';

import { eventually, fleet, KPIS, rootOf, sampleAfter, startFleet } from '../testing/fleet';

const seriesOf = (engine: TestEngine, query = '') => engine.items(`/topologies/t/history?${query}`);
const secondsOf = ({ times }: { times: number[] }) => times.map((ms) => (ms - Date.parse(START)) / 1000);

async function recording(values: number[], history = {}) {
  const engine = await startFleet({ history: { interval: '10s', ...history } });
  for (const v of values) {
    await engine.send({ id: 1, site: 'A', title: `Site at ${v}`, v }, { id: 2, site: 'B', v: 100 });
    await sampleAfter(engine, '10s');
  }
  return engine;
}

test('each interval gives a point for every node above the leaves, and they outlast a restart', async () => {
  const engine = await recording([1, 2, 3]);
  await engine.restart();
  const [series] = await seriesOf(engine, 'level=site&key=A');
  expect(series).toMatchObject({ label: 'Site at 3', path: [{ level: 'all' }], kpis: { sum: [1, 2, 3] } });
  expect(secondsOf(series)).toEqual([10, 20, 30]);
  expect(await seriesOf(engine, `from=${at(20)}&to=${at(30)}`)).toMatchObject([{ level: 'all', kpis: { sum: [102] } }]);
  expect(await seriesOf(engine, `level=site&under=${encodeURIComponent('{"site":["B"]}')}`)).toMatchObject([
    { id: 'B' },
  ]);
  expect(await seriesOf(engine, 'level=device')).toEqual([]);
});

test('a long series has a point for each step, which is the mean unless a reducer is given', async () => {
  const engine = await recording([1, 2, 3, 4, 5, 6]);
  expect(await seriesOf(engine, 'maxPoints=3&extremes=true')).toMatchObject([
    { kpis: { sum: [101.5, 103.5, 105.5] }, min: { sum: [101, 103, 105] }, max: { sum: [102, 104, 106] } },
  ]);
  expect(await seriesOf(engine, 'maxPoints=3&reducer=last')).toMatchObject([{ kpis: { sum: [102, 104, 106] } }]);
});

test('a time without samples shows as a gap, and points past the retention go', async () => {
  const engine = await recording([1, 2], { retention: '65s' });
  await sampleAfter(engine, '60s');
  const [series] = await seriesOf(engine);
  expect([secondsOf(series), series.kpis.sum]).toEqual([
    [20, 30, 80],
    [102, null, 102],
  ]);
});

test('an hour outlasts its samples, also if the engine was restarted within it', async () => {
  const engine = await recording([1, 2], { retention: '15s', hourly: '1d' });
  await engine.restart();
  await engine.send({ id: 1, site: 'A', v: 6 });
  await sampleAfter(engine, '10s');
  await sampleAfter(engine, '1h');
  const hour = await eventually(async () => {
    await sampleAfter(engine, '10s');
    const [series] = await seriesOf(engine, `to=${at(3600)}&extremes=true`);
    return series.times.length === 1 && series;
  });
  expect(hour).toMatchObject({ kpis: { sum: [103] }, min: { sum: [101] }, max: { sum: [106] } });
});

test('only the levels that fit in maxNodes are kept', async () => {
  const engine = await recording([1], { maxNodes: 2 });
  expect(await seriesOf(engine, 'level=site')).toEqual([]);
  expect((await engine.items('/topologies'))[0].levels.map(({ history }: { history: boolean }) => history)).toEqual([
    false,
    false,
    true,
  ]);
});

test('a KPI that is added has no earlier points, and a deleted topology takes its history along', async () => {
  const engine = await recording([1]);
  const edited = fleet({ history: { interval: '10s' }, kpis: [{ name: 'n', op: 'count' }, ...KPIS] });
  await engine.ok('PUT', S, edited);
  await sampleAfter(engine, '10s');
  expect((await seriesOf(engine))[0].kpis).toEqual({ n: [null, 2], sum: [101, 101] });
  await engine.ok('PUT', `${S}?allowLoss=true`, { ...edited, topologies: [] });
  await engine.ok('PUT', S, edited);
  expect(await seriesOf(engine)).toEqual([]);
});

describe.each([
  ['3650d', '-3650d'],
  ['-20s', '20s'],
  ['-3650d', '3650d'],
])('a clock that is wrong by %s for a moment', (there, back) => {
  test('costs no sample, misdates none and holds none up', async () => {
    const engine = await recording([1, 2]);
    await engine.jump(there);
    await sampleAfter(engine, '10s');
    await engine.jump(back);
    await engine.send({ id: 1, site: 'A', v: 3 });
    await sampleAfter(engine, '10s');
    const [series] = await seriesOf(engine);
    expect([secondsOf(series), series.kpis.sum]).toEqual([
      [10, 20, 30, 40],
      [101, 102, 102, 103],
    ]);
  });

  test('turns no leaf stale, and leaves none stuck or fresh for good', async () => {
    const engine = await startFleet({ staleAfter: '1m' }, { time: { field: 't' } });
    await engine.send({ id: 1, v: 1, t: at(-5) });
    await engine.jump(there);
    await engine.send({ id: 2, v: 10, t: new Date(engine.clock.timeMs).toISOString() });
    expect(await rootOf(engine)).toMatchObject({ kpis: { sum: 11 }, stale: 0 });
    await engine.jump(back);
    await engine.send({ id: 2, v: 20, t: at(-1) });
    expect(await rootOf(engine)).toMatchObject({ kpis: { sum: 21 }, stale: 0 });
    await engine.pass('61s');
    expect((await rootOf(engine)).stale).toBe(2);
  });
});
