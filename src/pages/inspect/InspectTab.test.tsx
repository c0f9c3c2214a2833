import { screen, waitFor } from '@testing-library/react';
import { LosslessNumber } from 'lossless-json';

import { paths } from '../../navigation/paths';
import { chooseFromMenu, findDialog, renderApp, tableText } from '../../testing/render';
import { aggregator, page, session } from '../../testing/samples';
import { answer, problem } from '../../testing/server';

const DAILY = { stream: 'flights', function: 'daily' };

const inspect = (parameters = {}) => renderApp(paths.solution('airline', 'inspect', { ...DAILY, ...parameters }));
const button = (name: string) => screen.findByRole('button', { name });

async function confirm(user, verb: string) {
  await screen.findByText(/3 sessions will/);
  await user.click(await button(verb));
}

function answerManySessions() {
  return answer('sessions', ({ query }) => {
    const first = Number(query.cursor ?? 0);
    const items = Array.from({ length: first ? 2 : 50 }, (_, index) =>
      session({ id: `s${first + index}`, group: { carrier: `C${first + index}` } })
    );
    return { items, next: first ? null : '50', total: 52 };
  });
}

test("shows exact numbers, and periods in the stream's zone", async () => {
  const exact = session({
    group: { carrier: new LosslessNumber('9007199254740993') },
    values: { cost: new LosslessNumber('20.520226728990000001') },
  });
  answer('sessions', { ...page(exact), total: 1 });
  inspect();

  const [headings, row] = await tableText('Sessions');
  expect(headings).toEqual(expect.arrayContaining(['carrier', 'Period (America/New_York)', 'cost']));
  expect(row).toEqual(expect.arrayContaining(['9007199254740993', '2013-03-10 00:00:00', '20.520226728990000001']));
});

test('a selection spans pages, and another order starts from the first', async () => {
  const lists = answerManySessions();
  const flushes = answer('flush', { affected: 2, activity: 1 });
  const { user } = inspect();

  await user.click(await screen.findByLabelText('Select carrier = C3'));
  await user.click(screen.getByLabelText('Next page'));
  await user.click(await screen.findByLabelText('Select carrier = C51'));
  expect(screen.getByText('51–52 of 52')).toBeVisible();
  await user.click(await button('miles'));
  await screen.findByText('1–50 of 52');
  await user.click(screen.getByText('Flush selected'));
  await confirm(user, 'Flush');

  expect(lists.slice(0, 3).map(({ query }) => [query.sort, query.cursor])).toEqual([
    ['createdAt', undefined],
    ['createdAt', '50'],
    ['values.miles', undefined],
  ]);
  await waitFor(() => expect(flushes[0].json).toEqual({ targets: [{ ...DAILY, ids: ['s3', 's51'] }] }));
});

test('"all that match" takes the very filters of the list, and a new filter drops the selection', async () => {
  const lists = answer('sessions', { ...page(session({ group: { carrier: null } })), total: 3 });
  const deletions = answer('delete', { affected: 3, activity: 1 });
  const { user } = inspect({ search: ' u ' });

  await user.click(await screen.findByLabelText('Select all rows shown'));
  await user.click(await button('Filter by this carrier'));
  await user.click(await button('Filter by this period'));
  await user.click(await button('Delete all that match'));
  await confirm(user, 'Delete');

  const start = '2013-03-10T05:00:00.000Z';
  await waitFor(() =>
    expect(deletions[0].json).toEqual({ targets: [{ ...DAILY, search: 'u', group: { carrier: null }, start }] })
  );
  expect(lists.at(-1).query).toMatchObject({ search: 'u', group: '{"carrier":null}', start });
});

test('a damaged filter in the URL offers no action on all sessions, and can be removed', async () => {
  answer('sessions', ({ query }) =>
    query.group ? problem(400, 'group: expected a JSON object') : { ...page(session()), total: 1 }
  );
  const { user } = inspect({ group: '{"carr' });

  await screen.findByText('group: expected a JSON object');
  expect(screen.queryByRole('toolbar')).toBeNull();
  await user.click(await button('Remove the filter on group'));

  expect(await screen.findByRole('table', { name: 'Sessions' })).toBeVisible();
});

test("a session's data has a URL of its own", async () => {
  const { user, query } = inspect();
  await chooseFromMenu(user, 'carrier = UA', 'View data');

  expect(await screen.findByRole('group', { name: 'The session as JSON' })).toHaveTextContent('"miles": 230090');
  expect(screen.getByText('Values').nextElementSibling).toHaveTextContent('miles 230090');
  expect(query().session).toBe('s1');
});

test('says so when the session has gone', async () => {
  answer('session', problem(404, 'No such session'));
  inspect({ session: 'gone' });

  expect(await screen.findByText('This session is no longer open')).toBeVisible();
});

test("shows a buffer's progress and events", async () => {
  const buffer = session({ count: 2, values: {}, buffer: { size: 5, distinct: true, full: false } });
  answer('aggregators', page(aggregator({ kind: 'window', period: null })));
  answer('session', buffer);
  answer('bufferedEvents', page({ x: 1 }, { y: 'b' }));
  inspect({ session: 's1' });

  expect(await tableText('Buffered events')).toEqual([
    ['x', 'y'],
    ['1', 'null'],
    ['null', 'b'],
  ]);
  expect((await findDialog(/Session/)).getByText('2 of 5 unique')).toBeVisible();
});

test("shows a script's data and its failure", async () => {
  answer('aggregators', page(aggregator({ kind: 'script', period: null })));
  answer('session', session({ script: { data: { legs: 2 }, error: 'line 7: no stop record' } }));
  inspect({ session: 's1' });

  expect(await screen.findByRole('group', { name: 'session.data' })).toHaveTextContent('"legs": 2');
  expect(screen.getByRole('alert', { name: 'The script failed on timeout' })).toHaveTextContent(
    'line 7: no stop record'
  );
});

test('does not show another aggregator in place of one that is gone', async () => {
  inspect({ function: 'weekly' });

  expect(await screen.findByText('This solution has no such aggregator')).toBeVisible();
});

test("a link's filter on a field that is not of the group is left out, and named", async () => {
  const lists = answer('sessions', { ...page(session()), total: 1 });
  inspect({ group: '{"miles":"5","carrier":"UA"}' });

  await screen.findByRole('table', { name: 'Sessions' });
  expect(screen.getByRole('alert')).toHaveTextContent("The link's filter on miles is not applied");
  expect(lists.map(({ query }) => query.group)).toEqual(['{"carrier":"UA"}']);
});
