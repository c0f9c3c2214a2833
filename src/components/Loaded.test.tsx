import { screen, within } from '@testing-library/react';
import { useState } from 'react';

import { ApiError } from '../data/ApiError';
import { DataProvider } from '../data/DataProvider';
import { paths } from '../navigation/paths';
import { renderApp } from '../testing/render';

import { Dialog } from './Dialog';
import { LoadFailure } from './Loaded';

function Page() {
  const [isOpen, setOpen] = useState(true);
  const close = () => setOpen(false);
  return (
    <DataProvider>
      <LoadFailure what="streams" error={new ApiError(503, 'Connection reset', {})} />
      <LoadFailure what="tables" error={new ApiError(504, 'No answer in time', {})} isStale />
      <LoadFailure what="tokens" error={new ApiError(403, 'This needs the role Admin', {})} />
      {isOpen && (
        <Dialog title="Question" confirm="Done" onConfirm={close} onDismiss={close}>
          <LoadFailure what="the plan" error={new ApiError(0, 'Grafana did not answer.')} />
        </Dialog>
      )}
    </DataProvider>
  );
}

const alerts = () => screen.getAllByRole('alert', { hidden: true }).map(({ textContent }) => textContent);

test('each cause has one alert: in the open dialog, or else at the top', async () => {
  const { user } = renderApp(paths.solutions, <Page />);
  const dialog = within(await screen.findByRole('dialog'));
  expect(alerts()).toEqual([expect.stringContaining('role Admin'), expect.stringContaining('Grafana did not answer')]);

  await user.click(dialog.getByRole('button', { name: 'Done' }));
  expect(alerts()).toEqual([expect.stringContaining('Connection reset'), expect.stringContaining('role Admin')]);
  expect(screen.getByText('Could not refresh tables.')).toBeVisible();
});
