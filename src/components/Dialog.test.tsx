import { screen, waitFor } from '@testing-library/react';
import { HttpResponse } from 'msw';

import { paths } from '../navigation/paths';
import { toasts } from '../testing/grafana';
import { findDialog, renderApp } from '../testing/render';
import { page, solution } from '../testing/samples';
import { answer, problem } from '../testing/server';

async function confirmDeletion() {
  answer('solutions', page(solution()));
  const { user } = renderApp(paths.solutions);
  await user.click(await screen.findByRole('button', { name: 'Delete airline' }));
  const dialog = await findDialog('Delete solution');
  await user.click(dialog.getByRole('button', { name: 'Delete' }));
  return { user, dialog };
}

test('a refusal is an alert and no toast, and the next press has a key of its own', async () => {
  const deletions = answer('deleteSolution', problem(409, 'Sessions are open'));
  const { user, dialog } = await confirmDeletion();
  expect(await dialog.findByRole('alert')).toHaveTextContent('Sessions are open');
  await user.click(dialog.getByRole('button', { name: 'Delete' }));

  await waitFor(() => expect(new Set(deletions.map(({ headers }) => headers.get('idempotency-key'))).size).toBe(2));
  expect(toasts).toEqual([]);
});

test('closing it while the outcome is unknown says so, and reads the page again', async () => {
  answer('deleteSolution', HttpResponse.error());
  const { user, dialog } = await confirmDeletion();
  await dialog.findByRole('alert', { name: 'It is not known whether this was done' });
  expect(dialog.queryByRole('button', { name: 'Cancel' })).toBeNull();
  answer('solutions', page());
  await user.keyboard('{Escape}');

  expect(await screen.findByText('No solutions yet')).toBeVisible();
  expect(toasts).toEqual(['It is not known whether your last action was done']);
});
