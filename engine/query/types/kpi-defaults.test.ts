import { sampleAfter } from '../../services/topology/testing/fleet';
import { S, solutionOf, TestEngine } from '../../testing/test-engine';
import { ask, columns, notices, numbers, points } from '../testing/asking';

const KPIS = [{ name: 'sum', op: 'sum', field: 'v', defaultValue: -1 }];
const regions = { queryType: 'kpis', topology: 'net', level: 'region', kpis: ['sum'] };

/** The region "e" has no value. "front" merges the regions, and has a default of its own. */
async function withDefault() {
  const engine = await TestEngine.start();
  const region = { name: 'region', key: 'region' };
  const topologies = [
    {
      name: 'net',
      stream: 's',
      history: { interval: '1m' },
      levels: [{ name: 'site', key: 'site' }, region],
      kpis: KPIS,
    },
    {
      name: 'front',
      levels: [region],
      kpis: [{ ...KPIS[0], defaultValue: 999 }],
      merge: { remotes: [{ name: 'local', topology: 'net' }], interval: '1h' },
    },
  ];
  await engine.ok('PUT', S, { ...solutionOf([]), topologies });
  await engine.send(
    { site: 'a', region: 'n', v: 4 },
    { site: 'b', region: 's', v: 8 },
    { site: 'c', region: 'e', v: null }
  );
  return engine;
}

test('a default is returned and marked, with the labels of a measured value', async () => {
  const engine = await withDefault();
  const [{ fields }] = await ask(engine, { ...regions, keys: ['e'] });

  expect(fields[0]).toMatchObject({ values: [-1], config: { displayNameFromDS: 'e (default)' } });
  expect(fields[0].labels).toEqual({ region: 'e' });
  expect(await columns(engine, { ...regions, mode: 'table' })).toMatchObject({
    sum: [-1, 4, 8],
    defaults: ['sum', '', ''],
  });
});

test('a default is neither the lowest nor the highest, on a front end too', async () => {
  const engine = await withDefault();
  await engine.ok('POST', `${S}/topologies/front/merge`);
  const front = { ...regions, topology: 'front' };

  expect(await numbers(engine, { ...regions, top: 1, order: 'lowest' })).toEqual({ n: 4 });
  expect(await numbers(engine, { ...regions, top: 5, order: 'lowest' })).toEqual({ n: 4, s: 8 });
  expect(await notices(engine, { ...regions, top: 5 })).toEqual([expect.stringContaining('Defaults left out: 1')]);
  expect(await numbers(engine, front)).toEqual({ e: 999, n: 4, s: 8 });
  expect(await numbers(engine, { ...front, top: 1 })).toEqual({ s: 8 });
});

test('a default enters no mean or extreme of the history', async () => {
  const engine = await withDefault();
  for (const v of [10, null, 20]) {
    await engine.send({ site: 'a', region: 'n', v });
    await sampleAfter(engine, '1m', 'net');
  }
  const valuesOf = async (reducer, request) =>
    (await points(engine, { ...regions, keys: ['n'], mode: 'history', reducer }, request)).n.map(([, value]) => value);

  expect(await valuesOf('avg', { intervalMs: 60_000 })).toEqual([10, null, 20]);
  expect(await valuesOf('avg', { maxDataPoints: 1 })).toEqual([15]);
  expect(await valuesOf('min', { maxDataPoints: 1 })).toEqual([10]);
});
