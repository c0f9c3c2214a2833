import { screen, waitFor } from '@testing-library/react';

import { paths } from '../../navigation/paths';
import { findDialog, renderApp, tableText } from '../../testing/render';
import { page, result, resultPage, session } from '../../testing/samples';
import { answer, problem } from '../../testing/server';

const { start, end } = session();

const open = (parameters = {}) => renderApp(paths.solution('airline', 'results', parameters));
const parametersOf = (name: string | RegExp) =>
  Object.fromEntries(new URL(screen.getByRole<HTMLAnchorElement>('link', { name }).href).searchParams);

test('the table, the chart and the export take the same filters', async () => {
  const lists = answer('results', resultPage([result({}, { parts: 2 })]));
  const charts = answer('query', { frames: [] });
  open({ group: '{"carrier":"UA"}', search: ' u', from: '2013-03-10T05:00:00Z', to: Date.parse(end), combine: 'true' });

  expect((await tableText('Results'))[1]).toEqual(['2013-03-10 00:00:00', 'UA', '230090', '154', 'Flush', '2 parts']);
  const filters = { group: '{"carrier":"UA"}', search: 'u', from: start, to: end, combine: 'true' };
  expect(lists[0].query).toEqual({ ...filters, order: 'desc', limit: '50' });
  expect(parametersOf('Export CSV')).toEqual({ ...filters, format: 'csv' });
  await waitFor(() =>
    expect(charts[0].json).toMatchObject({
      query: { stream: 'flights', search: 'u', values: ['miles'], filters: [{ field: 'carrier', values: ['UA'] }] },
      from: Date.parse(start),
      to: Date.parse(end),
    })
  );
});

test('marks revised, partial and withdrawn results, and exports none that is withdrawn', async () => {
  const marked = [{}, { revision: 3 }, { partial: true }, { revision: 2, withdrawn: true }] as const;
  const lists = answer('results', resultPage(marked.map((meta) => result({}, meta))));
  const { user } = open({ withdrawn: 'true' });

  const marks = (await tableText('Results')).map((row) => row.at(-1));
  expect(marks).toEqual(['Details', 'Open', 'Revision 3Open', 'PartialOpen', 'WithdrawnOpen']);
  expect(lists[0].query).toEqual({ withdrawn: 'true', order: 'desc', limit: '50' });
  expect(parametersOf('Export CSV')).toEqual({ format: 'csv' });

  await user.click(screen.getByLabelText('Show withdrawn'));
  await waitFor(() => expect(lists[1].query).toEqual({ order: 'desc', limit: '50' }));
  await user.click(screen.getByRole('radio', { name: 'All revisions' }));
  await waitFor(() => expect(lists[2].query).toEqual({ combine: 'false', order: 'desc', limit: '50' }));
});

test("a relative range is read in the stream's zone, even if it has no aggregator", async () => {
  answer('aggregators', page());
  const lists = answer('results', resultPage([], { next: null }));
  open({ from: 'now/y', to: 'now' });

  await waitFor(() => expect(lists.at(-1)?.query.from).toMatch(/-01-01T05:00:00.000Z$/));
  expect(await screen.findByText('No result matches')).toBeVisible();
});

test('says that sessions are open, links to them, and warns at the export', async () => {
  const openSessionsBy = [{ stream: 'flights', function: 'daily', sessions: 2 }];
  answer('results', resultPage([result()], { openSessions: 2, openSessionsBy }));
  open({ group: '{"carrier":"A&B","tier":1}' });

  expect(await screen.findByText('2 sessions of these periods are still open')).toBeVisible();
  expect(parametersOf(/^View 2 open/)).toEqual({ stream: 'flights', function: 'daily', group: '{"carrier":"A&B"}' });
  expect(screen.getByRole('link', { name: 'Export CSV' })).toHaveAccessibleDescription('Without 2 open sessions');
});

test('a result opens to what each revision changed, when and why', async () => {
  const revisions = [
    result({ miles: 10, cost: 1 }),
    result({ miles: 15, cost: 1 }, { revision: 2, reason: 'timeout', late: true }),
    result({ miles: null, cost: null }, { revision: 3, reason: 'retraction', withdrawn: true, count: 0 }),
  ];
  answer('results', resultPage(revisions.slice(-1)));
  answer(
    'revisions',
    page(...revisions.map((result, day) => ({ releasedAt: `2013-04-0${day + 1}T16:00:00Z`, result })))
  );
  const { user, query } = open();

  await user.click(await screen.findByRole('button', { name: 'Open' }));

  expect((await tableText('Revisions')).slice(1)).toEqual([
    [
      '3',
      '2013-04-03 12:00:00',
      'Events were retracted or restored, and it is withdrawn',
      '0',
      'miles 15 → nonecost 1 → none',
    ],
    ['2', '2013-04-02 12:00:00', 'Late events (timeout)', '154', 'miles 10 → 15'],
    ['1', '2013-04-01 12:00:00', 'First release (flush)', '154', 'miles 10cost 1'],
  ]);
  expect(query()).toEqual({ result: 'k1' });
});

test('a link to a result that has expired says so', async () => {
  answer('revisions', problem(404, 'no such result'));
  open({ result: 'gone' });

  expect(await (await findDialog(/Result/)).findByText('There is no such result')).toBeVisible();
});

test("an event's own `meta` field is shown as data", async () => {
  answer('aggregators', page());
  answer('results', resultPage([{ name: 'a', meta: 'mine' } as never]));
  open();

  expect(await tableText('Results')).toEqual([
    ['name', 'meta', 'Details'],
    ['a', 'mine', ''],
  ]);
});

test('a page that the engine cut short leads on, even if it is empty, and the last one does not', async () => {
  answer('results', ({ query: { cursor } }) =>
    resultPage(cursor ? [result()] : [], { more: !cursor, next: cursor ? null : '1-1' })
  );
  const { user } = open();

  await user.click(await screen.findByLabelText('Next page'));

  expect(await screen.findByText('1–1')).toBeVisible();
  expect(screen.getByLabelText('Next page')).toBeDisabled();
});
