import { CoreApp } from '@grafana/data';
import { screen } from '@testing-library/react';

import { querySchema } from '../../../engine/model/query/request';
import { renderEditor } from '../testing/dataSource';

import { AnnotationEditor, QueryEditor, VariableEditor } from './QueryEditor';

const lists = {
  solution: ['billing', 'network'],
  solutions: ['billing', 'network'],
  stream: ['usage'],
  field: ['customer'],
  filterField: ['customer'],
  filterValue: ['a,b', '007'],
  values: ['units'],
  topology: ['coverage'],
  level: ['region'],
  parents: ['north'],
  kpis: ['offline'],
};

const usage = { refId: 'A', queryType: 'periodSoFar', solution: 'billing', stream: 'usage' };

test.each([{}, { queryType: 'randomWalk' }])('a new alert query %j is stored complete', (inherited) => {
  const { stored } = renderEditor(QueryEditor, { refId: 'B', ...inherited }, { app: CoreApp.UnifiedAlerting });

  expect(stored().refId).toBe('B');
  expect(querySchema.parse(stored())).toMatchObject({ metrics: ['oldestSessionAgeShare'], mode: 'current' });
});

test('the rule form, which merges changes, keeps no setting of the old type', async () => {
  const { choose, stored } = renderEditor(QueryEditor, { refId: 'A' }, { app: CoreApp.UnifiedAlerting });

  await choose('Query', /^Values of results/);

  expect(stored()).toEqual({ refId: 'A', queryType: 'resultValues' });
});

test('each list is narrowed by the choices before it', async () => {
  const { choose, user, stored, sent } = renderEditor(QueryEditor, { refId: 'A', queryType: 'periodSoFar' }, { lists });

  await choose('Solution', 'billing');
  await choose('Stream', 'usage');
  await choose('Values', 'units');
  await user.click(screen.getByRole('button', { name: 'Add filter' }));
  expect(stored().filters).toBeUndefined();
  await choose('Where', 'customer');
  await choose('Filter value', 'a,b');

  expect(stored()).toEqual({
    ...usage,
    values: ['units'],
    filters: [{ field: 'customer', values: ['a,b'], exclude: false }],
  });
  expect(sent.find(({ of }) => of === 'filterValue')).toMatchObject({
    draft: { queryType: 'periodSoFar', solution: 'billing', stream: 'usage' },
    field: 'customer',
  });
});

test('another solution clears what named the old one, but the same one or a variable keeps it', async () => {
  const query = { ...usage, values: ['units'], top: 3 };
  const { choose, stored } = renderEditor(QueryEditor, query, { lists, variables: { app: 'billing' } });

  await choose('Solution', 'billing');
  expect(stored()).toEqual(query);

  await choose('Solution', '$app');
  expect(stored()).toEqual({ ...query, solution: '$app' });

  await choose('Solution', 'network');
  expect(stored()).toEqual({ refId: 'A', queryType: 'periodSoFar', solution: 'network', top: 3 });
});

test.each([{ queryType: 'kpis', solution: 'network', topology: 'coverage' }, { queryType: 'metrics' }])(
  'the history of $queryType offers a reducer',
  async (query) => {
    const { choose, stored } = renderEditor(QueryEditor, { refId: 'A', ...query, mode: 'history' }, { lists });
    await choose('Reducer', 'Minimum');
    expect(querySchema.parse(stored())).toMatchObject({ reducer: 'min' });
  }
);

test('another type keeps the settings that fit it', async () => {
  const query = { ...usage, queryType: 'resultValues', mode: 'total', top: 3, hide: true };
  const { choose, stored } = renderEditor(QueryEditor, query);

  await choose('Query', /^KPIs/);

  expect(stored()).toEqual({ refId: 'A', queryType: 'kpis', solution: 'billing', top: 3, hide: true });
});

test('a number runs the query once it is entered, and 0 is a number', async () => {
  const { user, stored, onRunQuery } = renderEditor(QueryEditor, { ...usage, top: 3 });

  await user.type(screen.getByLabelText('Above'), '0.0');
  expect(onRunQuery).not.toHaveBeenCalled();
  await user.clear(screen.getByLabelText('Top'));
  await user.tab();

  expect(stored()).toEqual({ ...usage, above: 0 });
});

test('what is no number stays in its box with the reason, until it is corrected', async () => {
  const { user, stored } = renderEditor(QueryEditor, { ...usage, above: 1 });
  const box = screen.getByLabelText('Above');

  await user.type(box, ',5{Tab}');
  expect(box).toHaveValue('1,5');
  expect(screen.getByText(/^Expected a number/)).toBeVisible();
  expect(stored().above).toBe(1);

  await user.type(box, '{Backspace}{Backspace}.5{Enter}');
  expect(stored().above).toBe(1.5);
  expect(screen.queryByText(/^Expected a number/)).not.toBeInTheDocument();
});

test("one series and the aggregator's own groups are told apart", async () => {
  const { user, stored } = renderEditor(QueryEditor, usage);

  await user.click(screen.getByRole('switch', { name: 'One series' }));
  expect(stored().groupBy).toEqual([]);

  await user.click(screen.getByRole('switch', { name: 'One series' }));
  expect(stored()).toEqual(usage);
});

test('a KPI query offers the parents of its level', async () => {
  const query = { refId: 'A', queryType: 'kpis', solution: 'network' };
  const { choose, stored, sent } = renderEditor(QueryEditor, query, { lists });

  await choose('Topology', 'coverage');
  await choose('Level', 'region');
  await choose('Parents', 'north');
  await choose('KPIs', 'offline');

  expect(stored()).toEqual({ ...query, topology: 'coverage', level: 'region', parents: ['north'], kpis: ['offline'] });
  expect(sent.find(({ of }) => of === 'parents').draft).toMatchObject({ topology: 'coverage', level: 'region' });
});

test('a list that cannot be read says why', async () => {
  const { open } = renderEditor(QueryEditor, usage, { lists: { stream: new Error('The engine is not running') } });

  await open('Stream');

  expect(await screen.findByText('The engine is not running')).toBeVisible();
});

test('the variable editor starts from the empty text that Grafana gives it', async () => {
  const { choose, stored } = renderEditor(VariableEditor, '', { lists });

  await choose('List', 'Values of a group field');
  await choose('Solutions', 'billing');
  await choose('Field', 'customer');
  expect(stored()).toEqual({ queryType: 'variable', list: 'groupValues', solutions: ['billing'], field: 'customer' });

  await choose('List', 'Solutions');
  expect(stored()).toEqual({ queryType: 'variable', list: 'solutions' });
});

test('the annotation editor chooses among actions', async () => {
  const { choose, stored } = renderEditor(AnnotationEditor, { refId: 'Anno' });

  await choose('Actions', 'Sessions deleted');

  expect(stored()).toEqual({ refId: 'Anno', queryType: 'annotations', actions: ['delete'] });
});

test('a rule is offered only what gives numbers, and no variables', async () => {
  const query = { refId: 'A', queryType: 'kpis' };
  const { open, user } = renderEditor(QueryEditor, query, {
    app: CoreApp.UnifiedAlerting,
    lists,
    variables: { a: '' },
  });
  const offered = async (label) => {
    await open(label);
    const texts = (await screen.findAllByRole('option')).map(({ textContent }) => textContent);
    await user.keyboard('{Escape}');
    return texts;
  };

  expect((await offered('Query')).filter((text) => /table|variables|operators/.test(text))).toEqual([]);
  expect(await offered('Show')).toEqual([expect.stringMatching(/^Current/), expect.stringMatching(/^History/)]);
  expect(await offered('Solution')).toEqual(['billing', 'network']);
});

test('a level with no history is not offered one', async () => {
  const { open } = renderEditor(
    QueryEditor,
    { refId: 'A', queryType: 'kpis' },
    { lists: { mode: ['current', 'table'] } }
  );

  await open('Show');

  expect(await screen.findByRole('option', { name: /^Table/ })).toBeVisible();
  expect(screen.queryByRole('option', { name: /^History/ })).not.toBeInTheDocument();
});

test('a setting that a saved query holds is shown though its list has no use for it', async () => {
  const query = { queryType: 'variable', list: 'kpis', topology: 'coverage', level: 'site', streams: [] };
  const { user, stored } = renderEditor(VariableEditor, query);
  expect(screen.queryByLabelText('Streams')).not.toBeInTheDocument();

  await user.clear(screen.getByRole('combobox', { name: 'Level' }));
  await user.tab();

  expect(stored().level).toBeUndefined();
  expect(screen.queryByLabelText('Level')).not.toBeInTheDocument();
});

test('a typed step and a typed pattern are kept on Tab', async () => {
  const query = { ...usage, queryType: 'resultValues', filters: [{ field: 'customer' }] };
  const { user, choose, stored } = renderEditor(QueryEditor, query, { lists });

  await user.type(screen.getByRole('combobox', { name: 'Step' }), '15m{Tab}');
  await choose('Operator', 'does not match');
  await user.type(screen.getByRole('combobox', { name: 'Filter value' }), 'test-.*{Tab}');

  expect(stored()).toMatchObject({ step: '15m', filters: [{ values: ['test-.*'], match: 'regex', exclude: true }] });
});

test('the filters that a query brought from its dashboard are shown, and can be removed', async () => {
  const query = { refId: 'A', queryType: 'metrics', adHocFilters: [{ field: 'stream', values: ['usage'] }] };
  const { user, stored } = renderEditor(QueryEditor, query);
  expect(screen.getByRole('group', { name: 'Ad hoc filter 1' })).toHaveTextContent('usage');

  await user.click(screen.getByRole('button', { name: 'Remove filter' }));

  expect(stored().adHocFilters).toEqual([]);
});
