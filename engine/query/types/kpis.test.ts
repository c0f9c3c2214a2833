import pRetry from 'p-retry';

import { MAX_NODES } from '../../model/query/limits';
import { sampleAfter } from '../../services/topology/testing/fleet';
import { at } from '../../testing/test-engine';
import { ask, between, columns, notices, numbers, points, refusal } from '../testing/asking';
import { runningNetwork } from '../testing/network';

const kpis = { queryType: 'kpis', topology: 'net' };
const sums = { ...kpis, kpis: ['sum'] };

test('current KPIs are chosen by level, parent and key, and labelled with the path', async () => {
  const engine = await runningNetwork();

  expect(await numbers(engine, kpis)).toEqual({ sum: 12, avg: 4 });
  expect(await numbers(engine, { ...sums, level: 'region' })).toEqual({ n: 4, s: 8 });
  expect(await numbers(engine, { ...sums, level: 'site', parents: ['n'] })).toEqual({ 'n a': 1, 'n b': 3 });
  expect(await numbers(engine, { ...sums, level: 'site', keys: ['a', 'c'], above: 1 })).toEqual({ 's c': 8 });
  expect((await ask(engine, { ...kpis, level: 'region', top: 1 }))[0].fields[0]).toMatchObject({
    labels: { region: 's', kpi: 'sum' },
    config: {
      displayNameFromDS: 'South: sum',
      links: [{ url: expect.stringContaining('topology=net&level=region&node=s') }],
    },
  });
});

test('a query over too many nodes is refused with their number, and one below a parent is answered', async () => {
  const engine = await runningNetwork();
  await engine.send(...Array.from({ length: MAX_NODES - 2 }, (_, site) => ({ site, region: 'crowded', v: 1 })));

  expect(await refusal(engine, { ...sums, level: 'site', top: 1 })).toMatch(
    /^422 The query covers 100,001 nodes; the limit is 100,000/
  );
  expect(await numbers(engine, { ...sums, level: 'site', parents: ['s'] })).toEqual({ 's c': 8 });
});

test('history is kept above the leaves', async () => {
  const engine = await runningNetwork();
  const history = () =>
    points(engine, { ...sums, level: 'region', keys: ['n'], mode: 'history' }, between(at(0), at(600)));
  const passSample = async (count) => {
    await engine.pass('1m');
    await pRetry(async () => expect((await history()).n).toHaveLength(count), { minTimeout: 1 });
  };
  await passSample(1);
  await engine.send({ site: 'a', region: 'n', v: 7 });
  await passSample(2);

  expect(await history()).toEqual({
    n: [
      [at(60), 4],
      [at(120), 10],
    ],
  });
  expect(await refusal(engine, { ...sums, level: 'site', mode: 'history' })).toMatch(
    /^422 The level "site" has no history/
  );
});

test('a wide step holds all its samples, so an outage is not thinned away', async () => {
  const engine = await runningNetwork();
  const query = { ...sums, level: 'region', keys: ['s'], mode: 'history' };
  for (let sample = 1; sample <= 19; sample++) {
    await engine.send({ site: 'c', region: 's', v: sample > 5 && sample <= 9 ? 0 : 100 });
    await sampleAfter(engine, '1m', 'net');
  }
  const valuesOf = async (reducer, request = { maxDataPoints: 1 }) =>
    (await points(engine, { ...query, reducer }, request)).s.map(([, value]) => value);

  expect(await valuesOf('avg')).toEqual([1500 / 19]);
  expect(await valuesOf(undefined)).toEqual([1500 / 19]);
  expect(await valuesOf('min')).toEqual([0]);
  expect(await valuesOf('max')).toEqual([100]);
  expect(await valuesOf('avg', { intervalMs: 600_000 })).toEqual([500 / 9, 100]);
});

test('a table has a column for each level and KPI', async () => {
  const engine = await runningNetwork();
  const query = { ...kpis, level: 'site', mode: 'table', limit: 2 };

  expect(await columns(engine, query)).toMatchObject({
    region: ['n', 'n'],
    site: ['a', 'b'],
    sum: [1, 3],
    stale: [0, 0],
  });
  expect(await notices(engine, query)).toEqual(['Showing the first 2 of 3 nodes.']);
});

test('a node on a later page of a large level is not missed', async () => {
  const engine = await runningNetwork();
  await engine.send(...Array.from({ length: 10_050 }, (_, site) => ({ site, region: 'big', v: site })));

  expect(await numbers(engine, { ...sums, level: 'site', above: 10_048 })).toEqual({ 'big 10049': 10_049 });
  expect(await notices(engine, { queryType: 'variable', list: 'nodes', topology: 'net', level: 'site' })).toHaveLength(
    1
  );
});

test('a misspelt level or KPI is an error', async () => {
  const engine = await runningNetwork();

  expect(await refusal(engine, { ...kpis, level: 'regoin' })).toBe(
    '404 There is no level "regoin"; did you mean "region"?'
  );
  expect(await refusal(engine, { ...kpis, kpis: ['sun'] })).toBe('404 There is no KPI "sun"; did you mean "sum"?');
});
