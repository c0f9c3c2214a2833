import { act, screen, waitFor } from '@testing-library/react';
import { HttpResponse } from 'msw';

import { paths } from '../../../navigation/paths';
import { renderApp } from '../../../testing/render';
import { page, solution } from '../../../testing/samples';
import { answer, problem } from '../../../testing/server';

import { TEMPLATES } from './templates';

// Loaded here, so that compiling them does not count against the test.
import '../streams/StreamsTab';
import './NewSolutionForm';

test('a template and its tables are created by one request', async () => {
  const creations = answer('createSolution', solution({ name: 'billing' }));
  const { user, location } = renderApp(paths.newSolution);
  await user.click(await screen.findByRole('radio', { name: /^Usage billing/ }));
  await user.click(screen.getByRole('button', { name: 'Create' }));

  await waitFor(() => expect(location().pathname).toBe(paths.solution('billing', 'streams')));
  await screen.findByText('No streams yet');
  const tables = Object.entries(TEMPLATES.billing.tables).map(([name, rows]) => ({
    name,
    format: 'csv',
    base64: Buffer.from(rows).toString('base64'),
  }));
  expect(creations.map(({ json, headers }) => [json?.tables, headers.get('if-none-match')])).toEqual([[tables, '*']]);
  expect(tables).toHaveLength(1);
});

afterEach(() => jest.useRealTimers());

test('after a lost answer, Create does not make a second solution under the next free name', async () => {
  jest.useFakeTimers({ advanceTimers: true });
  answer('createSolution', HttpResponse.error());
  const { user } = renderApp(paths.newSolution);
  await user.click(await screen.findByRole('button', { name: 'Create' }));
  // Its own repeats come first.
  while (!screen.queryByText('Stop asking')) {
    await act(() => jest.advanceTimersByTimeAsync(1000));
  }
  jest.useRealTimers();

  const lists = answer('solutions', page(solution({ name: 'my-solution' })));
  const creations = answer('createSolution', problem(412, 'That name is taken'));
  await user.click(screen.getByRole('button', { name: 'Stop asking' }));
  await waitFor(() => expect(lists).toHaveLength(1));
  await screen.findByText('Check before you do it again.');
  await user.click(screen.getByRole('button', { name: 'Create' }));

  await screen.findByText('That name is taken');
  expect(Object.values(creations[0].params)).toEqual(['my-solution']);
});
