import { S, TestEngine, type Json } from '../../testing/test-engine';

import { fleet, KPIS, LEVELS, rootOf, sampleAfter, valuesOf } from './testing/fleet';

const [DEVICE, SITE, ALL] = LEVELS;
const HISTORY = { interval: '10s' };
const COUNT = { name: 'n', op: 'count' };

const defined = (topology: Json = {}) => fleet({ history: HISTORY, ...topology });
const planOf = (engine: TestEngine, definition: Json) => engine.ok('PUT', `${S}?dryRun=true`, definition);
const force = (engine: TestEngine, definition: Json) => engine.ok('PUT', `${S}?allowLoss=true`, definition);
const seriesOf = (engine: TestEngine, query = '', name = 't') => engine.items(`/topologies/${name}/history?${query}`);

async function lossesOf(engine: TestEngine, definition: Json) {
  const { loses } = await planOf(engine, definition);
  return loses.flatMap(({ what, of, count }: Json) => (what === 'results' ? [] : [[what, of, count]]));
}

/** Three leaves, of which two have the same `id`, and two samples. */
async function filled(topology: Json = {}) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, defined({ levels: [{ ...DEVICE, key: ['site', 'id'] }, SITE, ALL], ...topology }));
  await engine.send(
    { id: 1, site: 'A', zone: 'Z', v: 1, serial: 'x' },
    { id: 2, site: 'A', zone: 'Z', v: 2, serial: 'y' },
    { id: 1, site: 'B', zone: 'Z', v: 4 }
  );
  await sampleAfter(engine, '10s');
  await sampleAfter(engine, '10s');
  return engine;
}

const COMPOUND = { ...DEVICE, key: ['site', 'id'] };

test('a renamed topology, level, KPI and stream keep leaves, rows and history, also after a restart', async () => {
  const source = (names: string[]) => {
    const [topology, level, root, kpi, leaves, sites] = names;
    const levels = [DEVICE, { ...SITE, name: level, stream: sites }, { name: root }];
    return {
      name: 'test',
      streams: [{ name: leaves }, { name: sites, retention: '1d' }],
      topologies: [{ name: topology, stream: leaves, levels, kpis: [{ ...KPIS[0], name: kpi }], history: HISTORY }],
    };
  };
  const names = ['t', 'site', 'all', 'sum', 's', 'sites'];
  const renamed = ['net', 'place', 'top', 'total', 'readings', 'places'];
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, source(names));
  await engine.ok('POST', `${S}/streams/sites/events`, [{ site: 'A', title: 'Alps' }]);
  await engine.send({ id: 1, site: 'A', v: 5 });
  await sampleAfter(engine, '10s');
  for (const [index, name] of renamed.entries()) {
    names[index] = name;
    await engine.ok('PUT', S, source(names));
  }
  await engine.restart();
  await sampleAfter(engine, '10s', 'net');

  const place = { level: 'place', label: 'Alps', path: [{ level: 'top', label: 'top' }] };
  expect(await engine.items('/topologies/net/nodes?level=place')).toMatchObject([{ ...place, kpis: { total: 5 } }]);
  expect(await seriesOf(engine, 'level=place', 'net')).toMatchObject([{ ...place, kpis: { total: [5, 5] } }]);
});

test('the order of a key is no loss, to leaves or to history', async () => {
  const levels = (order: (key: string[]) => string[]) => [
    { ...DEVICE, key: order(['site', 'id']) },
    { name: 'site', key: order(['zone', 'site']) },
    ALL,
  ];
  const engine = await filled({ levels: levels((key) => key) });
  await engine.ok('PUT', S, defined({ levels: levels((key) => key.toReversed()) }));
  await engine.send({ id: 1, site: 'B', zone: 'Z', v: 8 });
  await sampleAfter(engine, '10s');
  expect(await valuesOf(engine, 'device')).toEqual({ '1.A': 1, '2.A': 2, '1.B': 8 });
  expect(await seriesOf(engine, 'level=site&key=B.Z')).toMatchObject([{ kpis: { sum: [4, 4, 8] } }]);
});

test.each([
  ['share the new key', 'id', 1, 2],
  ['lack the new key', 'serial', 1, 2],
  ['all lack it', 'seriall', 3, 0],
])('an edit is refused if leaves %s, and with allowLoss they are gone for good', async (_, key, lost, kept) => {
  const engine = await filled();
  const edited = defined({ levels: [{ ...DEVICE, key }, SITE, ALL] });
  expect(await lossesOf(engine, edited)).toEqual([['leaves', 't/device', lost]]);
  expect((await engine.call('PUT', S, edited)).status).toBe(409);
  expect(await rootOf(engine)).toMatchObject({ kpis: { sum: 7 }, leaves: 3 });

  await force(engine, edited);
  await engine.ok('PUT', S, defined({ levels: [COMPOUND, SITE, ALL] }));
  await engine.restart();
  expect((await rootOf(engine)).leaves).toBe(kept);
});

test('a removed KPI or level takes its history along, and one that is added under its name has none', async () => {
  const whole = { levels: [COMPOUND, SITE, ALL], kpis: [...KPIS, COUNT] };
  const engine = await filled(whole);
  const cut = defined({ levels: [COMPOUND, ALL], kpis: [COUNT] });
  expect(await lossesOf(engine, cut)).toEqual([
    ['history', 't/site', 2],
    ['history', 't/sum', 2],
  ]);
  await force(engine, cut);
  await engine.ok('PUT', S, defined(whole));
  await sampleAfter(engine, '10s');
  expect((await seriesOf(engine))[0].kpis).toEqual({ sum: [null, null, 7], n: [3, 3, 3] });
  expect((await seriesOf(engine, 'level=site&key=A'))[0].kpis.n).toEqual([2]);
});

test('another key, a shorter retention and the removal of the topology each lose history', async () => {
  const engine = await filled();
  const levels = [COMPOUND, SITE, ALL];
  expect(await lossesOf(engine, defined({ levels: [COMPOUND, { ...SITE, key: 'zone' }, ALL] }))).toEqual([
    ['history', 't/site', 2],
  ]);
  expect(await lossesOf(engine, { ...defined(), topologies: [] })).toEqual([
    ['leaves', 't/device', 3],
    ['history', 't/site', 2],
    ['history', 't/all', 2],
  ]);
  expect(await lossesOf(engine, defined({ levels, history: { ...HISTORY, retention: '1h' } }))).toEqual([]);

  const short = defined({ levels, history: { ...HISTORY, retention: '5s' } });
  expect(await lossesOf(engine, short)).toEqual([
    ['history', 't/site', 1],
    ['history', 't/all', 1],
  ]);
  await force(engine, short);
  await engine.ok('PUT', S, defined({ levels }));
  expect((await seriesOf(engine))[0].times).toHaveLength(1);
});

test("a level's rows are lost to a cycle or with its stream, and markers of removed ones do not count", async () => {
  const withSite = (site: Json) => defined({ levels: [DEVICE, { ...SITE, ...site }, ALL] });
  const fed = { stream: 's', removeWhen: 'gone' };
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, withSite(fed));
  await engine.send({ id: 1, site: 'A', up: 'B' }, { id: 2, site: 'B', up: 'A' }, { id: 3, site: 'C', gone: true });
  expect((await planOf(engine, withSite({ ...fed, parent: 'up' }))).loses).toEqual([
    { what: 'nodes', of: 't/site', count: 1, cause: expect.stringContaining('cycle') },
  ]);
  expect(await lossesOf(engine, withSite({}))).toEqual([['nodes', 't/site', 2]]);
});

test('back ends that a stream listed are lost with that stream', async () => {
  const front = (merge: Json) => defined({ stream: undefined, levels: [SITE, ALL], merge });
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, front({ stream: 's' }));
  await engine.send({ name: 'east', url: engine.url, secret: 'unset' });
  expect(await lossesOf(engine, front({ remotes: [{ name: 'here' }] }))).toEqual([['remotes', 't/merge', 1]]);
});
