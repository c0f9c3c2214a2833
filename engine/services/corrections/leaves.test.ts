import { KEPT, correcting, on, per } from '../../testing/corrections';
import { S, solutionOf, type Json } from '../../testing/test-engine';
import { T, eventually, valuesOf } from '../topology/testing/fleet';

const LEVELS = [{ name: 'k', key: 'k' }, { name: 'all' }];
const KPIS = [{ name: 'sum', op: 'sum', field: 'v' }];
const reason = 'a test';

async function start(functions: Json[] = [], stream: Json = {}, topology: Json = {}, ...others: Json[]) {
  const rig = await correcting([], stream);
  const { engine } = rig;
  const define = (own: Json[], settings: Json = stream) =>
    engine.ok('PUT', `${S}?allowLoss=true`, {
      ...solutionOf(own, { ...KEPT, ...settings }, ...others),
      topologies: [{ name: 't', stream: 's', levels: LEVELS, kpis: KPIS, ...topology }],
    });
  await define(functions);
  const leaves = (level = 'k') => valuesOf(engine, level);
  const correct = async (kind: string, body: Json = {}) => {
    await rig.apply(kind, body);
    return leaves();
  };
  const fill = async () => {
    await engine.ok('POST', `${T}/fill`);
    await eventually(async () => (await engine.ok('GET', `${T}/fill`)).state === 'done');
    return leaves();
  };
  return { ...rig, define, leaves, correct, fill };
}

const times = (factor: number) => [{ name: 'm', map: { v: `v * ${factor}` } }];

describe.each([
  ['stored', {}],
  ['not stored', { retention: 0 }],
])('where results are %s', (_, stream) => {
  test('a leaf goes back to its newest remaining event, or goes, and no fill or restart undoes that', async () => {
    const { engine, plan, leaves, correct, fill } = await start([], stream);
    await engine.send(on('05-02', 2), on('05-03', 9999), on('05-01', 1), on('05-03', 9999, { k: 'b' }));
    await engine.send(on('05-01', 9999, { k: 'c' }), on('05-02', 3, { k: 'c' }));
    const planned = await plan('retract', { where: 'v == 9999', reason });
    expect(planned.totals.leaves).toBe(2);
    expect(planned.notes[0]).toBe('Leaves and nodes of "t" that change: a, b (goes).');
    expect(await leaves()).toEqual({ a: 9999, b: 9999, c: 3 });

    expect(await correct('retract', { where: 'v == 9999', reason })).toEqual({ a: 2, c: 3 });
    await engine.restart();
    expect(await leaves()).toEqual({ a: 2, c: 3 });
    expect(await fill()).toEqual({ a: 2, c: 3 });
    expect(await correct('restore', { where: 'v == 9999' })).toEqual({ a: 9999, b: 9999, c: 3 });
  });

  test('a retraction prices nothing anew, and a recomputation only the times that it is given', async () => {
    const { engine, define, correct, fill } = await start(times(1), stream);
    await engine.send(on('05-01', 1), on('05-02', 2), on('05-03', 3, { k: 'b' }));
    await define(times(10));
    expect(await correct('retract', { where: 'v == 2', reason })).toEqual({ a: 1, b: 3 });
    expect(await correct('recompute', { from: '2024-05-03' })).toEqual({ a: 1, b: 30 });
    expect(await correct('recompute')).toEqual({ a: 10, b: 30 });
    expect(await fill()).toEqual({ a: 10, b: 30 });
  });
});

test("a recomputation follows today's filters and requirements", async () => {
  const { engine, define, leaves, correct } = await start([{ name: 'r', require: 'v < 5' }]);
  await engine.send(on('05-01', 1), on('05-02', 2), on('05-02', 2, { k: 'b' }), on('05-01', 7, { k: 'c' }));
  expect(await leaves()).toEqual({ a: 2, b: 2 });
  await define([{ name: 'f', filter: 'v != 2' }]);
  expect(await correct('recompute')).toEqual({ a: 1, c: 7 });
  expect(await engine.items('/streams/s/rejected')).toEqual([]);
});

test('a leaf keeps an event that is not kept', async () => {
  const { engine, define, correct } = await start([], { keepEvents: undefined });
  await engine.send(on('05-05', 5), on('05-05', 6, { k: 'b' }));
  await define([], {});
  await engine.send(on('05-01', 1), on('05-02', 2), on('05-09', 9, { k: 'c' }));
  expect(await correct('retract', { where: 'v == 2', reason })).toEqual({ a: 5, b: 6, c: 9 });
  await define(times(10), {});
  expect(await correct('recompute')).toEqual({ a: 5, b: 6, c: 90 });
});

test('a leaf goes back to a result from before events were kept, which a fill finds too', async () => {
  const { engine, define, correct, fill } = await start([], { keepEvents: undefined });
  await engine.send(on('05-01', 1), on('05-01', 6, { k: 'b' }));
  await define([], {});
  await engine.send(on('05-02', 9999));
  await engine.ok('POST', `${T}/nodes/remove`, { level: 'k', id: 'b' });
  expect(await correct('retract', { where: 'v == 9999', reason })).toEqual({ a: 1 });
  expect(await fill()).toEqual({ a: 1, b: 6 });
});

test('a leaf that goes back to an event of long ago is stale', async () => {
  const { engine, correct } = await start([], {}, { staleAfter: '1h' });
  await engine.send(on('05-01', 1));
  await engine.pass('2h');
  await engine.send(on('05-02', 2));
  expect(await correct('retract', { where: 'v == 2', reason })).toEqual({ a: null });
});

test('events with no time of their own count in their order of arrival, also beside an aggregate', async () => {
  const daily = { name: 'daily', from: 's', functions: [{ name: 'sum', ...per('day') }] };
  const { engine, correct, release, current } = await start([], { time: {} }, {}, daily);
  await engine.send({ k: 'a', v: 1 }, { k: 'a', v: 2 }, { k: 'a', v: 3 });
  expect(await correct('retract', { where: 'v == 3', reason })).toEqual({ a: 2 });
  await release();
  expect(await current('daily')).toEqual(['06-01 a 3']);
});

describe('where a function makes the time', () => {
  const timed = (factor: number) => [{ name: 'm', map: { at: 't', v: `v * ${factor}` } }];

  test('all kept events are found', async () => {
    const { engine, define, correct } = await start(timed(1), { time: { field: 'at' } });
    await engine.send(on('05-01', 1), on('05-02', 2), on('05-03', 3, { k: 'b' }));
    expect(await correct('retract', { where: 'v == 2', reason })).toEqual({ a: 1, b: 3 });
    await define(timed(10));
    expect(await correct('recompute')).toEqual({ a: 10, b: 30 });
  });

  test('a recomputation leaves a leaf whose event has expired', async () => {
    const { engine, define, correct } = await start(timed(1), { time: { field: 'at' }, keepEvents: '2d' });
    await engine.send(on('05-01', 1));
    await engine.pass('5d');
    await engine.send(on('06-05', 3, { k: 'b' }));
    expect(await engine.items('/events')).toHaveLength(1);
    expect(await correct('recompute')).toEqual({ a: 1, b: 3 });
    // The expired event might now have any time.
    await define(timed(10));
    await expect(correct('recompute')).rejects.toThrow('does not keep all events of this period');
  });
});

test('a retraction brings back no leaf that was removed', async () => {
  const { engine, correct } = await start();
  await engine.send(on('05-01', 1), on('05-02', 2));
  await engine.ok('POST', `${T}/nodes/remove`, { level: 'k', id: 'a' });
  expect(await correct('retract', { where: 'v == 2', reason })).toEqual({});
});

test('a leaf goes back to an event that was mended after the topology had rejected it', async () => {
  const { engine, correct } = await start([{ name: 'once', deduplicate: { by: ['t'], within: '1d' } }]);
  await engine.send(on('05-01', 1), on('05-02', 'two'), on('05-03', 3));
  const [{ id }] = await engine.items('/streams/s/rejected');
  await engine.ok('POST', `${S}/streams/s/rejected/resend`, { ids: [id], event: on('05-02', 2) });
  expect(await correct('retract', { where: 'v == 3', reason })).toEqual({ a: 2 });
  expect(await correct('recompute')).toEqual({ a: 2 });
});

test("a retraction in a level's stream moves its node back", async () => {
  const levels = [LEVELS[0], { name: 'site', key: 'site', stream: 's' }, { name: 'region', key: 'region' }];
  const { engine, leaves, apply } = await start([], {}, { stream: 'devices', levels }, { name: 'devices' });
  await engine.ok('POST', `${S}/streams/devices/events`, [{ k: 'a', site: 'x', v: 1 }]);
  await engine.send(on('05-01', 0, { site: 'x', region: 'west' }), on('05-02', 0, { site: 'x', region: 'east' }));
  expect(await leaves('region')).toEqual({ east: 1 });
  await apply('retract', { where: 'region == "east"', reason });
  expect(await leaves('region')).toEqual({ west: 1 });
});

test('a fill is refused once only the stored results from before a retraction are left', async () => {
  const { engine, define, correct } = await start();
  await engine.send(on('05-01', 1));
  await correct('retract', { where: 'v == 1', reason });
  await define([], { keepEvents: undefined });
  expect((await engine.call('POST', `${T}/fill`)).body.detail).toMatch(
    /from before a correction, and "s" has no keepEvents/
  );
});
