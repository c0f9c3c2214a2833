import { KPI_OPERATION_NAMES } from '../../model/definition/operations';
import { S, TestEngine, at, type Json } from '../../testing/test-engine';

import { Draft } from './filling/draft';
import { T, eventually, rootOf, valuesOf } from './testing/fleet';
import { merge, startFront } from './testing/front-ends';

const HOST = { name: 'host', key: 'host' };
const ALL = { name: 'all' };
const SUM = { op: 'sum', field: 'v' };
const sumOf = (field: string, name = field) => ({ name, op: 'sum', field });
const UNDER_100 = [{ name: 'small', filter: 'sum < 100' }];

/** Sums `v` by host and port for each hour, into leaves by host. */
function hourly({ aggregate, after = [], topology, stream, streams = [] }: Json = {}) {
  const f = { name: 'f', aggregate: { groupBy: ['host', 'port'], period: 'hour', values: { sum: SUM }, ...aggregate } };
  return {
    name: 'test',
    streams: [{ name: 's', time: { field: 't' }, functions: [f, ...after], ...stream }, ...streams],
    topologies: [{ name: 't', stream: 's', levels: [HOST, ALL], kpis: [sumOf('sum')], ...topology }],
  };
}

async function start(changes?: Json) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, hourly(changes));
  return engine;
}

/** Events of the host "a" and the port 1, in the hour that ended so many hours ago, and a flush. */
async function release(engine: TestEngine, hoursAgo: number, ...events: Json[]) {
  await engine.send(...events.map((event) => ({ host: 'a', port: 1, t: at(-3600 * hoursAgo - 1800), ...event })));
  await engine.act('flush');
}

const hostsOf = (engine: TestEngine) => valuesOf(engine, 'host');

test('late or not, a leaf of finer groups has the same value for every operation, and a fee once', async () => {
  const extras = { pct: { where: 'v > 2' }, percentile: { p: 50 } };
  const values = Object.fromEntries(KPI_OPERATION_NAMES.map((op) => [op, { op, field: 'v', ...extras[op] }]));
  const changes = {
    aggregate: { values },
    after: [{ name: 'm', map: { fee: '49 + sum' } }],
    topology: { kpis: [...KPI_OPERATION_NAMES, 'fee'].map((field) => sumOf(field)) },
  };
  const events = [3, 1, 4, 1, 5, 9].map((v, n) => ({ v, port: n % 2, t: at(-1800 - n) }));
  const [atOnce, late] = [await start(changes), await start(changes)];
  await release(atOnce, 0, ...events);
  for (const event of events) {
    await release(late, 0, event);
    await late.restart();
  }
  expect((await rootOf(late)).kpis).toEqual({ ...(await rootOf(atOnce)).kpis, fee: 72 });
});

describe('a withdrawal', () => {
  test('leaves the other groups, then the period before, and then no leaf', async () => {
    const engine = await start({ after: UNDER_100 });
    await release(engine, 5000, { v: 1 }, { v: 2, port: 2 });
    await release(engine, 1, { v: 4 }, { v: 8, port: 2 }, { host: 'b', v: 7 });
    await release(engine, 5000, { v: 16 });
    expect(await hostsOf(engine)).toEqual({ a: 12, b: 7 });
    await release(engine, 1, { v: 100 });
    expect(await hostsOf(engine)).toEqual({ a: 8, b: 7 });
    await release(engine, 1, { v: 100, port: 2 }, { host: 'b', v: 100 });
    expect(await hostsOf(engine)).toEqual({ a: 19 });
    await engine.restart();
    await release(engine, 5000, { v: 1, port: 2 });
    expect(await hostsOf(engine)).toEqual({ a: 20 });
    await release(engine, 1, { v: -100 });
    expect(await hostsOf(engine)).toEqual({ a: 4 });
  });

  test('takes back the label that its result gave to a node', async () => {
    const aggregate = { groupBy: ['host', 'site'], values: { sum: SUM, title: { op: 'last', field: 'title' } } };
    const topology = { levels: [HOST, { name: 'site', key: 'site', label: 'title' }] };
    const engine = await start({ aggregate, after: UNDER_100, topology });
    const label = async () => (await engine.items('/topologies/t/nodes?level=site'))[0].label;
    await release(engine, 3, { host: 'b', site: 1, title: 'oldest', v: 1 });
    await release(engine, 2, { site: 1, title: 'older', v: 1 });
    await release(engine, 1, { site: 1, title: 'newest', v: 1 });
    expect(await label()).toBe('newest');
    await release(engine, 1, { site: 1, v: 100 });
    expect(await label()).toBe('older');
    await release(engine, 2, { site: 1, v: 100 });
    expect(await label()).toBe('oldest');
  });

  test('is made good after a stop that came first', async () => {
    const engine = await start({ after: UNDER_100 });
    await release(engine, 2, { v: 1 });
    await release(engine, 1, { v: 2 });
    const { runtime } = engine;
    const { notes } = (await runtime.hosted(1, 'test')).solution.topology('t').reports;
    runtime.events.on('committed', () => notes.vacancyCount > 0 && void runtime.close());
    await release(engine, 1, { v: 100 }).catch(() => undefined);
    await engine.stop();
    expect(notes.vacancyCount).toBe(1);
    await engine.restart();
    expect(await hostsOf(engine)).toEqual({ a: 1 });
  });

  test('leaves no leaf where no results are kept', async () => {
    const engine = await start({ after: UNDER_100, stream: { retention: 0 } });
    await release(engine, 2, { v: 1 });
    await release(engine, 1, { v: 2 });
    await release(engine, 1, { v: 100 });
    expect(await hostsOf(engine)).toEqual({});
  });

  test("gives a level's node its earlier row", async () => {
    const after = [...UNDER_100, { name: 'm', map: { region: 'if(sum > 5, "big", "small")' } }];
    const levels = [
      { ...HOST, stream: 's' },
      { name: 'region', key: 'region' },
    ];
    const engine = await start({ after, aggregate: { groupBy: 'host' }, topology: { levels } });
    await release(engine, 2, { v: 1 });
    await release(engine, 1, { v: 2 });
    await release(engine, 1, { v: 8 });
    expect(await valuesOf(engine, 'region')).toEqual({ big: 10 });
    await release(engine, 1, { v: 100 });
    expect(await valuesOf(engine, 'region')).toEqual({ small: 1 });
  });

  test('shows through a merge, where the copy of another back end may then be the newest', async () => {
    const topology = {
      kpis: [{ name: 'sum', op: 'sum', field: 'v' }],
      levels: [HOST, { name: 'site', key: 'site' }, ALL],
    };
    const changes = { aggregate: { values: { v: SUM } }, after: [{ name: 'small', filter: 'v < 100' }], topology };
    const [east, west] = [await start(changes), await start(changes)];
    await release(east, 3, { v: 1 });
    await release(west, 2, { v: 2 });
    await release(east, 1, { v: 4 });
    const front = await startFront({ east, west });
    const totalAfter = async (back, hoursAgo, v) => {
      await release(back, hoursAgo, { v });
      await merge(front);
      return (await rootOf(front)).kpis.sum;
    };
    expect([await totalAfter(east, 1, 4), await totalAfter(east, 1, 100), await totalAfter(west, 2, 100)]).toEqual([
      8, 2, 1,
    ]);
  });
});

test('a revision with another leaf key leaves the earlier leaf to its own results', async () => {
  const after = [{ name: 'm', map: { tier: 'if(sum > 5, "big", "small")' } }];
  const engine = await start({
    after,
    aggregate: { groupBy: 'host' },
    topology: { levels: [{ name: 'host', key: ['host', 'tier'] }, ALL] },
  });
  await release(engine, 2, { v: 1 });
  await release(engine, 1, { v: 2 });
  await release(engine, 1, { v: 8 });
  expect(await hostsOf(engine)).toEqual({ 'a.big': 10, 'a.small': 1 });
});

test('a revision that goes back in time gives way to the result that is now the newest', async () => {
  const streams = [{ name: 'b', from: 's', time: { field: 'seen' } }];
  const values = { sum: SUM, seen: { op: 'last', field: 'seen' } };
  const engine = await start({ streams, aggregate: { groupBy: 'host', values }, topology: { stream: 'b' } });
  await release(engine, 2, { v: 1, seen: at(-20) });
  await release(engine, 1, { v: 2, seen: at(-10) });
  await release(engine, 1, { v: 4, seen: at(-30), t: at(-3601) });
  expect(await hostsOf(engine)).toEqual({ a: 1 });
});

describe('a revision that the topology rejects', () => {
  const after = [...UNDER_100, { name: 'm', map: { w: 'if(sum == 10, "ten", sum)' } }];
  const picky = { after, topology: { kpis: [sumOf('sum'), sumOf('w')] } };

  async function withRejected() {
    const engine = await start(picky);
    await release(engine, 2, { v: 1 });
    await release(engine, 1, { v: 2 });
    await release(engine, 1, { v: 8 });
    return engine;
  }

  async function resend(engine: TestEngine) {
    await engine.ok('PUT', `${S}?allowLoss=true`, hourly({ after }));
    await engine.restart();
    await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
    return hostsOf(engine);
  }

  test('takes the earlier one away, and counts when it is re-sent', async () => {
    const engine = await withRejected();
    expect(await hostsOf(engine)).toEqual({ a: 1 });
    expect(await resend(engine)).toEqual({ a: 10 });
  });

  test.each([
    ['revision', 5, 15],
    ['withdrawal', 100, 1],
  ])('changes nothing when it is re-sent after a later %s', async (_, v, sum) => {
    const engine = await withRejected();
    await release(engine, 1, { v });
    expect(await resend(engine)).toEqual({ a: sum });
  });
});

test('a revision that a function rejected changes nothing when it is re-sent after a later one', async () => {
  const engine = await start({ after: [{ name: 'r', require: 'sum != 10' }] });
  for (const v of [2, 8, 5]) {
    await release(engine, 1, { v });
  }
  await engine.ok('PUT', S, hourly());
  await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
  expect(await hostsOf(engine)).toEqual({ a: 15 });
});

test('after a change of meaning, a late event leaves its leaf with no value until the next period', async () => {
  const engine = await start();
  await release(engine, 1, { v: 1000 }, { host: 'b', v: 7 });
  await engine.ok('PUT', S, hourly({ aggregate: { values: { sum: { op: 'sum', field: 'kwh' } } } }));
  await release(engine, 1, { kwh: 1 });
  expect(await hostsOf(engine)).toEqual({ a: null, b: 7 });
  await release(engine, 0, { kwh: 2 });
  expect(await hostsOf(engine)).toEqual({ a: 2, b: 7 });
});

test('a fill takes the current revisions, under the names of today, and later ones replace them', async () => {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, { ...hourly({ after: UNDER_100 }), topologies: [] });
  await release(engine, 2, { v: 1 }, { v: 2, port: 2 }, { host: 'b', v: 4 });
  await release(engine, 2, { v: 8 });
  await release(engine, 1, { host: 'b', v: 5 });
  await release(engine, 1, { host: 'b', v: 100 });
  const renamed = { aggregate: { values: { bytes: SUM } }, topology: { kpis: [sumOf('bytes', 'sum')] } };
  await engine.ok('PUT', S, hourly({ ...renamed, after: [{ name: 'small', filter: 'bytes < 100' }] }));
  await engine.ok('POST', `${T}/fill`);
  await eventually(async () => (await engine.ok('GET', `${T}/fill`)).state === 'done');
  await engine.restart();
  expect(await hostsOf(engine)).toEqual({ a: 11, b: 4 });
  await release(engine, 2, { v: 16 });
  expect(await hostsOf(engine)).toEqual({ a: 27, b: 4 });
});

test('a fill brings in no revision that is replaced or withdrawn after it was read', async () => {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, { ...hourly({ after: UNDER_100 }), topologies: [] });
  await release(engine, 2, { v: 1 });
  await release(engine, 1, { v: 2 }, { host: 'b', v: 4 });
  await engine.ok('PUT', S, hourly({ after: UNDER_100 }));
  const catchUp = jest.spyOn(Draft.prototype, 'catchUp').mockImplementationOnce(async () => {
    await release(engine, 1, { v: 100 }, { host: 'b', v: 8 });
    return 0;
  });
  await engine.ok('POST', `${T}/fill`);
  await eventually(async () => (await engine.ok('GET', `${T}/fill`)).state === 'done');
  catchUp.mockRestore();
  expect(await hostsOf(engine)).toEqual({ a: 1, b: 12 });
});

test('after a move to a new branch, the first revision there replaces what the leaf had from the stream', async () => {
  const engine = await start();
  await release(engine, 1, { v: 1 });
  await engine.ok('PUT', S, hourly({ streams: [{ name: 'b', from: 's' }], topology: { stream: 'b' } }));
  await release(engine, 1, { v: 2 });
  expect(await hostsOf(engine)).toEqual({ a: 3 });
});

test('a partial result completes the earlier one if the leaf still holds that, and else gives no value', async () => {
  const after = [{ name: 'm', map: { fee: '49 * port + sum' } }];
  const engine = await start({ after, stream: { retention: 0 }, topology: { kpis: [sumOf('sum'), sumOf('fee')] } });
  await release(engine, 1, { v: 1 }, { v: 2, port: 2 }, { host: 'b', v: 4 });
  await engine.ok('POST', `${T}/nodes/remove`, { level: 'host', id: 'b' });
  await engine.pass('2d');
  await release(engine, 1, { v: 8 }, { host: 'b', v: 16 });
  await release(engine, 1, { v: 32 });
  await engine.restart();
  expect(await hostsOf(engine)).toEqual({ a: 43, b: null });
  expect((await rootOf(engine)).kpis.fee).toBe(49 + 98 + 43);
});
