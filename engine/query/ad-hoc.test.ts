import { summing, TestEngine } from '../testing/test-engine';

import { ask, columns, notices, numbers, points, refusal } from './testing/asking';
import { runningNetwork } from './testing/network';

const on = (field, values, test = {}) => ({ adHocFilters: [{ field, values, ...test }] });
const unapplied = (field) => `The filter on "${field}" is not applied: this query has no such field.`;
const choices = async (engine, of, draft, field?) =>
  (await columns(engine, { queryType: 'choices', of, draft, field })).value;

async function runningSums() {
  const engine = await TestEngine.running([summing({ period: 'day' })]);
  await engine.send(...['9', '10', '010', 'a', 'ab', 'a\nb', null].map((k, index) => ({ k, v: index + 1 })));
  return engine;
}

test('every operator chooses its groups', async () => {
  const engine = await runningSums();
  const sums = async (values, test?) =>
    Object.values(
      await numbers(engine, { queryType: 'sessionValues', values: ['sum'], ...on('k', values, test) })
    ).sort();

  expect(await sums(['10', 'a'])).toEqual([2, 4]);
  expect(await sums(['10', 'a'], { exclude: true })).toEqual([1, 3, 5, 6, 7]);
  expect(await sums(['a|9'], { match: 'regex' })).toEqual([1, 4]);
  expect(await sums(['a.*'], { match: 'regex' })).toEqual([4, 5, 6]);
  expect(await sums(['.+'], { match: 'regex', exclude: true })).toEqual([7]);
  expect(await sums(['10'], { match: '<' })).toEqual([1]);
  expect(await sums(['10'], { match: '<=' })).toEqual([1, 2, 3]);
  expect(await sums(['9'], { match: '>' })).toEqual([2, 3]);
  expect(await sums(['ab'], { match: '>=' })).toEqual([5]);
  expect(await sums(['$__all'])).toHaveLength(7);
});

test.each([
  ['(a', /^400 In the filter on "k", the pattern is not valid RE2: .*`\(a`/],
  ['a)|(b', /^400 In the filter on "k", the pattern is not valid RE2/],
  ['(a{900}){900}', /^400 In the filter on "k", the pattern/],
])('the pattern %s is refused', async (pattern, message) => {
  const engine = await runningSums();
  expect(await refusal(engine, { queryType: 'sessions', ...on('k', [pattern], { match: 'regex' }) })).toMatch(message);
});

test('each type on a stream takes a field that it has, and names one that it lacks', async () => {
  const engine = await runningSums();
  await engine.act('flush');
  await engine.send({ k: 'a', v: 100 }, { k: '9', v: 100 });

  for (const queryType of ['sessions', 'sessionValues', 'periodSoFar', 'results', 'resultValues', 'sinceLastResult']) {
    const [all, own] = [
      await ask(engine, { queryType }),
      await ask(engine, { queryType, filters: [{ field: 'k', values: ['a'] }] }),
    ];
    const fieldsOf = (frames) => frames.map(({ fields }) => fields);

    expect(own).not.toEqual(all);
    expect(await ask(engine, { queryType, ...on('k', ['a']) })).toEqual(own);
    for (const field of ['region', 'k.inner', 'meta.nothing']) {
      expect(fieldsOf(await ask(engine, { queryType, ...on(field, ['north']) }))).toEqual(fieldsOf(all));
      expect(await notices(engine, { queryType, ...on(field, ['north']) })).toContain(unapplied(field));
    }
  }
});

test('a filter on a value waits for the whole result', async () => {
  const engine = await runningSums();
  await engine.act('flush');
  await engine.send({ k: 'a', v: 100 });

  const query = { queryType: 'periodSoFar', values: ['sum'], ...on('sum', ['102'], { match: '>' }) };
  expect(await numbers(engine, query)).toEqual({ a: 104 });
});

test('plain events have a field if any of them does, however rare', async () => {
  const engine = await TestEngine.running([]);
  await engine.send(...Array.from({ length: 200 }, (_, v) => (v === 150 ? { v, rare: 'x' } : { v })));

  expect((await columns(engine, { queryType: 'results', ...on('rare', ['x']) })).v).toEqual([150]);
  expect((await columns(engine, { queryType: 'results', ...on('never', ['x']) })).v).toHaveLength(200);
  expect(await notices(engine, { queryType: 'results', ...on('never', ['x']) })).toEqual([unapplied('never')]);
});

test('metrics are filtered by their labels, and one without the label is named', async () => {
  const engine = await TestEngine.running([{ filter: 'v > 0' }, summing()]);
  const query = { queryType: 'metrics', metrics: ['eventsRejected', 'diskUsed'], ...on('function', ['f']) };

  expect(Object.keys(await numbers(engine, query))).toEqual(['test s f eventsRejected', 'diskUsed']);
  expect(await notices(engine, query)).toEqual([
    'The filter on "function" is not applied to what has no such field: Disk used.',
  ]);
  expect(await notices(engine, { ...query, ...on('k', ['a']) })).toEqual([unapplied('k')]);
});

test('activity is filtered by its solution and aggregator', async () => {
  const engine = await runningSums();
  await engine.act('flush');
  const titles = async (filter) =>
    (await columns(engine, { queryType: 'annotations', actions: ['flush'], ...filter })).title;

  expect(await titles(on('function', ['f']))).toEqual(['Flushed sessions']);
  expect(await titles(on('function', ['f'], { exclude: true }))).toEqual([]);
  expect(await titles(on('solution', ['other']))).toEqual([]);
  expect(await titles(on('k', ['other']))).toEqual(['Flushed sessions']);
});

test('KPIs are filtered by the levels of their paths, in every mode', async () => {
  const engine = await runningNetwork();
  await engine.pass('2m');
  const sites = { queryType: 'kpis', topology: 'net', level: 'site', kpis: ['sum'] };
  const regions = { ...sites, level: 'region' };

  expect(await numbers(engine, { ...sites, ...on('region', ['n']) })).toEqual({ 'n a': 1, 'n b': 3 });
  expect(await numbers(engine, { ...sites, ...on('site', ['b', 'c']) })).toEqual({ 'n b': 3, 's c': 8 });
  expect(await numbers(engine, { ...sites, ...on('site', ['b', 'c']), keys: ['a', 'b'] })).toEqual({ 'n b': 3 });
  expect(await numbers(engine, { ...sites, ...on('region', ['n']), parents: ['s'] })).toEqual({});
  const table = { ...sites, mode: 'table', limit: 1, ...on('site', ['a'], { exclude: true }) };
  expect((await columns(engine, table)).site).toEqual(['b']);
  expect(await notices(engine, table)).toEqual(['Showing the first 1 of 2 nodes.']);
  for (const filter of [on('region', ['s']), on('region', ['[s-z]'], { match: 'regex' })]) {
    expect(Object.keys(await points(engine, { ...regions, mode: 'history', ...filter }))).toEqual(['s']);
  }
  // A region's KPIs hold all of its sites.
  expect(await notices(engine, { ...regions, ...on('site', ['a']) })).toEqual([unapplied('site')]);
});

test("a table offers a filter only on a column that is a field, and a cell's text finds its row", async () => {
  const [sums, network] = [await runningSums(), await runningNetwork()];
  await sums.act('flush');
  await sums.send({ k: '007', v: 1 }, { k: 'b', v: 1 });

  for (const [engine, query, names] of [
    [sums, { queryType: 'sessions' }, ['k']],
    [sums, { queryType: 'results' }, ['k', 'meta.reason']],
    [network, { queryType: 'kpis', topology: 'net', level: 'site', mode: 'table' }, ['region', 'site']],
  ]) {
    const filterable = (await ask(engine, query))[0].fields.filter(({ config }) => config?.filterable);
    expect(filterable.map(({ name }) => name)).toEqual(names);
    for (const { name, values } of filterable) {
      const cell = values.find(Boolean);
      const found = await columns(engine, { ...query, ...on(name, [cell]) });
      expect(found[name]).toEqual(values.filter((value) => value === cell));
    }
  }
});

test("the fields and values on offer are the query's own, under the other filters", async () => {
  const [sums, network] = [await runningSums(), await runningNetwork()];
  const sites = { queryType: 'kpis', level: 'site' };

  expect(await choices(sums, 'adHocField', { queryType: 'sessions' })).toEqual(['k']);
  expect(await choices(sums, 'adHocField', { queryType: 'metrics', metrics: ['eventsReceived'] })).toEqual([
    'solution',
    'stream',
  ]);
  expect(await choices(network, 'adHocField', sites)).toEqual(['region', 'site']);

  const others = {
    adHocFilters: [...on('sum', ['2'], { match: '<=' }).adHocFilters, ...on('region', ['n']).adHocFilters],
  };
  expect(await choices(sums, 'adHocValue', { queryType: 'sessions', ...others }, 'k')).toEqual(['9', '10']);
  expect(await choices(sums, 'adHocValue', { queryType: 'sessions' }, 'region')).toEqual([]);
  expect(await choices(sums, 'adHocValue', { queryType: 'metrics', ...others }, 'function')).toEqual(['f']);
  expect(await choices(network, 'adHocValue', { ...sites, ...others }, 'site')).toEqual(['a', 'b']);
});
