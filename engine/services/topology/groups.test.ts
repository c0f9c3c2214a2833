import { at, S, TestEngine, type Json } from '../../testing/test-engine';

import { rootOf, valuesOf } from './testing/fleet';

const HOST = { name: 'host', key: 'host' };
const ALL = { name: 'all' };
const SUM = { op: 'sum', field: 'v' };
const sumOf = (field: string, name = field) => ({ name, op: 'sum', field });

interface Changes {
  aggregate?: Json;
  after?: Json[];
  topology?: Json;
  streams?: Json[];
}

/** Sums `v` by host and port for each hour, into leaves by host. */
function byPort({ aggregate, after = [], topology, streams = [] }: Changes = {}) {
  const f = { name: 'f', aggregate: { groupBy: ['host', 'port'], period: 'hour', values: { sum: SUM }, ...aggregate } };
  return {
    name: 'test',
    streams: [{ name: 's', time: { field: 't' }, functions: [f, ...after] }, ...streams],
    topologies: [{ name: 't', stream: 's', levels: [HOST, ALL], kpis: [sumOf('sum')], ...topology }],
  };
}

async function start(changes?: Changes) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, byPort(changes));
  return engine;
}

/** Events of the host "a", so many minutes before the clock's start, and a flush. */
async function release(engine: TestEngine, minutesAgo: number, ...events: Json[]) {
  await engine.send(...events.map((event) => ({ host: 'a', t: at(-60 * minutesAgo), ...event })));
  await engine.act('flush');
}

const tens = (...ports: number[]) => ports.map((port) => ({ port, v: 10 }));
const totalOf = async (engine: TestEngine, kpi = 'sum') => (await rootOf(engine)).kpis[kpi];

describe.each([
  ['a period', {}],
  ['no period', { period: undefined }],
])('with %s', (_, aggregate) => {
  test('three ports of 10 make a leaf of 30, which outlasts a restart and goes whole', async () => {
    const engine = await start({ aggregate });
    await release(engine, 30, ...tens(1, 2));
    await engine.restart();
    await release(engine, 40, ...tens(3));
    await engine.restart();
    expect(await rootOf(engine)).toMatchObject({ kpis: { sum: 30 }, leaves: 1 });
    expect((await engine.results()).map(({ sum }) => sum)).toEqual([10, 10, 10]);

    await engine.ok('POST', `${S}/topologies/t/nodes/remove`, { level: 'host', id: 'a' });
    await engine.restart();
    await release(engine, 20, ...tens(4));
    expect(await totalOf(engine)).toBe(10);
  });

  test('averages, distinct counts, formulas and maps are those of one group', async () => {
    const values = {
      sum: SUM,
      mean: { op: 'avg', field: 'v' },
      users: { op: 'distinct', field: 'user' },
      each: { formula: 'sum / users' },
    };
    const engine = await start({
      aggregate: { ...aggregate, values },
      after: [{ name: 'm', map: { fee: '100 + sum' } }],
      topology: { kpis: ['mean', 'users', 'each', 'fee'].map((field) => sumOf(field)) },
    });
    await release(engine, 30, { port: 1, v: 1, user: 'x' }, { port: 1, v: 2, user: 'y' }, { port: 2, v: 9, user: 'x' });
    expect((await rootOf(engine)).kpis).toEqual({ mean: 4, users: 2, each: 6, fee: 112 });
  });

  test('a finer key splits the leaf, and the coarser one joins it again', async () => {
    const engine = await start({ aggregate });
    await release(engine, 30, ...tens(1, 2, 3));
    await engine.ok('PUT', S, byPort({ aggregate, topology: { levels: [{ ...HOST, key: ['host', 'port'] }, ALL] } }));
    await engine.restart();
    expect(await valuesOf(engine, 'host')).toEqual({ 'a.1': 10, 'a.2': 10, 'a.3': 10 });
    await engine.ok('PUT', S, byPort({ aggregate }));
    await engine.restart();
    expect(await valuesOf(engine, 'host')).toEqual({ a: 30 });
  });

  test('leaves from before a value was renamed serve the new name, and still combine', async () => {
    const engine = await start({ aggregate });
    await release(engine, 30, ...tens(1, 2), { host: 'b', port: 1, v: 100 });
    const topology = { kpis: [sumOf('bytes', 'sum')] };
    await engine.ok('PUT', S, byPort({ aggregate: { ...aggregate, values: { bytes: SUM } }, topology }));
    await engine.restart();
    expect(await valuesOf(engine, 'host')).toEqual({ a: 20, b: 100 });
    await release(engine, 30, ...tens(3));
    expect(await valuesOf(engine, 'host')).toEqual({ a: 30, b: 100 });
  });
});

test('a late event revises its period, the next period replaces every group, and an earlier one none', async () => {
  const engine = await start();
  await release(engine, 90, ...tens(1, 2, 3));
  await release(engine, 80, { port: 2, v: 1 });
  expect(await totalOf(engine)).toBe(31);
  await release(engine, 30, ...tens(1, 4));
  await release(engine, 80, ...tens(3, 5));
  await engine.restart();
  expect(await totalOf(engine)).toBe(20);
});

test("a session stands for its group until the group's next one, or until it is stale", async () => {
  const engine = await start({ aggregate: { period: undefined }, topology: { staleAfter: '5m' } });
  await release(engine, 30, ...tens(1, 2, 3));
  await engine.pass('3m');
  await release(engine, 20, { port: 1, v: 5 });
  await release(engine, 40, { port: 1, v: 1000 });
  expect(await totalOf(engine)).toBe(25);
  await engine.pass('3m');
  expect(await rootOf(engine)).toMatchObject({ kpis: { sum: 5 }, stale: 0 });
  await engine.pass('3m');
  expect(await rootOf(engine)).toMatchObject({ kpis: { sum: null }, stale: 1 });
});

test.each([
  ['hour', 15],
  [undefined, 5],
])('with the period %s, the newest event says where a leaf lies and what it is called', async (period, sum) => {
  const engine = await start({
    aggregate: { period, groupBy: ['host', 'site', 'title'] },
    topology: { levels: [{ ...HOST, label: 'title' }, { name: 'site', key: 'site' }, ALL] },
  });
  await release(engine, 20, { site: 'B', title: 'New', v: 5 });
  await release(engine, 30, { site: 'A', title: 'Old', v: 10 });
  expect(await valuesOf(engine, 'site')).toEqual({ B: sum });
  expect(await engine.items('/topologies/t/nodes?level=host')).toMatchObject([{ label: 'New' }]);
});

test('groups are combined through a branch with a time of its own, and after a second aggregate', async () => {
  const daily = { groupBy: ['host', 'port'], period: 'day', values: { sum: { op: 'sum', field: 'sum' } } };
  const streams = [
    { name: 'open', from: 's', time: { field: 'meta.lastEventAt' }, functions: [{ name: 'o', filter: 'port != 22' }] },
    { name: 'daily', from: 's', functions: [{ name: 'f', aggregate: daily }] },
  ];
  const source = byPort({ streams, topology: { stream: 'open' } });
  const engine = await TestEngine.start();
  const second = { ...source.topologies[0], name: 'days', stream: 'daily' };
  await engine.ok('PUT', S, { ...source, topologies: [...source.topologies, second] });
  await release(engine, 90, ...tens(1));
  await release(engine, 20, ...tens(1, 22));
  await release(engine, 30, ...tens(2));
  await engine.act('flush', { stream: 'daily' });
  expect([await valuesOf(engine, 'host'), await valuesOf(engine, 'host', 'sum', 'days')]).toEqual([
    { a: 20 },
    { a: 40 },
  ]);
});

test('a mended result, which has no states, is rejected again and does not oust the other groups', async () => {
  const engine = await start({ after: [{ name: 'r', require: 'sum < 100' }] });
  await release(engine, 30, ...tens(1, 2), { port: 3, v: 1000 });
  const [{ id, event }] = await engine.items('/streams/s/rejected');
  await engine.ok('POST', `${S}/streams/s/rejected/resend`, { ids: [id], event: { ...event, sum: 10 } });
  expect(await engine.items('/streams/s/rejected')).toMatchObject([
    { reason: expect.stringContaining('cannot be combined with the other groups of its host') },
  ]);
  expect(await totalOf(engine)).toBe(20);
});

test('so is a mended session that began before those of the other groups', async () => {
  const engine = await start({ aggregate: { period: undefined } });
  await release(engine, 30, { host: null, port: 1, v: 1 });
  await release(engine, 10, ...tens(2));
  const [{ id, event }] = await engine.items('/streams/s/rejected');
  const mend = { ids: [id], event: { ...event, host: 'a' } };
  expect(await engine.ok('POST', `${S}/streams/s/rejected/resend`, mend)).toMatchObject({ accepted: 0, rejected: 1 });
});

test('after a move to another aggregate of the same events, its results replace the leaf', async () => {
  const again = { groupBy: 'host', period: 'hour', values: { sum: { op: 'sum', field: 'sum' } } };
  const streams = [{ name: 'hosts', from: 's', functions: [{ name: 'f', aggregate: again }] }];
  const engine = await start({ streams });
  await release(engine, 0, ...tens(1, 2));
  await engine.ok('PUT', S, byPort({ streams, topology: { stream: 'hosts' } }));
  await engine.restart();
  expect(await totalOf(engine)).toBe(20);
  await engine.act('flush', { stream: 'hosts' });
  expect(await totalOf(engine)).toBe(20);
});

describe('where the groups differ in what a KPI reads', () => {
  const after = [{ name: 'm', map: { price: 'port * 2', cost: 'sum * price' } }];

  test('a sum takes each group by itself', async () => {
    const kpis = [sumOf('cost'), { ...sumOf('sum', 'web'), where: 'port != 1' }];
    const engine = await start({ after, topology: { kpis } });
    await release(engine, 30, ...tens(1, 2, 3));
    expect((await rootOf(engine)).kpis).toEqual({ cost: 120, web: 20 });
  });

  test('any other has the result rejected, until the key tells the groups apart', async () => {
    const kpis = [sumOf('sum'), { name: 'dearest', op: 'max', field: 'cost' }];
    const engine = await start({ after, topology: { kpis } });
    await release(engine, 30, ...tens(1, 2));
    expect(await engine.items('/streams/s/rejected')).toMatchObject([
      { reason: expect.stringMatching(/the KPI "dearest" reads "cost".*add "port" to the level's key/) },
    ]);
    await engine.ok('PUT', S, byPort({ after, topology: { kpis, levels: [{ ...HOST, key: ['host', 'port'] }, ALL] } }));
    await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
    expect((await rootOf(engine)).kpis).toEqual({ sum: 20, dearest: 40 });
  });

  test('one that is added later ignores the leaf', async () => {
    const engine = await start();
    await release(engine, 30, ...tens(1, 2));
    const kpis = [sumOf('sum'), { name: 'web', op: 'count', where: 'port == 2' }];
    await engine.ok('PUT', S, byPort({ topology: { kpis } }));
    expect((await rootOf(engine)).coverage.web).toEqual({ gave: 0, ignored: 1 });
  });
});

test("a sum tests each group against the leaf's parents, whose stream says what is missing", async () => {
  const tested = { parentLevel: 'site', where: 'port == (parent.port ?? 3)' };
  const engine = await start({
    aggregate: { groupBy: ['host', 'site', 'port'] },
    streams: [{ name: 'sites', missing: [-1] }],
    topology: {
      levels: [HOST, { name: 'site', key: 'site', stream: 'sites' }, ALL],
      kpis: [{ ...sumOf('sum'), ...tested }],
    },
  });
  const watch = (port: number) => engine.ok('POST', `${S}/streams/sites/events`, [{ site: 'x', port }]);
  await watch(2);
  await release(engine, 30, ...[1, 2, 3].map((port) => ({ site: 'x', port, v: 10 * port })));
  expect(await totalOf(engine)).toBe(20);
  await watch(-1);
  expect(await totalOf(engine)).toBe(30);
});
