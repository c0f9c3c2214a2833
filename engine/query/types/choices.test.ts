import fc from 'fast-check';
import { z } from 'zod';

import { choicesQuerySchema } from '../../model/query/choices';
import { edited, retyped, rowsOf } from '../../model/query/editing';
import { layoutOf } from '../../model/query/layout';
import { QUERY_TYPES } from '../../model/query/query';
import { schemasOf, settingsOf } from '../../model/query/settings';
import { S, summing, TestEngine } from '../../testing/test-engine';
import { columns, post } from '../testing/asking';

const named = (...functions) => functions.map((each, index) => ({ name: `${Object.keys(each)[0]}${index}`, ...each }));
const priced = { map: { cost: 'sum * 2' } };
const rich = { avg: { op: 'avg', field: 'v' }, half: { formula: 'sum / 2' }, count: { op: 'count' } };
const script = 'function onEvent(event, session) { if (event.v < 4) session.flush({ k: event.k, made: 1 }); }';

const STREAMS = {
  plain: named({ filter: 'v > 0' }),
  priced: named({ filter: 'v > 0' }, summing({ period: 'day', values: rich }), priced),
  filtered: named(summing({ period: 'day' }), { filter: 'sum > 0' }),
  visits: named(summing({ values: rich })),
  twice: named({ window: { type: 'count', size: 2, partitionBy: 'site' } }, summing({ period: 'hour' })),
  scripted: named({ script: { groupBy: 'k', code: script } }),
};

const topology = (name, ...levels) => ({
  name,
  stream: 'plain',
  history: { interval: '1m' },
  levels: [...levels.map((level) => ({ name: level, key: level })), { name: 'all' }],
  kpis: [{ name: `${name}Sum`, op: 'sum', field: 'v' }],
});

/** Every stream has open sessions and results, of several groups. */
async function runningVariety() {
  const engine = await TestEngine.start();
  const streams = Object.entries(STREAMS).map(([name, functions]) => ({ name, functions }));
  await engine.ok('PUT', S, {
    name: 'test',
    streams,
    topologies: [topology('net', 'site', 'region'), topology('keys', 'k')],
  });
  await engine.ok('PUT', '/v1/solutions/bare', { name: 'bare', streams: [{ name: 'raw', functions: [] }] });
  const events = ['A', 'B', 'A', 'B', 'A'].map((k, v) => ({ k, v: v + 1, site: `s${v % 3}`, region: 'north' }));
  const send = () => Promise.all(streams.map(({ name }) => engine.ok('POST', `${S}/streams/${name}/events`, events)));
  await send();
  const targets = streams.flatMap(({ name, functions }) =>
    functions.filter((each) => each.aggregate).map((each) => ({ stream: name, function: each.name }))
  );
  await engine.ok('POST', `${S}/sessions/flush`, { targets });
  await send();
  await engine.pass('2m');
  return engine;
}

async function choices(engine, of, draft, field?): Promise<string[]> {
  return (await columns(engine, { queryType: 'choices', of, draft: settingsOf(draft), field })).value;
}

/** Each change that the control of a setting offers. */
async function offered(engine, query, setting): Promise<object[]> {
  if (setting === 'filters') {
    const filters = [];
    for (const field of await choices(engine, 'filterField', query)) {
      filters.push([{ field, values: (await choices(engine, 'filterValue', query, field)).slice(0, 1) }]);
    }
    return filters.map((each) => ({ filters: each }));
  }
  const schema = z.toJSONSchema(schemasOf(query.queryType).get(setting), { io: 'input' });
  const fixed = (schema.items ?? schema).enum;
  const isAsked = fixed
    ? setting === (query.queryType === 'kpis' ? 'mode' : query.queryType !== 'metrics' && 'reducer')
    : choicesQuerySchema.shape.of.options.includes(setting);
  const values = isAsked ? await choices(engine, setting, query) : (fixed ?? { top: [1], step: ['1h'] }[setting] ?? []);
  return values.map((value) => ({ [setting]: schema.type === 'array' ? [value] : value }));
}

/** The only refusals that are no fault of the editor ask for a choice that is still to be made. */
async function expectAccepted(engine, query) {
  const { status, body } = await post(engine, { solution: undefined, stream: undefined, ...query });
  const asksForReducer = settingsOf(query).reducer === 'auto' && /Choose a reducer/.test(body.detail);
  if (status !== 200 && !asksForReducer && !(status === 400 && /choose (a|the) /i.test(body.detail))) {
    throw new Error(`${JSON.stringify(query)} was refused: ${body.detail}`);
  }
  expect(rowsOf(query)).toEqual(layoutOf(settingsOf(query)));
  return status === 200;
}

const SOURCES = ['list', 'solution', 'stream', 'function', 'topology', 'level'];

test.each(QUERY_TYPES)('every choice that %s offers on every source is accepted', async (queryType) => {
  const engine = await runningVariety();
  const shown = (query) => rowsOf(query).flat();
  let queries = [{ queryType }];
  for (const setting of SOURCES) {
    const deeper = [];
    for (const query of queries) {
      const patches = shown(query).includes(setting) ? await offered(engine, query, setting) : [];
      deeper.push(...(patches.length > 0 ? patches.map((patch) => edited(query, patch)) : [query]));
    }
    queries = deeper;
  }

  let answered = 0;
  for (const query of queries) {
    answered += Number(await expectAccepted(engine, query));
    for (const setting of shown(query).filter((name) => !SOURCES.includes(name))) {
      for (const patch of await offered(engine, query, setting)) {
        answered += Number(await expectAccepted(engine, edited(query, patch)));
      }
    }
  }
  expect(answered).toBeGreaterThanOrEqual(queries.length);
});

test('so is any run of them, in any order, and it leaves no setting hidden', async () => {
  const engine = await runningVariety();
  const picks = fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 12, maxLength: 12 });
  const stream = { solution: 'test', stream: 'priced' };
  const starts = fc.constantFrom(
    ...['sessionValues', 'periodSoFar', 'resultValues'].map((queryType) => ({ queryType, ...stream })),
    { queryType: 'kpis', solution: 'test', topology: 'net' },
    { queryType: 'variable', list: 'nodes', topology: 'net' },
    { queryType: 'metrics' }
  );

  await fc.assert(
    fc.asyncProperty(starts, picks, async (start, steps) => {
      let query = start;
      for (const [which, choice] of steps) {
        const settings = rowsOf(query).flat();
        const patches = await offered(engine, query, settings[which % settings.length]);
        query = edited(query, patches[choice % patches.length] ?? {});
        await expectAccepted(engine, query);
      }
      for (const queryType of QUERY_TYPES) {
        expect(rowsOf(retyped(query, queryType))).toEqual(layoutOf(settingsOf(retyped(query, queryType))));
      }
    }),
    { seed: 1, numRuns: 60, endOnFailure: true }
  );
});

test('each stream of the walk has results, and each that can has sessions', async () => {
  const engine = await runningVariety();
  for (const stream of Object.keys(STREAMS)) {
    expect((await columns(engine, { queryType: 'results', stream })).k).toContain('B');
  }
  for (const stream of Object.keys(STREAMS).slice(1)) {
    expect((await columns(engine, { queryType: 'sessions', stream })).k).toContain('B');
  }
});

test('what a query can use is not left out', async () => {
  const engine = await runningVariety();
  const on = (queryType, stream?, more?) => ({ queryType, solution: 'test', stream, ...more });
  const metric = (name) => ({ queryType: 'metrics', metrics: [name], streams: ['priced'] });
  const net = { queryType: 'kpis', topology: 'net' };
  const own = ['sum', 'avg', 'half', 'count', 'meta.count'];

  expect(await choices(engine, 'solution', { queryType: 'results' })).toEqual(['bare', 'test']);
  expect(await choices(engine, 'solution', { queryType: 'sessions' })).toEqual(['test']);
  expect(await choices(engine, 'stream', on('periodSoFar'))).toEqual(['priced', 'twice']);
  expect(await choices(engine, 'values', on('periodSoFar', 'priced'))).toEqual(own);
  expect(await choices(engine, 'values', on('resultValues', 'priced'))).toEqual([...own, 'cost']);
  expect(await choices(engine, 'values', on('resultValues', 'priced', { reducer: 'merge' }))).toEqual(own);
  expect(await choices(engine, 'reducer', on('resultValues', 'priced'))).toContain('merge');
  expect(await choices(engine, 'groupBy', on('resultValues', 'plain'))).toEqual(['k', 'v', 'site', 'region']);
  expect(await choices(engine, 'functions', metric('activeSessions'))).toEqual(['aggregate1']);
  expect(await choices(engine, 'functions', metric('eventsIn'))).toEqual(['filter0', 'aggregate1', 'map2']);
  expect(await choices(engine, 'streams', metric('activeSessions'))).toEqual(Object.keys(STREAMS).slice(1));
  expect(await choices(engine, 'streams', metric('connectorUp'))).toEqual([]);
  expect(await choices(engine, 'level', { ...net, mode: 'history' })).toEqual(['all', 'region']);
  expect(await choices(engine, 'parentLevel', { ...net, level: 'site' })).toEqual(['region']);
});

test('a saved variable is not failed or narrowed by a setting of the list that it once was', async () => {
  const engine = await runningVariety();
  const list = async (settings) => (await columns(engine, { queryType: 'variable', ...settings })).value;

  expect(await list({ list: 'kpis', topology: 'keys', level: 'site' })).toEqual(['keysSum']);
  expect(await list({ list: 'solutions', topology: 'keys' })).toEqual(['bare', 'test']);
  expect(await list({ list: 'solutions', withTopology: 'keys' })).toEqual(['test']);
});
