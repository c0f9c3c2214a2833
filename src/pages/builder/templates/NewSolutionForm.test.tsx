import { screen, waitFor } from '@testing-library/react';

import { paths } from '../../../navigation/paths';
import { renderApp } from '../../../testing/render';
import { solution } from '../../../testing/samples';
import { answer } from '../../../testing/server';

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
