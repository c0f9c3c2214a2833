import { screen, waitFor } from '@testing-library/react';

import { paths } from '../../navigation/paths';
import { toasts } from '../../testing/grafana';
import { chooseFromMenu, renderApp, tableText } from '../../testing/render';
import { page } from '../../testing/samples';
import { answer } from '../../testing/server';

const TAB = paths.solution('airline', 'rejected');
const rejected = (id: number, event: unknown) => ({
  id,
  event,
  rejectedAt: '2024-03-01T12:00:00Z',
  function: 'daily',
  reason: 'distance is "far"',
});

const LIST = {
  ...page(rejected(2, { distance: 'far' }), rejected(1, '{"torn')),
  waiting: 2,
  dismissed: 0,
  dropped: 0,
  bound: null,
};

const button = (name: string) => screen.findByRole('button', { name });

beforeEach(() => {
  answer('rejected', LIST);
});

test('re-sends the selected events, and says how many failed again', async () => {
  const resends = answer('resend', { accepted: 0, rejected: 1, errors: [] });
  const { user } = renderApp(TAB);

  await user.click(await screen.findByLabelText('Select event 2'));
  expect((await tableText('Rejected events'))[1]).toEqual([
    '',
    '2024-03-01 12:00:00',
    'daily',
    'distance is "far"',
    '{"distance":"far"}',
    'More',
  ]);
  await user.click(await button('Re-send selected'));
  await user.click(await button('Re-send'));

  await waitFor(() => expect(toasts).toEqual(['0 events accepted, 1 event rejected again']));
  expect(resends.map(({ json }) => json)).toEqual([{ ids: [2] }]);
});

test('a mended event is sent with all its digits, once it is JSON', async () => {
  const resends = answer('resend', { accepted: 1, rejected: 0, errors: [] });
  const { user } = renderApp(TAB);
  await screen.findByRole('toolbar');

  await chooseFromMenu(user, 'event 1', 'View and mend');
  expect(await button('Re-send')).toBeDisabled();
  await user.type(screen.getByRole('textbox', { name: /^Event/ }), '":9007199254740993}');
  await user.click(await button('Re-send'));

  await waitFor(() => expect(toasts).toEqual(['1 event accepted']));
  expect(resends[0].text).toBe('{"ids":[1],"event":{"torn":9007199254740993}}');
});

test('re-sends all from their start if asked to, and says how many were duplicates', async () => {
  const resends = answer('resend', { accepted: 2, rejected: 0, duplicates: 1, errors: [] });
  const { user } = renderApp(TAB);

  await user.click(await button('Re-send all'));
  await user.click(screen.getByRole('checkbox', { name: /^Map and look up afresh/ }));
  await user.click(await button('Re-send'));

  await waitFor(() => expect(toasts).toEqual(['2 events accepted (1 duplicate)']));
  expect(resends.map(({ json }) => json)).toEqual([{ fromStart: true }]);
});

test('dismisses an event only after saying that it is gone for good', async () => {
  const dismissals = answer('dismiss', { dismissed: 1 });
  const { user } = renderApp(TAB);
  await screen.findByRole('toolbar');

  await chooseFromMenu(user, 'event 2', 'Dismiss');
  expect(screen.getByRole('dialog')).toHaveTextContent(/Delete 1 rejected event of .* for good\?.*cannot be undone/);
  expect(dismissals).toEqual([]);
  await user.click(await button('Dismiss'));

  await waitFor(() => expect(toasts).toEqual(['1 event dismissed']));
  expect(dismissals.map(({ json }) => json)).toEqual([{ ids: [2] }]);
});

test('shows a bound, and how many events it has cost', async () => {
  answer('rejected', { ...LIST, bound: 2, dropped: 1500 });
  renderApp(TAB);

  expect(await screen.findByRole('alert')).toHaveTextContent(/1,500 rejected events dropped for good.*newest 2/);
});
