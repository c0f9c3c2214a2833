import { ON_EVENT_TIME, S, TestEngine, at, summing, type Json } from '../../../testing/test-engine';
import { KPIS, LEVELS, T, eventually, fleet, rootOf, valuesOf } from '../testing/fleet';

const statusOf = (engine) => engine.ok('GET', `${T}/fill`);
const ended = (engine) =>
  eventually(async () => {
    const status = await statusOf(engine);
    return status.state !== 'running' && status;
  });

async function fill(engine) {
  await engine.ok('POST', `${T}/fill`);
  return ended(engine);
}

/** An engine with the stream alone, and what adds the topology. */
async function withoutTopology(topology: Json = {}, stream: Json = {}) {
  const engine = await TestEngine.start();
  const definition = fleet(topology, { ...ON_EVENT_TIME, ...stream });
  await engine.ok('PUT', S, { ...definition, topologies: [] });
  return { engine, addTopology: () => engine.ok('PUT', S, definition) };
}

const reading = (id, v, seconds) => ({ id, site: 'A', v, t: at(seconds) });

test('a topology that is added later gets the newest result of each leaf, and no older one ousts a newer', async () => {
  const { engine, addTopology } = await withoutTopology();
  await engine.send(
    reading(1, 2, -20),
    reading(1, 1, -30),
    reading(2, 10, -30),
    reading(3, 'x!', -9),
    reading(4, 7, -5)
  );
  await addTopology();
  await engine.send(reading(2, 20, -10), reading(4, 8, -6));
  expect(await statusOf(engine)).toMatchObject({ state: 'none', isAdvised: true, refusal: null });

  expect(await fill(engine)).toMatchObject({
    state: 'done',
    isAdvised: false,
    progress: 1,
    read: 7,
    taken: 2,
    rejected: 1,
    firstRejection: expect.stringContaining('"v"'),
  });
  await engine.restart();
  expect(await valuesOf(engine, 'device')).toEqual({ 1: 2, 2: 20, 4: 7 });
  expect((await engine.items('/activity'))[0]).toMatchObject({ action: 'fill', subject: 't', count: 2 });
  expect(await engine.items('/streams/s/rejected')).toEqual([]);
  expect(await fill(engine)).toMatchObject({ taken: 0 });
});

test('a leaf is as stale as if the topology had always been there, and a time in the future counts as its arrival', async () => {
  const { engine, addTopology } = await withoutTopology({ staleAfter: '5m' });
  await engine.send(reading(1, 1, 0), reading(2, 1000, 999_999));
  await engine.pass('4m');
  await engine.send(reading(2, 2, 240));
  await engine.pass('2m');
  await addTopology();
  await fill(engine);
  expect(await rootOf(engine)).toMatchObject({ leaves: 2, stale: 1, kpis: { sum: 2 } });
});

test('a new key, and a new level with a stream, are filled too', async () => {
  const engine = await TestEngine.start();
  const streams = [{ name: 's' }, { name: 'sites' }];
  await engine.ok('PUT', S, { ...fleet(), streams });
  await engine.send({ id: 1, port: 1, site: 'A', v: 1 }, { id: 1, port: 2, site: 'A', v: 2 });
  await engine.ok('POST', `${S}/streams/sites/events`, [{ site: 'A', region: 'west' }]);
  expect(await statusOf(engine)).toMatchObject({ isAdvised: false });
  const levels = [
    { name: 'device', key: ['id', 'port'] },
    { ...LEVELS[1], stream: 'sites' },
    { name: 'region', key: 'region' },
  ];
  await engine.ok('PUT', `${S}?allowLoss=true`, { ...fleet({ levels }), streams });
  expect(await statusOf(engine)).toMatchObject({ isAdvised: true });
  await fill(engine);
  expect(await valuesOf(engine, 'region')).toEqual({ west: 3 });
});

describe('parts of a period, in finer groups', () => {
  const parts = (values?: Json) => ({
    functions: [{ name: 'f', ...summing({ groupBy: ['id', 'port'], period: 'hour', close: { count: 1 }, values }) }],
  });
  const topology = { levels: [LEVELS[0], LEVELS[2]], kpis: [{ ...KPIS[0], field: 'sum' }] };
  const part = (port, v, seconds = -60) => ({ id: 1, port, v, t: at(seconds) });

  test('count once, whichever came before the topology or the fill', async () => {
    const { engine, addTopology } = await withoutTopology(topology, parts());
    await engine.send(part(1, 1000, -4000), part(1, 1), part(1, 2), part(2, 4));
    await addTopology();
    await engine.send(part(1, 8), part(3, 16));
    await fill(engine);
    await engine.restart();
    await engine.send(part(2, 32));
    expect(await valuesOf(engine, 'device')).toEqual({ 1: 63 });
    expect(await fill(engine)).toMatchObject({ taken: 0 });
    expect(await valuesOf(engine, 'device')).toEqual({ 1: 63 });
  });

  test('count once if one waits among the rejected events', async () => {
    const picky = { ...topology, kpis: [...topology.kpis, { name: 'ports', op: 'sum', field: 'port' }] };
    const { engine, addTopology } = await withoutTopology(picky, parts());
    await addTopology();
    await engine.send(part('usb', 5));
    await engine.ok('PUT', `${S}?allowLoss=true`, fleet(topology, { ...ON_EVENT_TIME, ...parts() }));
    await fill(engine);
    expect(await engine.ok('POST', `${S}/streams/s/rejected/resend`, {})).toMatchObject({ accepted: 1 });
    await fill(engine);
    expect(await valuesOf(engine, 'device')).toEqual({ 1: 5 });
  });

  test.each([1, 2])('give no value if the port %d follows a change of their meaning', async (port) => {
    const { engine, addTopology } = await withoutTopology(topology, parts());
    await addTopology();
    await engine.send(part(1, 1000));
    const inKwh = parts({ sum: { op: 'sum', field: 'kwh' } });
    await engine.ok('PUT', S, fleet(topology, { ...ON_EVENT_TIME, ...inKwh }));
    await engine.send({ ...part(port, 0), kwh: 1 });
    await fill(engine);
    await engine.restart();
    expect(await valuesOf(engine, 'device')).toEqual({ 1: null });
    await engine.send({ ...part(port, 0, 0), kwh: 2 });
    expect(await valuesOf(engine, 'device')).toEqual({ 1: 2 });
  });
});

test('a fill goes on after a stop between two of its commits, beside live input', async () => {
  const { engine, addTopology } = await withoutTopology();
  await engine.send(...Array.from({ length: 7000 }, (_, id) => reading(id, 1, -10)));
  await addTopology();
  const { runtime } = engine;
  const topology = (await runtime.hosted(1, 'test')).solution.topology('t');
  const stopped = new Promise((resolve) =>
    runtime.events.on('committed', () => topology.size > 1000 && resolve(runtime.close()))
  );
  await engine.ok('POST', `${T}/fill`);
  await stopped;
  expect(topology.size).toBeLessThan(7000);
  await engine.restart();
  await engine.send(reading(0, 101, -5), reading(6999, 1001, -5));
  expect(await ended(engine)).toMatchObject({ state: 'done' });
  expect(await rootOf(engine)).toMatchObject({ leaves: 7000, kpis: { sum: 8100 } });
  expect((await engine.items('/activity')).filter(({ action }) => action === 'fill')).toHaveLength(1);
});

test('a stream that keeps no results fills it from its kept events, but for the copies among them', async () => {
  const functions = [
    { name: 'once', deduplicate: { by: 'n' } },
    { name: 'm', map: { v: 'v * 10' } },
  ];
  const { engine, addTopology } = await withoutTopology(
    { staleAfter: '5m' },
    { retention: 0, keepEvents: '1d', functions }
  );
  await engine.send({ ...reading(1, 1, -9), n: 1 });
  await engine.pass('6m');
  await engine.send({ ...reading(2, 2, -9), n: 2 }, { ...reading(2, 3, -8), n: 2 }, { ...reading(2, 4, -10), n: 3 });
  await addTopology();
  expect(await fill(engine)).toMatchObject({ state: 'done', read: 3, taken: 2 });
  expect(await rootOf(engine)).toMatchObject({ leaves: 2, stale: 1, kpis: { sum: 20 } });
  expect(await fill(engine)).toMatchObject({ taken: 0 });
});

test.each([
  [{ retention: 0 }, 'the stream "s" keeps no results (retention: 0), and "s" has no keepEvents'],
  [{ retention: 0, keepEvents: '1d', functions: [{ name: 'f', ...summing() }] }, 'those of "f" cannot be made again'],
  [{ functions: [{ name: 'f', ...summing({ groupBy: ['id', 'port'] }) }] }, 'the aggregate "f" has no period'],
])('with %j it is refused', async (stream, cause) => {
  const { engine, addTopology } = await withoutTopology({}, stream);
  await addTopology();
  const detail = expect.stringContaining(cause);
  expect((await engine.call('POST', `${T}/fill`)).body).toMatchObject({ status: 409, detail });
  expect(await statusOf(engine)).toMatchObject({ state: 'none', refusal: detail });
});
