import { until } from './testing/command';
import { serveEngine } from './testing/engine';

const LEAVES = 60_000;
const T = '/v1/solutions/fleet/topologies/t';
const streams = [{ name: 'readings' }];
const topology = {
  name: 't',
  stream: 'readings',
  levels: [{ name: 'device', key: 'id' }, { name: 'all' }],
  kpis: [{ name: 'sum', op: 'sum', field: 'v' }],
};

test('a fill outlasts kill -9, and weir fill says what it did', async () => {
  const engine = await serveEngine();
  const { client } = engine;
  const define = (...topologies) => client.putSolution('fleet', JSON.stringify({ name: 'fleet', streams, topologies }));
  const send = (events) =>
    client.sendEvents('fleet', 'readings', { body: JSON.stringify(events), contentType: 'application/json' });
  await define();
  await send([...Array.from({ length: LEAVES }, (_, id) => ({ id, v: 1 })), { v: 5 }]);
  expect(await engine.weir(['fill', 'fleet'])).toMatchObject({ code: 1, stderr: 'The solution has no topologies\n' });

  await define(topology);
  await client.call('POST', `${T}/fill`);
  await engine.restart();
  await send([{ id: 0, v: 2 }]);
  await until(async () => (await client.call('GET', `${T}/fill`)).state === 'done');
  expect((await client.call('GET', `${T}/nodes`)).items).toMatchObject([{ leaves: LEAVES, kpis: { sum: LEAVES + 1 } }]);

  expect(await engine.weir(['fill', 'fleet'])).toMatchObject({
    code: 2,
    stdout: 'Filled fleet/t: 60,002 results read, 0 taken, 1 rejected\n',
    stderr: expect.stringContaining('the result has no "id"'),
  });
}, 60_000);
