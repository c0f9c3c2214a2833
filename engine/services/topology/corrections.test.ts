import { KEPT, correcting, on, per } from '../../testing/corrections';
import { S, solutionOf, type Json } from '../../testing/test-engine';

import { valuesOf } from './testing/fleet';

const topologies = [
  {
    name: 't',
    stream: 's',
    levels: [{ name: 'k', key: 'k' }, { name: 'all' }],
    kpis: [{ name: 'sum', op: 'sum', field: 'sum' }],
  },
];

async function start(stream: Json = {}) {
  const rig = await correcting([per('day')], stream);
  const define = (aggregate: Json) =>
    rig.engine.ok('PUT', `${S}?flush=true&allowLoss=true`, {
      ...solutionOf([aggregate], { ...KEPT, ...stream }),
      topologies,
    });
  await define(per('day'));
  const correct = async (kind: string, body: Json = {}) => {
    expect(await rig.ended(await rig.start(kind, body))).toMatchObject({ state: 'done' });
    return valuesOf(rig.engine, 'k');
  };
  return { ...rig, define, correct };
}

test('a retraction revises a leaf, then gives it the day before, and a restore undoes that', async () => {
  const { release, correct } = await start();
  await release(on('05-01', 1), on('05-02', 10), on('05-02', 9999), on('05-02', 5, { k: 'b' }));
  expect(await correct('retract', { where: 'v == 9999', reason: 'a test' })).toEqual({ a: 10, b: 5 });
  expect(await correct('retract', { where: 'v > 1', reason: 'a test' })).toEqual({ a: 1 });
  expect(await correct('restore', { where: 'v == 10' })).toEqual({ a: 10 });
});

describe.each([
  ['are kept', {}],
  ['have expired', { retention: 0 }],
])('where the earlier results %s, a recomputation', (_, stream) => {
  test('gives a leaf its value again after a change of meaning', async () => {
    const { engine, release, define, correct } = await start(stream);
    await release(on('05-01', 1000, { kwh: 1 }));
    await engine.pass('10d');
    await define(per('day', { values: { sum: { op: 'sum', field: 'kwh' } } }));
    await release(on('05-01', 2000, { kwh: 2 }));
    expect(await valuesOf(engine, 'k')).toEqual({ a: null });
    expect(await correct('recompute')).toEqual({ a: 3 });
  });

  test('counts no event twice after the aggregate has been replaced', async () => {
    const { release, define, correct } = await start(stream);
    await release(on('05-01', 1), on('05-01', 2));
    await define({ name: 'g', ...per('day', { values: { sum: { op: 'sum', field: 'v' }, n: { op: 'count' } } }) });
    expect(await correct('recompute')).toEqual({ a: 3 });
  });

  test('counts no event twice after the groups have been made finer', async () => {
    const { engine, release, define, correct } = await start(stream);
    await release(on('05-01', 1, { port: 1 }), on('05-01', 2, { port: 2 }));
    await engine.pass('10d');
    await define(per('day', { groupBy: ['k', 'port'] }));
    expect(await correct('recompute')).toEqual({ a: 3 });
  });
});
