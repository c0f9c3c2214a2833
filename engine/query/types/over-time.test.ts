import { ON_EVENT_TIME, S, START, TestEngine, at, solutionOf, type Json } from '../../testing/test-engine';
import { columns, notices, numbers, points } from '../testing/asking';

const [MINUTE, HOUR] = [60, 3600];
const reading = (seconds: number, v: number, k = 'a') => ({ k, v, t: at(seconds) });
const aggregate = (period: string | undefined, values: Json, rest: Json = {}) => ({
  aggregate: { groupBy: 'k', period, values, ...rest },
});
const GROWN = { grown: { op: 'increase', field: 'v' } };
const AREA = { area: { op: 'integral', field: 'v', per: 'hour' } };
const SUM = { sum: { op: 'sum', field: 'v' } };
const soFar = (engine: TestEngine, rest: Json = {}) => numbers(engine, { queryType: 'periodSoFar', ...rest });
const shown = async (engine: TestEngine, query = 'sort=start') =>
  (await engine.sessions(query)).map(({ values }) => Object.values(values)[0]);
const range = (from: number, to: number, rest: Json = {}) => ({
  from: Date.parse(at(from)),
  to: Date.parse(at(to)),
  ...rest,
});

async function flushing(engine: TestEngine, ...events: Json[]) {
  await engine.send(...events);
  await engine.act('flush');
}

describe.each([
  ['in its buffer', {}],
  ['in the store', { spillAboveKb: 0 }],
])('with the archive %s', (_, settings) => {
  const running = (...functions: Json[]) => TestEngine.running(functions, ON_EVENT_TIME, { settings });

  it('shows a counter from the reading before, whether that is released or still open', async () => {
    const engine = await running(aggregate('hour', GROWN));
    await flushing(engine, reading(-5 * HOUR, 100), reading(-5 * HOUR, 0, 'b'));
    await engine.send(reading(-10, 130), reading(0, 135), reading(0, 7, 'b'));
    expect(await shown(engine)).toEqual([30, 5, 7]);
    expect(await shown(engine, 'sort=-values.grown')).toEqual([30, 7, 5]);
    expect(await soFar(engine)).toEqual({ 'a grown': 5, 'b grown': 7 });
    expect(await numbers(engine, { queryType: 'sessionValues' })).toEqual({ 'a grown': 35, 'b grown': 7 });
    expect((await columns(engine, { queryType: 'sessions', sort: 'grown' })).grown).toEqual([5, 7, 30]);
    const [{ id }] = await engine.sessions('sort=start');
    expect((await engine.ok('GET', `${S}/streams/s/functions/f/sessions/${id}`)).values).toEqual({ grown: 30 });
  });

  it('shows a late session with the readings of its result', async () => {
    const engine = await running(aggregate('hour', { ...GROWN, twice: { formula: '2 * grown' } }));
    await engine.pass('30m');
    await flushing(engine, reading(-HOUR, 90), reading(0, 100), reading(20 * MINUTE, 150));
    expect(await soFar(engine)).toEqual({ 'a grown': 60, 'a twice': 120 });
    await engine.ok(
      'PUT',
      S,
      solutionOf([aggregate('hour', { ...GROWN, twice: { formula: '3 * grown' } })], ON_EVENT_TIME)
    );
    // The counter was reset in between.
    await engine.send(reading(10 * MINUTE, 20));
    await engine.restart();
    expect(await shown(engine)).toEqual([160]);
    expect(await soFar(engine)).toEqual({ 'a grown': 160, 'a twice': 320 });
    await engine.act('flush');
    expect(await engine.results(`from=${START}`)).toMatchObject([{ grown: 160, twice: 320 }]);
  });

  it('shows a level up to now, for a silent group too, and after a flush', async () => {
    const engine = await running(
      aggregate('hour', { ...AREA, n: { op: 'count' } }, { fill: { for: '3h' }, grace: '20m' })
    );
    await engine.send(reading(-30 * MINUTE, 8));
    await engine.pass('15m');
    // The hour before is still open, so this one has no session yet.
    expect(await shown(engine)).toEqual([4]);
    expect(await soFar(engine)).toEqual({ 'a area': 2, 'a n': 0 });
    await engine.pass('39m');
    expect(await engine.sessions()).toMatchObject([{ count: 0, firstEventAt: null, values: { area: 7.2 } }]);
    await flushing(engine, reading(30 * MINUTE, 4));
    expect(await soFar(engine)).toEqual({ 'a area': 5.6, 'a n': 1 });
    await engine.pass('4h');
    expect(await soFar(engine)).toEqual({});
  });

  it('shows for a step the period that ends with it, and what its result then is', async () => {
    const values = { ...SUM, ...GROWN, kinds: { op: 'distinct', field: 'v' } };
    const engine = await running(aggregate('5m', values, { every: '1m', grace: '90s' }));
    const expected: Json[] = [];
    for (let minute = 0; minute < 12; minute++) {
      await engine.send(...(minute % 4 === 3 ? [] : [reading(minute * MINUTE, 2 ** minute)]));
      await (minute === 5 && engine.send(reading(3 * MINUTE - 1, 5)));
      await (minute === 8 && engine.restart());
      const now = await soFar(engine);
      expected.push({ sum: now['a sum'], grown: now['a grown'], kinds: now['a kinds'] });
      const step = (await engine.sessions()).find(({ start }) => start === at(minute * MINUTE));
      if (minute % 4 !== 3) {
        expect(step.values).toEqual(expected.at(-1));
        expect(step.slidingPeriod).toMatchObject({ start: at((minute - 4) * MINUTE), count: now['a kinds'] });
        expect(await numbers(engine, { queryType: 'sessionValues' })).toEqual(now);
      }
      await engine.pass('1m');
    }
    await engine.pass('10m');
    const results = (await engine.results()).sort((one, other) => one.meta.start.localeCompare(other.meta.start));
    // The late event has revised the periods before.
    expect(results.slice(5, 12)).toMatchObject(expected.slice(5));
    expect(expected.slice(0, 5).map(({ sum }) => sum)).toEqual([1, 3, 7, 7, 23]);
  });
});

const running = (...functions: Json[]) => TestEngine.running(functions, ON_EVENT_TIME);

it('lets open sessions with other close rules go on from each other', async () => {
  const engine = await running(aggregate('day', GROWN, { close: { idle: '1m' }, grace: '1h' }));
  await flushing(engine, reading(-900, 80), reading(-890, 90));
  await engine.send(reading(-20, 120), reading(-10, 130), reading(-500, 100), reading(-490, 110));
  expect((await engine.sessions('sort=createdAt')).map(({ values }) => values.grown)).toEqual([20, 20]);
  expect(await soFar(engine)).toEqual({ 'a grown': 50 });
  await engine.act('flush');
  expect(await engine.results('combine=true')).toMatchObject([{ grown: 50 }]);
});

it.each([SUM, { ...SUM, ...GROWN }])("takes each group's own period where there are anchors: %j", async (values) => {
  const engine = await running(aggregate('month', values, { anchor: 'since' }));
  const event = (k: string, since: string, day: string, v: number) => ({ k, since, v, t: `2024-${day}T00:00Z` });
  const ofA = (day: string, v: number) => event('a', '2023-01-20', day, v);
  const ofB = (day: string, v: number) => event('b', '2023-03-01', day, v);
  await flushing(engine, ofA('05-19', 1), ofA('05-21', 2), ofB('05-31', 4));
  await engine.send(ofA('06-01', 8), ofB('05-30', 16), ofB('06-01', 32));
  expect(await soFar(engine, { values: ['sum'] })).toEqual({ a: 10, b: 32 });
});

describe('a panel', () => {
  const over = (engine: TestEngine, query: Json, request: Json) =>
    points(engine, { queryType: 'resultValues', ...query }, request);
  const total = (engine: TestEngine, query: Json, request = range(-10 * HOUR, 0)) =>
    numbers(engine, { queryType: 'resultValues', mode: 'total', ...query }, request);

  it('has a point for a filled period, which is no sign of life', async () => {
    const engine = await running(aggregate('hour', { n: { op: 'count' }, ...SUM }, { fill: { for: '2h' } }));
    await flushing(engine, reading(-3 * HOUR, 5));
    const { 'a n': counts, 'a sum': sums } = await over(engine, {}, range(-5 * HOUR, 0));
    expect([counts, sums].map((each) => each.map(([, value]) => value))).toEqual([
      [1, 0, 0],
      [5, null, null],
    ]);
    expect(await total(engine, {})).toEqual({ 'a n': 1, 'a sum': 5 });
    expect(await numbers(engine, { queryType: 'sinceLastResult' })).toEqual({ a: 3 * HOUR });
    expect((await columns(engine, { queryType: 'results' })).n).toEqual([0, 0, 1]);
  });

  it('adds up growth and area, and rates only over groups', async () => {
    const values = {
      ...GROWN,
      ...AREA,
      rate: { op: 'rate', field: 'v', per: 'hour' },
      mean: { op: 'timeAvg', field: 'v' },
      bits: { formula: '8 * rate' },
    };
    const engine = await running(aggregate('hour', values, { fill: { for: '4h' } }));
    const ofPort = (k: string, factor: number) =>
      [
        [-4, 0],
        [-3, 10],
        [-1, 60],
      ].map(([hour, v]) => reading(hour * HOUR, factor * v, k));
    await flushing(engine, ...ofPort('a', 1), ...ofPort('b', 2));
    const ofA = { reducer: 'merge', filters: [{ field: 'k', values: ['a'] }], groupBy: [] };
    expect(await total(engine, ofA)).toEqual({ grown: 60, area: 80, rate: 20, mean: 20, bits: 160 });
    const ofBoth = { reducer: 'merge', groupBy: [] };
    expect(await total(engine, ofBoth)).toEqual({ grown: 180, area: 240, rate: 60, mean: 30, bits: 480 });
  });

  describe('of sliding periods', () => {
    const SLIDING = aggregate('3m', { ...SUM, kinds: { op: 'distinct', field: 'v' } }, { every: '1m' });

    async function sliding() {
      const engine = await running(SLIDING);
      const events = [1, 2, 4, 8].map((v, minute) => reading((minute - 10) * MINUTE, v));
      await flushing(engine, ...events, reading(-7 * MINUTE, 100, 'b'));
      return engine;
    }

    it('puts each at its end', async () => {
      const engine = await sliding();
      const request = range(-8 * MINUTE, -5 * MINUTE);
      expect((await over(engine, { values: ['sum'] }, request)).a).toEqual([
        [at(-8 * MINUTE), 3],
        [at(-7 * MINUTE), 7],
        [at(-6 * MINUTE), 14],
      ]);
      expect((await columns(engine, { queryType: 'results' }, request)).sum).toEqual([14, 100, 7, 3]);
      expect(await notices(engine, { queryType: 'resultValues' }, request)).toEqual([]);
    });

    it('never adds them up over time', async () => {
      const engine = await sliding();
      const request = range(-10 * MINUTE, -5 * MINUTE, { intervalMs: 120_000 });
      expect((await over(engine, { values: ['sum'], groupBy: [] }, request))['']).toEqual([
        [at(-10 * MINUTE), 1],
        [at(-8 * MINUTE), 7],
        [at(-6 * MINUTE), 114],
      ]);
      expect(await total(engine, { groupBy: [] }, request)).toEqual({ sum: 114, kinds: 4 });
      expect(await total(engine, { values: ['sum'], reducer: 'sum' }, request)).toEqual({ a: 14, b: 100 });
      expect(await total(engine, { values: ['sum'], reducer: 'min' }, request)).toEqual({ a: 1, b: 100 });
      expect(await notices(engine, { queryType: 'resultValues', mode: 'total' }, request)).toEqual([
        expect.stringContaining('overlap'),
      ]);
    });

    it('counts the open steps of the periods that it shows', async () => {
      const engine = await sliding();
      await engine.send(reading(-8 * MINUTE, 1));
      const open = (to: number) => notices(engine, { queryType: 'resultValues' }, range(-HOUR, to * MINUTE));
      expect([await open(-7), await open(-6)]).toEqual([[], [expect.stringContaining('1 session')]]);
      const read = (to: number) => engine.ok('GET', `${S}/streams/s/results?to=${at(to * MINUTE)}`);
      expect([(await read(-10)).openSessions, (await read(-9)).openSessions]).toEqual([0, 1]);
    });

    it('does not add them to the plain periods that follow an edit', async () => {
      const engine = await sliding();
      await engine.ok('PUT', S, solutionOf([aggregate('3m', SLIDING.aggregate.values)], ON_EVENT_TIME));
      expect(await total(engine, { values: ['sum'] })).toEqual({ a: 8, b: 100 });
      await flushing(engine, reading(-MINUTE, 1000));
      expect(await total(engine, { values: ['sum'] })).toEqual({ a: null, b: 100 });
    });
  });
});

it("adds up the rates of a leaf's groups", async () => {
  const engine = await TestEngine.start();
  const values = { rate: { op: 'rate', field: 'v' } };
  const topology = {
    name: 't',
    stream: 's',
    levels: [{ name: 'host', key: 'k' }, { name: 'all' }],
    kpis: [{ name: 'load', op: 'max', field: 'rate' }],
  };
  const functions = [aggregate('hour', values, { groupBy: ['k', 'port'] })];
  await engine.ok('PUT', S, { ...solutionOf(functions, ON_EVENT_TIME), topologies: [topology] });
  const ofPort = (port: number, seconds: number) => [
    { ...reading(-HOUR, 0), port },
    { ...reading(seconds - HOUR, 100), port },
  ];
  await flushing(engine, ...ofPort(1, 10), ...ofPort(2, 50));
  await engine.pass('10s');
  expect(await numbers(engine, { queryType: 'kpis', topology: 't', stream: undefined, kpis: ['load'] })).toEqual({
    '': 12,
  });
});
