import { getDefaultTimeRange } from '@grafana/data';
import { lastValueFrom } from 'rxjs';

import { setUpDataSource } from './testing/dataSource';

const request = (target, scopedVars = {}) => ({ targets: [target], scopedVars, range: getDefaultTimeRange() });

async function filterSent(values, variables, scopedVars?) {
  const { dataSource, sent } = setUpDataSource({ variables });
  const query = { refId: 'A', queryType: 'sessions', filters: [{ field: 'key', values }] };
  await lastValueFrom(dataSource.query(request(query, scopedVars)));
  return sent[0].filters[0].values;
}

test.each([
  ['one value', 'a', ['a']],
  ['several values', ['a', 'b'], ['a', 'b']],
  ['a value with a comma', ['a,b'], ['a,b']],
  ['values that look like Grafana’s own joining', ['{a,b}', '"c"'], ['{a,b}', '"c"']],
  ['leading zeros', '007', ['007']],
  ['All', '$__all', ['$__all']],
  ['no value, which must not mean all', [], ['']],
])('a variable with %s reaches the backend whole', async (_, key, expected) => {
  expect(await filterSent(['$key'], { key })).toEqual(expected);
});

test('variables inside a text give each combination', async () => {
  expect(await filterSent(['${site}-$n', 'x'], { site: ['a', 'b'], n: ['1', '2'] })).toEqual([
    'a-1',
    'a-2',
    'b-1',
    'b-2',
    'x',
  ]);
});

test('a repeated panel uses its own value', async () => {
  expect(await filterSent(['$key'], { key: ['a', 'b'] }, { key: { value: 'b' } })).toEqual(['b']);
});

test('a query whose source is a variable with no value has no data, and one left blank is told so', async () => {
  const { dataSource, sent } = setUpDataSource({ variables: { none: '', nothing: [], app: 'billing' } });
  const targets = ['$none', '$nothing', '$app', ''].map((solution) => ({
    refId: solution,
    queryType: 'kpis',
    solution,
  }));

  await lastValueFrom(dataSource.query({ ...request({}), targets }));

  expect(sent.map(({ solution }) => solution)).toEqual(['billing', '']);
});

test('a query whose only value is a variable with no value has no data', async () => {
  const { dataSource, sent } = setUpDataSource({ variables: { none: '' } });
  const lists = [['$none'], ['$none', 'units'], []];
  const targets = lists.map((values, index) => ({ refId: String(index), queryType: 'resultValues', values }));

  await lastValueFrom(dataSource.query({ ...request({}), targets }));

  expect(sent.map(({ refId }) => refId)).toEqual(['1', '2']);
});

test('a variable query needs no refId, and follows the variables before it', async () => {
  const { dataSource, sent } = setUpDataSource({ variables: { solution: ['x', 'y'] }, lists: { streams: ['usage'] } });

  const { data } = await lastValueFrom(
    dataSource.variables.query(request({ list: 'streams', solutions: ['$solution'] }))
  );

  expect(sent).toMatchObject([{ queryType: 'variable', list: 'streams', solutions: ['x', 'y'] }]);
  expect(data[0].fields[1]).toMatchObject({ name: 'value', values: ['usage'] });
});

test.each([undefined, { actions: ['delete'] }])('an annotation with the target %j is run', (target) => {
  const { dataSource } = setUpDataSource();

  expect(dataSource.annotations.prepareQuery({ target })).toEqual({
    refId: 'Anno',
    queryType: 'annotations',
    ...target,
  });
});

describe('ad hoc filters', () => {
  const query = { refId: 'A', queryType: 'sessions', solution: '$app', stream: 'usage' };

  test.each([
    ['=', { values: ['$a'], exclude: false }],
    ['!=', { values: ['$a'], exclude: true }],
    ['=|', { values: ['$a', 'b,c'], exclude: false }],
    ['!=|', { values: ['$a', 'b,c'], exclude: true }],
    ['=~', { values: ['$a'], match: 'regex', exclude: false }],
    ['!~', { values: ['$a'], match: 'regex', exclude: true }],
    ...['<', '<=', '>', '>='].map((match) => [match, { values: ['$a'], match, exclude: false }]),
  ])('%s reaches the backend, with its text as it is', async (operator, expected) => {
    const { dataSource, sent } = setUpDataSource({ variables: { a: 'x' } });
    const filters = [{ key: 'key', operator, value: '$a', values: ['$a', 'b,c'] }];

    await lastValueFrom(dataSource.query({ ...request(query), filters }));

    expect(sent[0].adHocFilters).toEqual([{ field: 'key', ...expected }]);
  });

  test('one that the query has already is not added again', () => {
    const { dataSource } = setUpDataSource();
    const apply = (queries) =>
      dataSource.interpolateVariablesInQueries(queries, {}, [{ key: 'k', operator: '=', value: 'a' }]);

    expect(apply(apply([query]))[0].adHocFilters).toHaveLength(1);
  });

  test("the values come from the dashboard's sources, each asked once, under the other filters", async () => {
    const { dataSource, sent } = setUpDataSource({ variables: { app: 'billing' }, lists: { adHocValue: ['', 'a'] } });
    const queries = [
      query,
      { ...query, refId: 'B', limit: 5 },
      { ...query, stream: 'visits' },
      { refId: 'Expression' },
    ];

    const { data } = await dataSource.getTagValues({
      key: 'key',
      queries,
      filters: [{ key: 'plan', operator: '=', value: 'gold' }],
    });

    expect(data).toEqual([{ text: 'a', value: 'a' }]);
    const draft = { solution: 'billing', adHocFilters: [{ field: 'plan', values: ['gold'] }] };
    expect(sent).toMatchObject(['usage', 'visits'].map((stream) => ({ field: 'key', draft: { ...draft, stream } })));
  });

  test('keys that cannot be read give the reason', async () => {
    const { dataSource } = setUpDataSource({ lists: { adHocField: new Error('The engine is not running') } });

    expect(await dataSource.getTagKeys()).toEqual({ data: [], error: { message: 'The engine is not running' } });
  });
});

test.each([
  [{}, ''],
  [{ queryType: 'metrics', mode: 'history' }, 'Metrics: activeSessions (history)'],
  [{ queryType: 'connectors' }, 'Connectors'],
  [{ queryType: 'sessions', solution: 'billing', stream: 'usage' }, 'Open sessions: billing / usage'],
  [
    {
      queryType: 'resultValues',
      solution: 'billing',
      stream: 'usage',
      values: ['units'],
      groupBy: ['plan'],
      filters: [{ field: 'customer', values: ['a', 'b', 'c', 'd', 'e'], exclude: true }, { field: 'plan' }],
      step: 'day',
      top: 5,
    },
    'Values of results: units of billing / usage by plan where customer != a, b, c and 2 more (step day, highest 5)',
  ],
  [
    { queryType: 'kpis', solution: 'n', topology: 't', kpis: ['up'], parents: ['north'], mode: 'table', below: 0 },
    'KPIs: up of n / t under north (table, below 0)',
  ],
])('%j is told in a line', (query, text) => {
  expect(setUpDataSource().dataSource.getQueryDisplayText(query)).toBe(text);
});
