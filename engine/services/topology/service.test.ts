import { setImmediate } from 'node:timers/promises';

import { scopeOf } from '../../partition/scope';
import { at, ON_EVENT_TIME, S } from '../../testing/test-engine';

import { Settler } from './settler';
import { fleet, KPIS, LEVELS, rootOf, startFleet, T } from './testing/fleet';

test('a read holds every event that was acknowledged before it, with all its digits', async () => {
  const engine = await startFleet();
  await engine.send({ id: 1, site: 'A', v: '9007199254740993' }, { id: 2, site: 'B', v: 0.1 });
  expect((await engine.call('GET', `${T}/nodes`)).text).toContain('"sum":9007199254740993.1');
  expect(await engine.items('/topologies')).toMatchObject([
    { name: 't', levels: [{ nodes: 2, history: false }, { nodes: 2, history: true }, { nodes: 1 }] },
  ]);
  expect(await engine.items('/topologies/t/nodes?level=site&key=B&key=Z')).toMatchObject([{ id: 'B' }]);
});

test("a late part of a period's result adds to the leaf, also after a restart, and a newer period replaces it", async () => {
  const values = { v: { op: 'sum', field: 'v' }, mean: { op: 'avg', field: 'v' } };
  const functions = [{ name: 'f', aggregate: { groupBy: ['id', 'site'], period: '10s', values } }];
  const engine = await startFleet(
    { kpis: [...KPIS, { name: 'mean', op: 'max', field: 'mean' }] },
    { ...ON_EVENT_TIME, functions }
  );
  const release = async (seconds: number, v: number) => {
    await engine.send({ id: 1, site: 'A', t: at(seconds), v });
    await engine.pass('2h');
    return (await rootOf(engine)).kpis;
  };
  await release(1, 1);
  await engine.restart();
  expect(await release(9, 16)).toEqual({ sum: 17, mean: 8.5 });
  expect(await release(11, 2)).toEqual({ sum: 2, mean: 2 });
  expect(await release(5, 100)).toEqual({ sum: 2, mean: 2 });
});

test('moves, removals and silence outlast a restart', async () => {
  const engine = await startFleet({ staleAfter: '1m' });
  await engine.send(
    { id: 1, site: 'A', v: 1 },
    { id: 2, site: 'A', v: 2 },
    { id: 3, site: 'B', v: 4 },
    { id: 4, site: 'C', v: 8 }
  );
  await engine.pass('40s');
  await engine.send({ id: 2, site: 'C', v: 2 });
  expect((await engine.call('POST', `${T}/nodes/remove`, { level: 'site', id: 'B' })).status).toBe(409);
  expect(await engine.ok('POST', `${T}/nodes/remove`, { level: 'site', id: 'B', below: true })).toEqual({
    leaves: 1,
    nodes: 0,
  });
  await engine.restart();
  await engine.pass('20s');
  expect(await engine.items('/topologies/t/nodes?level=site')).toMatchObject([
    { id: 'A', kpis: { sum: null }, leaves: 1, stale: 1 },
    { id: 'C', kpis: { sum: 2 }, leaves: 2, stale: 1 },
  ]);
});

test('a KPI that an edit adds is computed from the leaves that are there', async () => {
  const engine = await startFleet();
  await engine.send({ id: 1, site: 'A', v: 1, w: 5 });
  await engine.ok('PUT', S, fleet({ kpis: [{ name: 'w', op: 'sum', field: 'w' }] }));
  expect((await rootOf(engine)).kpis).toEqual({ w: 5 });
});

test('an event that would close a cycle is kept as rejected', async () => {
  const engine = await startFleet({ levels: [{ ...LEVELS[0], stream: 's', parent: 'hub' }] });
  const answer = await engine.send({ id: 1, hub: 2, v: 1 }, { id: 2, hub: 1, v: 2 });
  expect(answer.rejected).toBe(1);
  expect(await engine.items('/streams/s/rejected')).toMatchObject([{ reason: expect.stringContaining('2 → 1 → 2') }]);
});

test('a wrong topology is named, and only a front end merges', async () => {
  const engine = await startFleet();
  expect(await engine.call('GET', `${S}/topologies/tt/nodes`)).toMatchObject({
    status: 404,
    body: { detail: expect.stringContaining('did you mean "t"') },
  });
  expect((await engine.call('POST', `${T}/merge`)).status).toBe(409);
});

test('a read that was let in just before a command sees none of it or all of it', async () => {
  const engine = await startFleet();
  await engine.send({ id: 1, v: 1 }, { id: 2, v: 2 });
  const { runtime } = engine;
  const hosted = await runtime.hosted(1, 'test');
  const topology = hosted.solution.topology('t');
  const settler = new Settler(runtime, scopeOf(hosted), topology, new AbortController().signal);
  let read;
  await runtime.run(
    async (transaction) => {
      transaction.touch(hosted);
      topology.remove([{ key: '1' }]);
      read = settler.ask(function* ({ rollup }) {
        return rollup.leaves.count;
      });
      for (let turn = 0; turn < 5; turn++) {
        await setImmediate();
      }
      topology.remove([{ key: '2' }]);
    },
    { scope: scopeOf(hosted), alone: true }
  );
  expect(await read).toBe(0);
});
