import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import pRetry from 'p-retry';
import { parse } from 'yaml';

import { APP_ID } from '../../engine/model/plugins';
import { interpolateQuery } from '../../engine/model/query/interpolate';
import { ALL } from '../../engine/model/query/parts';
import { QUERY_SCHEMAS } from '../../engine/model/query/query';
import { ask, numbers } from '../../engine/query/testing/asking';
import { at, TestEngine } from '../../engine/testing/test-engine';

import { FILES } from './files';
import { DATA_SOURCE } from './panels';

const FOLDER = join(__dirname, '..');
const read = (path) => parse(readFileSync(join(FOLDER, path), 'utf8'));

const dashboards = Object.keys(FILES)
  .filter((path) => path.startsWith('dashboards/'))
  .map(read);
const rules = read('alerting/rules.json').groups.flatMap((group) => group.rules);

function queriesOf({ panels, templating, annotations }) {
  return [
    ...panels.flatMap(({ targets }) => targets),
    ...templating.list.map(({ query }) => query),
    ...annotations.list.map(({ target }) => target),
  ];
}

async function runningDemo() {
  const engine = await TestEngine.start({ solutionsDir: join(FOLDER, 'solutions') });
  const send = (stream, ...events) => engine.ok('POST', `/v1/solutions/${stream}/events`, events);
  const [plan] = (await engine.ok('GET', '/v1/solutions/billing/tables/plans')).items;
  const usage = { id: 1, ts: at(0), customer: plan.customer, product: 'storage', units: 0.95 * plan.quota };
  for (const stream of ['usage', 'activity', 'visits']) {
    await send(`billing/streams/${stream}`, usage);
  }
  const place = { network: 'north', region: 'coast', subRegion: 'bay' };
  await send(
    'network/streams/uplinks',
    ...[-10, -5].map((second) => ({ ...place, ts: at(second), ifInOctets: 100 + second }))
  );
  await send('network/streams/probes', { ...place, ts: at(0), roundTripMs: 20 });
  await engine.pass('3m');
  await send('network/streams/sub-regions', { ...place, endpoints: 50, offline: 4, latencyMs: 20 });
  await engine.pass('10s');
  return { engine, send, customer: plan.customer };
}

test.each(Object.keys(FILES))('%s is current (npm run build:provisioning)', (path) => {
  expect(read(path)).toEqual(FILES[path]);
});

test('the provisioned ids are those of the plugins and the panels', () => {
  expect(read('plugins/weir.yaml').apps[0].type).toBe(APP_ID);
  expect(read('datasources/weir.yaml').datasources[0]).toMatchObject(DATA_SOURCE);
  expect(new Set(rules.map(({ uid }) => uid)).size).toBe(rules.length);
  expect(rules.filter(({ uid }) => uid.length > 40)).toEqual([]);
});

test('no query has a setting that the engine would drop', () => {
  for (const { refId, datasource, ...query } of [
    ...dashboards.flatMap(queriesOf),
    ...rules.map(({ data }) => data[0].model),
  ]) {
    expect(QUERY_SCHEMAS[query.queryType].strict().safeParse(query).error).toBeUndefined();
  }
});

test('every query of the dashboards finds something in the demo', async () => {
  const { engine } = await runningDemo();
  for (const dashboard of dashboards) {
    const variables = dashboard.templating.list.map(({ name }) => `$${name}`);
    for (const query of queriesOf(dashboard)) {
      const filled = interpolateQuery(query, (text) => [variables.includes(text) ? ALL : text]);
      // The history of KPIs is written in the background.
      await pRetry(
        async () => expect([query, (await ask(engine, filled))[0].fields[0]?.values.length > 0]).toEqual([query, true]),
        { minTimeout: 1 }
      );
    }
  }
});

test('the rules fire on what they name, and on nothing else', async () => {
  const { engine, send, customer } = await runningDemo();
  const diskUse = jest.spyOn(engine.runtime.context.store, 'diskUse');
  diskUse.mockResolvedValue({ usedBytes: 1e6, freeBytes: 3 * 2 ** 30 });
  const firing = async () => {
    const found = [];
    for (const { uid, data, noDataState } of rules) {
      const [{ model, relativeTimeRange }, threshold] = data;
      const { type, params } = threshold.model.conditions[0].evaluator;
      const values = Object.entries(
        await numbers(engine, model, { from: engine.clock.timeMs - relativeTimeRange.from * 1000 })
      );
      const fires = { gt: (value) => value > params[0], lt: (value) => value < params[0] }[type];
      expect([uid, values.length > 0 || noDataState === 'OK']).toEqual([uid, true]);
      found.push(...values.filter(([, value]) => fires(value)).map(([labels]) => `${uid}: ${labels}`));
    }
    return found;
  };
  expect(await firing()).toEqual([`weir-quota-share: ${customer}`, 'weir-region-offline: north coast']);

  await send('sensors/streams/uploads', { ts: at(190), sensor: 'roof', temperature: 20 });
  await engine.pass('61m');
  await send('billing/streams/usage', { id: 2, ts: at(3600), customer, units: -1 });
  diskUse.mockResolvedValue({ usedBytes: 1e6, freeBytes: 2 ** 30 });
  expect(await firing()).toEqual([
    'weir-rejected-events: billing usage valid',
    'weir-low-disk: ',
    'weir-oldest-sensors-uploads: sensors uploads tens',
    `weir-quota-share: ${customer}`,
  ]);
});
