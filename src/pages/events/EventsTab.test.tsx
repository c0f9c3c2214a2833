import { fireEvent, screen, waitFor } from '@testing-library/react';

import type { KeptEvent } from '../../../engine/model/api/kept-events';
import { forgetRemembered } from '../../data/remembered';
import { paths } from '../../navigation/paths';
import { findDialog, renderApp, tableText } from '../../testing/render';
import { correctionPlan, job, minutesAgo, page, solution, status } from '../../testing/samples';
import { answer, problem } from '../../testing/server';

// Loaded here, so that compiling it does not count against the first test.
import './EventsTab';

const YAML = 'name: airline\nstreams: [{ name: flights, keepEvents: 400d, time: { zone: America/New_York } }]';
const AT = '2013-03-10T16:00:00.000Z';
const EVENTS: KeptEvent[] = [
  { number: 1, arrivedAt: AT, time: AT, fate: 'counted', event: { miles: 9999 } },
  {
    ...{ number: 2, arrivedAt: AT, time: AT, fate: 'retracted', event: { miles: 10 } },
    retracted: { by: 'editor', at: AT, reason: '<b>a test</b>' },
  },
];

beforeEach(() => {
  forgetRemembered('airline');
  answer('source', solution({ yaml: YAML }));
  answer('keptEvents', { ...page(...EVENTS), stream: 'flights' });
});

const open = (parameters = {}) => renderApp(paths.solution('airline', 'events', parameters));

test('a Viewer sees who retracted what and why, searches and exports, and is offered no action', async () => {
  answer('status', status({ role: 'Viewer' }));
  answer('jobs', { items: [job()] });
  const lists = answer('keptEvents', { ...page(...EVENTS), stream: 'flights' });
  const { user } = open();

  expect((await tableText('Kept events')).slice(1)).toEqual([
    ['1', '2013-03-10 12:00:00', 'Counted', '', '9999'],
    ['2', '2013-03-10 12:00:00', 'Retracted', '<b>a test</b>editor, 2013-03-10 12:00:00', '10'],
  ]);
  await user.type(screen.getByLabelText('Events where'), 'a+1 && b{Enter}');

  await waitFor(() => expect(lists.map(({ query }) => query.where)).toEqual([undefined, 'a+1 && b']));
  const exported = new URL(screen.getByRole<HTMLAnchorElement>('link', { name: 'Export CSV' }).href);
  expect(exported.searchParams.get('where')).toBe('a+1 && b');
  expect(screen.getByText('Retracting events of flights')).toBeVisible();
  expect(screen.queryByRole('button', { name: /Retract|Restore|Stop/ })).toBeNull();
});

test('a retraction needs a reason, shows what would change, is sent once, and is followed to its end', async () => {
  const requests = answer('retract', ({ json }) => (json?.apply ? { job: job() } : { plan: correctionPlan() }));
  const { user } = open();
  await user.click(await screen.findByLabelText('Select event 1'));
  await user.click(screen.getByRole('button', { name: 'Retract selected' }));
  const dialog = await findDialog('Retract events');
  expect(dialog.getByRole('button', { name: 'Show what would change' })).toBeDisabled();

  await user.type(dialog.getByLabelText(/^Reason/), 'typo{Enter}');
  expect((await tableText('Changes'))[1]).toEqual([
    '2013-03-10 00:00:00',
    'carrier = UA',
    'Changed',
    'miles 10009 → 10',
  ]);
  const retract = dialog.getByRole('button', { name: 'Retract' });
  answer('jobs', { items: [job()] });
  [1, 2, 3].forEach(() => fireEvent.click(retract));

  await screen.findByRole('button', { name: 'Leave it running' });
  const progress = await findDialog('Retract events');
  expect(progress.getByLabelText('Progress: 25 %')).toBeVisible();
  const lists = answer('keptEvents', { ...page(), stream: 'flights' });
  answer('jobs', { items: [job({ state: 'done', endedAt: minutesAgo(0) })] });
  expect(await progress.findByText('Retracted 1 event of flights: 1 result changed')).toBeVisible();
  await waitFor(() => expect(lists).not.toEqual([]));
  expect(requests.map(({ json }) => json)).toEqual(
    [false, true].map((apply) => ({ events: [1], reason: 'typo', apply }))
  );
});

test('a changed expression needs a new plan, and one that chooses nothing cannot be confirmed', async () => {
  const totals = { changed: 0, new: 0, withdrawn: 0, sessions: 0 };
  answer('restore', ({ json }) =>
    json?.where === 'miles >'
      ? problem(400, 'the expression ends too soon')
      : { plan: correctionPlan({ kind: 'restore', ...(json?.where !== 'miles > 1' && { events: 0, totals }) }) }
  );
  const { user } = open({ where: 'miles >' });
  await user.click(await screen.findByRole('button', { name: 'Restore by expression' }));
  const dialog = await findDialog('Restore events');
  const where = dialog.getByLabelText(/^Where/);

  await user.type(where, '{Enter}');
  expect(await dialog.findByText('the expression ends too soon')).toBeVisible();
  await user.type(where, ' 1{Enter}');
  expect(await dialog.findByRole('button', { name: 'Restore' })).toBeEnabled();
  await user.type(where, '0');
  expect(dialog.queryByRole('button', { name: 'Restore' })).toBeNull();
  await user.keyboard('{Enter}');
  expect(await dialog.findByRole('button', { name: 'Restore' })).toBeDisabled();
});

test('a job that failed while nobody watched says why', async () => {
  answer('jobs', { items: [job({ state: 'failed', error: 'the disk is full', endedAt: minutesAgo(90) })] });
  const { user } = open();

  expect(await screen.findByText('the disk is full')).toBeVisible();
  await user.click(screen.getByRole('button', { name: 'Dismiss' }));
  expect(screen.queryByText('the disk is full')).toBeNull();
});

test('a stream that keeps no events says so, and leads to the setting', async () => {
  answer('kept', problem(409, 'it keeps no events'));
  open();

  expect(await screen.findByText('This stream keeps no events')).toBeVisible();
  expect(screen.getByRole('link', { name: 'Keep events' }).getAttribute('href')).toContain('/streams?keep=flights');
});
