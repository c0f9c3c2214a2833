import { screen, waitFor } from '@testing-library/react';

import type { Activity } from '../../../engine/model/api/activity';
import { paths } from '../../navigation/paths';
import { renderApp, tableText } from '../../testing/render';
import { page } from '../../testing/samples';
import { answer } from '../../testing/server';

const at = '2024-03-01T12:00:00Z';
const aggregators = [{ stream: 'flights', function: 'daily', sessions: 453 }];
const entry = (id: number, rest: Partial<Activity>): Activity => ({
  id,
  at,
  actor: 'editor',
  action: 'define',
  aggregators: [],
  ...rest,
});

test("names the sessions and the filter of an action, in the stream's zone, and what a mend changed", async () => {
  const named = [{ group: { carrier: '<b>UA' }, start: '2013-01-01T05:00:00Z', end: '2013-01-02T05:00:00Z' }];
  const touched = { ...aggregators[0], named, filters: [{ search: 'ua' }], zone: 'America/New_York' };
  const changes = [
    { field: 'units', from: '12 pcs', to: 12 },
    { field: 'plan', to: 'pro' },
  ];
  answer(
    'activity',
    page(
      entry(2, { action: 'resend', subject: 'usage', count: 1, mended: { changes } }),
      entry(1, { action: 'flush', aggregators: [touched] })
    )
  );
  renderApp(paths.solution('airline', 'activity'));

  for (const line of [
    'Re-sent 1 rejected event of usage, after mending it',
    'units: "12 pcs" → 12',
    'plan: (absent) → "pro"',
    'Filter: containing "ua"',
    'carrier = <b>UA · 2013-01-01 00:00:00 to 2013-01-02 00:00:00 (America/New_York)',
    'and 452 more',
  ]) {
    expect(await screen.findByText(line)).toBeVisible();
  }
});

test('tells who did what, and undoes a deletion while that is possible', async () => {
  answer(
    'activity',
    page(
      entry(6, { revision: 3, rolledBackTo: 1, lost: ['8 results of charters'] }),
      entry(5, { action: 'delete', aggregators, undoUntil: at }),
      entry(4, { action: 'delete', aggregators }),
      entry(3, { action: 'timeout', aggregators, timeoutAt: '2024-03-02T00:00:00Z' }),
      entry(2, { action: 'table', subject: 'plans', count: 0 }),
      entry(1, { revision: 1 })
    )
  );
  const undos = answer('undo', { affected: 453 });
  const { user } = renderApp(paths.solution('airline', 'activity'));

  await user.click(await screen.findByRole('button', { name: 'Undo' }));

  expect((await tableText('Activity')).slice(1).map((row) => row.slice(1))).toEqual([
    ['editor', 'Rolled the definition back to revision 1, as revision 3. This deleted 8 results of charters', '', ''],
    ['editor', 'Deleted 453 sessions', 'flights / daily', 'Undo'],
    ['editor', 'Deleted 453 sessions', 'flights / daily', ''],
    ['editor', 'Set the timeout of 453 sessions to 2024-03-02 00:00:00', 'flights / daily', ''],
    ['editor', 'Removed the table plans', '', ''],
    ['editor', 'Created the solution', '', ''],
  ]);
  await waitFor(() => expect(undos.map(({ json }) => json)).toEqual([{ activity: 5 }]));
});
