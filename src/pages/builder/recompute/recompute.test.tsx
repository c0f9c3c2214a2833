import { fireEvent, screen, waitFor } from '@testing-library/react';

import { forgetRemembered } from '../../../data/remembered';
import { paths } from '../../../navigation/paths';
import { chooseFromMenu, findDialog, renderApp } from '../../../testing/render';
import { correctionPlan, fill, job, page, solution, stream } from '../../../testing/samples';
import { answer } from '../../../testing/server';

// Loaded here, so that compiling it does not count against the first test.
import '../streams/StreamsTab';

const YAML = `name: airline
streams:
  - name: flights
    keepEvents: 400d
    time: { zone: America/New_York }
    functions:
      - { name: far, filter: miles > 1 }
      - { name: hourly, aggregate: { period: hour, values: { n: { op: count } } } }
  - { name: branch, from: flights }
`;
const OFFER = 'The change applies to flights from now on';

beforeEach(() => {
  forgetRemembered('airline');
  answer('source', solution({ yaml: YAML }));
  answer('streams', page(stream({ received: 5 })));
});

const open = (parameters = {}) => renderApp(paths.solution('airline', 'streams', parameters));

test('an edit under results offers Recompute, until one is started', async () => {
  answer('saveSolution', ({ text }) => {
    answer('source', solution({ yaml: text, revision: 2 }));
    return solution();
  });
  const started = job({ kind: 'recompute' });
  const requests = answer('recompute', ({ json }) =>
    json?.apply ? { job: started } : { plan: correctionPlan({ kind: 'recompute', widened: true }) }
  );
  const { user } = open();
  await user.click(await screen.findByText('far'));
  await user.type((await findDialog(/far/)).getByDisplayValue('miles > 1'), '0');
  expect(screen.queryByText(OFFER)).toBeNull();
  await user.click(screen.getByText('Save'));

  await screen.findByText(OFFER);
  await user.click(screen.getByText('Recompute'));
  const dialog = await findDialog('Recompute flights');
  fireEvent.change(await dialog.findByLabelText(/^From \(America\/New_York\)/), {
    target: { value: '2013-03-10T08:00' },
  });
  await user.click(dialog.getByText('Show what would change'));
  expect(await dialog.findByText(/from 2013-03-10 00:00:00 until 2013-03-11 00:00:00.*widened/)).toBeVisible();
  answer('jobs', { items: [started] });
  await user.click(dialog.getByText('Recompute'));

  await waitFor(() => expect(screen.queryByText(OFFER)).toBeNull());
  expect(requests.at(-1)?.json).toEqual({ from: '2013-03-10T08:00', apply: true });
  expect(await screen.findByText('Leave it running')).toBeVisible();
});

test("a branch's menu recomputes the stream that keeps its events, in a provisioned solution too", async () => {
  answer('source', solution({ yaml: YAML, provisioned: true }));
  const { user } = open();

  await chooseFromMenu(user, 'stream branch', 'Recompute');

  expect(await (await findDialog('Recompute flights')).findByText(/kept for 400d: now 154 events/)).toBeVisible();
});

test("the link to keep a branch's events opens its source's settings, ready to be saved", async () => {
  answer('source', solution({ yaml: YAML.replace('    keepEvents: 400d\n', '') }));
  const saves = answer('saveSolution', solution());
  const { user, query } = open({ keep: 'branch' });

  await user.click(await (await findDialog(/Edit stream flights/)).findByText('Save'));

  await waitFor(() => expect(query()).toEqual({}));
  expect(saves[0].text).toMatch(/keepEvents: 400d\n {2}- \{ name: branch/);
});

test('a topology that was added later offers to be filled, and reports how that went', async () => {
  const topology =
    'topologies: [{ name: t, stream: flights, levels: [{ name: l, key: l }], kpis: [{ name: n, op: count }] }]';
  answer('source', solution({ yaml: YAML + topology }));
  answer('fill', fill({ isAdvised: true }));
  const { user } = open();
  const offer = await screen.findByText('Fill from what is kept');

  answer('fill', fill({ state: 'running', progress: 0.5 }));
  await user.click(offer);

  expect(await screen.findByLabelText('Progress: 50 %')).toBeVisible();
  answer('fill', fill({ state: 'done', read: 9, taken: 7, rejected: 1, firstRejection: 'it has no site' }));
  expect(await screen.findByText('Filled: it took 7 of 9 results')).toBeVisible();
  expect(screen.getByText(/it has no site/)).toBeVisible();
});
