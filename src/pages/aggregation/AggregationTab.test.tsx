import { setTimeZoneResolver } from '@grafana/data';
import { cleanup, fireEvent, screen, waitFor, within } from '@testing-library/react';

import { paths } from '../../navigation/paths';
import { toasts } from '../../testing/grafana';
import { chooseFromMenu, findDialog, renderApp, tableText } from '../../testing/render';
import { aggregator, minutesAgo, page, status } from '../../testing/samples';
import { answer, problem } from '../../testing/server';

const TAB = paths.solution('airline');
const DAILY = { stream: 'flights', function: 'daily' };
const TRIPS = { stream: 'planes', function: 'trips' };

const button = (name: string) => screen.findByRole('button', { name });
const checkbox = (name: string) => screen.findByRole('checkbox', { name });
const functionNames = async () =>
  (await tableText('Aggregators')).slice(1).map((row) => row[2].replace('aggregate', ''));

beforeEach(() => {
  answer(
    'aggregators',
    page(
      aggregator({ ...DAILY, period: 'month' }),
      aggregator({ function: 'idle', sessions: 0, oldestCreatedAt: null, newestCreatedAt: null, healthyAgeMs: null }),
      aggregator({ ...TRIPS, sessions: 1200, oldestCreatedAt: minutesAgo(3030), newestCreatedAt: minutesAgo(90.5) })
    )
  );
});

test('shows every aggregator, and the widgets over all of them', async () => {
  renderApp(TAB);
  await checkbox('Select all rows shown');

  expect(await tableText('Aggregators')).toEqual([
    [
      '',
      'Stream name',
      'Function name',
      'Sessions',
      'Last hour',
      'Oldest session',
      'Healthy age',
      'Most recent session',
      'Actions',
    ],
    ['', 'flights', 'dailyaggregate', '3', '–', '2h 30m', '1d 1h', '1h 1m', 'More'],
    ['', 'flights', 'idleaggregate', '0', '–', '–', 'Any', '–', 'More'],
    ['', 'planes', 'tripsaggregate', '1,200', '–', '2d 2h', '1d 1h', '1h 30m', 'More'],
  ]);
  expect(screen.getByRole('group', { name: 'Active sessions' })).toHaveTextContent('1,203');
  expect(screen.getByRole('group', { name: 'Oldest session' })).toHaveTextContent('2d 2hIn planes / trips');
  expect(screen.getByRole('group', { name: 'Most recent session' })).toHaveTextContent('1h 1mIn flights / daily');
});

test('sorts by age with empty rows last, searches, and keeps both in the URL', async () => {
  const { user, query } = renderApp(TAB);
  await checkbox('Select all rows shown');

  await user.click(await button('Oldest session'));
  expect(await functionNames()).toEqual(['daily', 'trips', 'idle']);
  await user.click(await button('Oldest session'));
  expect(await functionNames()).toEqual(['trips', 'daily', 'idle']);
  await user.type(screen.getByRole('searchbox'), 'FLI');

  await waitFor(() => expect(query()).toEqual({ sort: '-oldest', search: 'FLI' }));
  expect(await functionNames()).toEqual(['daily', 'idle']);
});

test('display options change nothing until Apply, and are remembered', async () => {
  const { user } = renderApp(TAB);
  const switchOff = async (confirm: string) => {
    await user.click(await button('Display options'));
    const dialog = await findDialog('Display options');
    expect(dialog.getAllByRole('switch', { checked: true })).toHaveLength(9);
    await user.click(dialog.getByLabelText('Overview widgets'));
    await user.click(dialog.getByLabelText('Stream name'));
    expect(screen.getByText('Active sessions')).toBeInTheDocument();
    await user.click(dialog.getByRole('button', { name: confirm }));
  };

  await switchOff('Cancel');
  await switchOff('Apply');
  cleanup();
  renderApp(TAB);

  expect((await tableText('Aggregators'))[0]).not.toContain('Stream name');
  expect(screen.queryByText('Active sessions')).toBeNull();
});

test('offers bulk actions once the selection holds a session, and only for rows in view', async () => {
  const flushes = answer('flush', { affected: 3, activity: 1 });
  const { user, query } = renderApp(TAB);

  await user.click(await checkbox('Select flights / idle'));
  expect(screen.queryByRole('toolbar')).toBeNull();
  await user.click(await checkbox('Select all rows shown'));
  expect(screen.getByRole('toolbar')).toHaveTextContent('3 rows selected, with 1,203 sessions');

  await user.type(screen.getByRole('searchbox'), 'daily');
  await waitFor(() => expect(query().search).toBe('daily'));
  await user.click(await button('Flush all sessions'));
  await screen.findByText('3 sessions will be released now');
  await user.click(await button('Flush'));

  await waitFor(() => expect(toasts).toEqual(['Flushed 3 sessions']));
  expect(flushes.map(({ json }) => json)).toEqual([{ targets: [DAILY] }]);
});

test("sets a timeout in the user's time zone, and refuses one in the past", async () => {
  setTimeZoneResolver(() => 'Asia/Tokyo');
  answer('preview', { sessions: 3, events: 40, closingEarly: 2 });
  const edits = answer('timeout', { affected: 3, activity: 1 });
  const { user } = renderApp(TAB);
  await chooseFromMenu(user, 'flights / daily', 'Edit timeout');
  const dialog = await findDialog('Edit timeout');

  fireEvent.change(dialog.getByLabelText(/Release at/), { target: { value: '2020-01-01T09:00' } });
  expect(dialog.getByText(/This time has passed/)).toBeVisible();
  expect(dialog.getByRole('button', { name: 'Set timeout' })).toBeDisabled();

  fireEvent.change(dialog.getByLabelText(/Release at/), { target: { value: '2099-01-01T09:00' } });
  await dialog.findByText(/2 sessions would close before the period ends/);
  await user.click(dialog.getByRole('button', { name: 'Set timeout' }));

  await waitFor(() =>
    expect(edits.map(({ json }) => json)).toEqual([{ targets: [DAILY], timeoutAt: '2099-01-01T00:00:00.000Z' }])
  );
});

test("a deletion warns with the engine's count, and can be undone", async () => {
  answer('preview', { sessions: 1207, events: 9000, closingEarly: 0 });
  const deletions = answer('delete', { affected: 1207, activity: 42 });
  const undos = answer('undo', { affected: 1207 });
  const { user } = renderApp(TAB);

  await chooseFromMenu(user, 'planes / trips', 'Delete all sessions');
  await screen.findByText('1,207 sessions will be deleted');
  expect(deletions).toEqual([]);
  await user.click(await button('Delete'));
  await user.click(await button('Undo'));

  await waitFor(() => expect(toasts).toEqual(['Deleted 1,207 sessions', 'Restored 1,207 sessions']));
  expect([deletions[0].json, undos[0].json]).toEqual([{ targets: [TRIPS] }, { activity: 42 }]);
});

test('a refused action stays in its dialog with the cause', async () => {
  answer('flush', problem(507, 'The disk is full'));
  const { user } = renderApp(TAB);

  await chooseFromMenu(user, 'flights / daily', 'Flush all sessions');
  await screen.findByText('3 sessions will be released now');
  await user.click(await button('Flush'));

  expect(await (await findDialog('Flush sessions')).findByText('The disk is full')).toBeVisible();
});

test('a failed refresh keeps the rows and the selection', async () => {
  const { user } = renderApp(TAB);
  await user.click(await checkbox('Select planes / trips'));

  answer('aggregators', problem(503, 'The engine is starting'));
  await user.click(await button('Refresh data'));

  expect(await screen.findByText('What is shown below may be out of date.')).toBeVisible();
  expect(await checkbox('Select planes / trips')).toBeChecked();
});

test('links a row to Explore, and to a rule on its healthy age', async () => {
  const { user } = renderApp(TAB);
  await checkbox('Select all rows shown');
  await user.click(await button('More for flights / daily'));
  const parameterOf = (name: string, parameter: string) =>
    JSON.parse(new URL(screen.getByRole<HTMLAnchorElement>('menuitem', { name }).href).searchParams.get(parameter));
  const row = { queryType: 'metrics', solutions: ['airline'], streams: ['flights'], functions: ['daily'] };

  expect(parameterOf('Open in Explore', 'panes').weir.queries).toMatchObject([
    { ...row, metrics: ['activeSessions'], mode: 'history' },
  ]);
  expect(parameterOf('New alert rule', 'defaults').queries).toMatchObject([
    { datasourceUid: 'weir', model: { ...row, metrics: ['oldestSessionAgeShare'], mode: 'current' } },
    { model: { expression: 'A', conditions: [{ evaluator: { type: 'gt', params: [1] } }] } },
  ]);
});

test('says which partitions of a cluster have no engine', async () => {
  const cluster = (collection: string, missing: string[]) => ({ collection, partitions: 2, missing, waiting: 1200 });
  answer(
    'aggregators',
    page(
      aggregator({ ...DAILY, cluster: cluster('default', ['default/1']) }),
      aggregator({ ...TRIPS, cluster: cluster('edge', ['edge/0', 'edge/1']) })
    )
  );
  renderApp(TAB);

  expect(await screen.findByText('flights / daily: no engine runs default/1. Waiting: 1,200 events.')).toBeVisible();
  expect(screen.getByText(/planes . trips: no engine runs the collection “edge”/)).toBeVisible();
});

test('a Viewer can only view sessions', async () => {
  const asked = answer('status', status({ role: 'Viewer' }));
  const { user } = renderApp(TAB);
  await waitFor(() => expect(asked).toHaveLength(1));
  await user.click(await button('More for flights / daily'));

  expect(
    within(screen.getByRole('menu'))
      .getAllByRole('menuitem')
      .map((item) => item.textContent)
  ).toEqual(['View sessions']);
  expect(screen.queryByRole('checkbox')).toBeNull();
});
