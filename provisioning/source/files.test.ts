import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import pRetry from 'p-retry';
import { parse } from 'yaml';

import { DAY_MS } from '../../engine/model/duration';
import { DATA_SOURCE_ID } from '../../engine/model/plugins';
import { interpolateQuery } from '../../engine/model/query/interpolate';
import { ALL } from '../../engine/model/query/parts';
import { QUERY_SCHEMAS } from '../../engine/model/query/query';
import { ask, numbers, post } from '../../engine/query/testing/asking';
import { at, TestEngine } from '../../engine/testing/test-engine';

import { FILES } from './files';

const FOLDER = join(__dirname, '..');
const read = (path) => parse(readFileSync(join(FOLDER, path), 'utf8'));

const dashboards = Object.keys(FILES)
  .filter((path) => path.startsWith('dashboards/'))
  .map(read);
const rules = read('alerting/rules.json').groups.flatMap((group) => group.rules);

function queriesOf({ panels, templating, annotations }) {
  return [
    ...panels.flatMap(({ targets }) => targets),
    ...templating.list.filter(({ type }) => type === 'query').map(({ query }) => query),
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
  await send(
    'network/streams/sub-regions',
    { ...place, endpoints: 50, offline: 4, latencyMs: 20 },
    { ...place, region: 'islands', subRegion: 'reef', endpoints: -1, offline: -1, latencyMs: -1 }
  );
  await engine.pass('10s');
  return { engine, send, usage, customer: plan.customer };
}

/** Grafana reads a null as No Data, so none may have one. */
async function firing(engine, chosen = rules) {
  const found = [];
  for (const { uid, data } of chosen) {
    const [{ model, relativeTimeRange }, threshold] = data;
    const { type, params } = threshold.model.conditions[0].evaluator;
    const from = engine.clock.timeMs - relativeTimeRange.from * 1000;
    const values = Object.entries(await numbers(engine, model, { from }));
    const fires = { gt: (value) => value > params[0], lt: (value) => value < params[0] }[type];
    expect([uid, values.filter(([, value]) => value === null)]).toEqual([uid, []]);
    found.push(...values.filter(([, value]) => fires(value)).map(([labels]) => `${uid}: ${labels}`));
  }
  return found;
}

test.each(Object.keys(FILES))('%s is current (npm run build:provisioning)', (path) => {
  expect(read(path)).toEqual(FILES[path]);
});

test('the provisioned ids are those of the plugin and the rules', () => {
  const [{ type, uid }] = read('datasources/weir.yaml').datasources;
  expect(type).toBe(DATA_SOURCE_ID);
  expect(new Set(rules.map(({ data }) => data[0].datasourceUid))).toEqual(new Set([uid]));
  expect(new Set(rules.map(({ uid }) => uid)).size).toBe(rules.length);
  expect(rules.filter(({ uid }) => uid.length > 40)).toEqual([]);
});

test("the plugin's manifest names its dashboards as they name themselves", () => {
  const included = read('../plugin.json').includes.filter(({ type }) => type === 'dashboard');
  expect(included).toHaveLength(3);
  expect(included.map(({ path }) => read(path))).toMatchObject(included.map(({ uid, name }) => ({ uid, title: name })));
});

test('no dashboard names a data source, and links keep the chosen one', () => {
  const [uids, links] = [new Set(), []];
  JSON.stringify(dashboards, (key, value) => {
    if (key === 'datasource') {
      uids.add(value.uid);
    } else if (key === 'url') {
      links.push(value);
    }
    return value;
  });
  expect(uids).toEqual(new Set(['${datasource}']));
  expect(links).toEqual(Array(2).fill(expect.stringContaining('${datasource:queryparam}')));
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
  const { engine, usage } = await runningDemo();
  await engine.ok('POST', '/v1/solutions/billing/sessions/flush', {
    targets: [{ stream: 'usage', function: 'monthly' }],
  });
  await engine.ok('POST', '/v1/solutions/billing/streams/usage/events', { ...usage, id: 2 });
  for (const dashboard of dashboards) {
    const chosen = new Map();
    const fill = (query) => interpolateQuery(query, (text) => [chosen.get(text) ?? text]);
    for (const { name, query, includeAll } of dashboard.templating.list.filter(({ type }) => type === 'query')) {
      chosen.set(`$${name}`, includeAll ? ALL : (await ask(engine, fill(query)))[0].fields[1].values[0]);
    }
    for (const query of queriesOf(dashboard)) {
      const filled = fill(query);
      // The history of KPIs is written in the background.
      await pRetry(
        async () => expect([query, (await ask(engine, filled))[0].fields[0]?.values.length > 0]).toEqual([query, true]),
        { minTimeout: 1 }
      );
    }
  }
});

test("the results dashboard's chart takes every value that its variable offers", async () => {
  const { engine, send } = await runningDemo();
  const readings = Array.from({ length: 20 }, (_, second) => ({ ts: at(second), sensor: 'roof', temperature: 20 }));
  await send('sensors/streams/uploads', ...readings);
  const [{ targets, maxDataPoints }] = read('dashboards/results.json').panels;
  const range = { from: engine.clock.timeMs - 90 * DAY_MS, maxDataPoints };
  const list = async (query) => (await ask(engine, { queryType: 'variable', ...query }))[0].fields[1]?.values ?? [];
  const statuses = [];
  for (const solution of await list({ list: 'solutions' })) {
    for (const stream of await list({ list: 'streams', solutions: [solution] })) {
      for (const value of await list({ list: 'valueFields', solutions: [solution], streams: [stream] })) {
        const { status } = await post(engine, { ...targets[0], solution, stream, values: [value] }, range);
        statuses.push(`${stream} ${value} ${status}`);
      }
    }
  }
  expect(statuses).toContain('uploads events 200');
  expect(statuses.filter((line) => !line.endsWith('200'))).toEqual([]);
});

test.each([
  ['sub-region', 'region'],
  ['region', 'region'],
])('with the level %s, the KPI dashboard charts the level %s', async (level, charted) => {
  const { engine } = await runningDemo();
  const { query } = read('dashboards/kpis.json').templating.list.find(({ name }) => name === 'historyLevel');
  const [{ fields }] = await ask(engine, { ...query, solutions: ['network'], topology: 'coverage', level });
  expect(fields[1].values).toEqual([charted]);
});

test('the rules fire on what they name, and on nothing else', async () => {
  const { engine, send, customer } = await runningDemo();
  const diskUse = jest.spyOn(engine.runtime.context.store, 'diskUse');
  diskUse.mockResolvedValue({ usedBytes: 1e6, freeBytes: 3 * 2 ** 30 });
  expect(await firing(engine)).toEqual([`weir-quota-share: ${customer}`, 'weir-region-offline: north coast']);

  await send('sensors/streams/uploads', { ts: at(190), sensor: 'roof', temperature: 20 });
  await engine.pass('61m');
  await send('billing/streams/usage', { id: 2, ts: at(3600), customer, units: -1 });
  diskUse.mockResolvedValue({ usedBytes: 1e6, freeBytes: 2 ** 30 });
  expect(await firing(engine)).toEqual([
    'weir-oldest-session: sensors uploads tens',
    'weir-rejected-events: billing usage valid',
    'weir-low-disk: ',
    `weir-quota-share: ${customer}`,
  ]);
});

test.each([
  ['with no solutions', {}],
  ['that has had no events', { solutionsDir: join(FOLDER, 'solutions') }],
])('the standard rules are Normal on an engine %s, which like a cluster cannot see its disk', async (_, options) => {
  const engine = await TestEngine.start(options);
  jest.spyOn(engine.runtime.context.store, 'diskUse').mockResolvedValue({ usedBytes: 1e6, freeBytes: null });
  const [{ rules: standard }] = read('alerting/rules.json').groups;

  expect(await firing(engine, standard)).toEqual([]);
  await engine.pass('1m');
  expect(await firing(engine, standard)).toEqual([]);
  expect(standard.filter(({ noDataState }) => noDataState !== 'OK')).toEqual([]);
  expect(standard.filter(({ execErrState }) => execErrState !== 'KeepLast')).toMatchObject([{ title: 'Engine down' }]);
});
