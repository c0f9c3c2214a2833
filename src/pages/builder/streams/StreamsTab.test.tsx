import { screen, waitFor, within } from '@testing-library/react';
import { parse } from 'yaml';

import { forgetRemembered } from '../../../data/remembered';
import { paths } from '../../../navigation/paths';
import { toasts } from '../../../testing/grafana';
import { chooseFromMenu, findDialog, renderApp } from '../../../testing/render';
import { page, plan, solution, status, stream } from '../../../testing/samples';
import { answer, problem } from '../../../testing/server';

// Loaded here, so that compiling it does not count against the first test.
import './StreamsTab';

const YAML = `name: airline
streams:
  - name: flights
    functions:
      - name: tens
        window: { type: countWithDelay, size: 10, unit: seconds, delaySize: 5, partitionBy: origin, distinctBy: id }
      - name: pair
        script: { code: x }
`;

beforeEach(() => {
  forgetRemembered('airline');
  answer('source', solution({ yaml: YAML }));
});

async function openWindow() {
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await screen.findByRole('button', { name: 'Add function' });
  await user.click(screen.getByRole('button', { name: 'tens' }));
  return { user, drawer: await findDialog(/Edit window tens/) };
}

test('shows every count that is not zero, so that they add up', async () => {
  const events = {
    in: 1200,
    passed: 0,
    filtered: 0,
    duplicate: 45,
    replaced: 5,
    rejected: 0,
    open: 7,
    released: 1140,
    deleted: 3,
  };
  const tens = {
    name: 'tens',
    kind: 'window' as const,
    events,
    sessionsOpened: 9,
    sessionsReleased: 8,
    lastEventAt: null,
  };
  answer('streams', page(stream({ received: 1201, rejected: 1, results: 8, functions: [tens] })));
  renderApp(paths.solution('airline', 'streams'));

  const countsOf = async (name: string) =>
    within(await screen.findByRole('listitem', { name }))
      .getAllByRole('listitem')
      .map((item) => item.textContent?.trim());
  expect(await countsOf('Input')).toEqual(['1,201 in', '= 1,200 passed on', '+ 1 rejected']);
  expect(await countsOf('tens')).toEqual([
    '1,200 in',
    '= 45 duplicate',
    '+ 7 open',
    '+ 1,140 released',
    '+ 5 replaced',
    '+ 3 deleted',
    '+ 0 rejected',
  ]);
});

test("the window's drawer has its sections, and saves only what applies", async () => {
  const saves = answer('saveSolution', solution());
  const { user, drawer } = await openWindow();
  const labelsOf = (name: string) =>
    [...drawer.getByRole('group', { name }).querySelectorAll('label')]
      .map((label) => label.textContent)
      .filter(Boolean);

  expect(await drawer.findByText(/No input yet/)).toBeVisible();
  expect(['General', 'Window', 'Partition', 'Distinct'].map(labelsOf)).toEqual([
    ['Collection'],
    ['Type', 'Unit', 'Size', 'Delay Size'],
    ['Enable', 'Partition By'],
    ['Enable', 'Distinct Attribute'],
  ]);
  expect(drawer.getByText(/waits for 10 unique events.*for ever/)).toBeVisible();

  await user.click(drawer.getByRole('combobox', { name: 'Type' }));
  await user.keyboard('{ArrowUp}{Enter}');
  await user.click(within(drawer.getByRole('group', { name: 'Distinct' })).getByRole('switch'));
  expect(labelsOf('Window')).toEqual(['Type', 'Size']);
  expect(drawer.queryByText(/for ever/)).toBeNull();
  await user.click(drawer.getByRole('button', { name: 'Save' }));

  await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
  expect(saves[0].headers.get('if-match')).toBe('"1"');
  expect(parse(saves[0].text).streams[0].functions[0].window).toEqual({
    type: 'count',
    size: 10,
    partitionBy: 'origin',
  });
});

test("shows the engine's refusal at its setting", async () => {
  const errors = [{ line: 6, column: 1, path: 'streams[0].functions[0].window.size', message: 'too many' }];
  answer('saveSolution', problem(400, 'The definition is not valid', { errors }));
  const { user, drawer } = await openWindow();
  await user.click(drawer.getByRole('button', { name: 'Save' }));

  await waitFor(() => expect(drawer.getByRole('textbox', { name: 'Size' })).toBeInvalid());
  expect(drawer.getByRole('textbox', { name: 'Delay Size' })).toBeValid();
});

test('a change of a part that someone else removed is not saved', async () => {
  const saves = answer('saveSolution', problem(412, 'changed by kim'));
  const { user, drawer } = await openWindow();
  answer('source', solution({ yaml: 'name: airline\n', revision: 2 }));
  await user.click(drawer.getByRole('button', { name: 'Save' }));
  await user.click(await drawer.findByRole('button', { name: 'Save on their version' }));

  expect(await drawer.findByText('"flights" is no longer in the solution.')).toBeVisible();
  expect(saves).toHaveLength(1);
});

test('a removal shows what it deletes from the start, and sends nothing if it is cancelled', async () => {
  answer('planSolution', plan({ loses: [{ what: 'results', of: 'flights', count: 8, cause: 'it is removed' }] }));
  const saves = answer('saveSolution', solution());
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await chooseFromMenu(user, 'stream flights', 'Remove');
  await screen.findByText('8 results of flights, since it is removed');
  await user.click(screen.getByRole('button', { name: 'Cancel' }));
  expect(saves).toEqual([]);

  await chooseFromMenu(user, 'stream flights', 'Remove');
  await user.click(await screen.findByRole('button', { name: 'Delete data and remove' }));
  await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
  expect(saves.map(({ query, text }) => [query, text])).toEqual([[{ allowLoss: 'true' }, 'name: airline\n']]);
});

test('a removal that the engine would refuse says why at once', async () => {
  answer('planSolution', problem(403, 'Only an Admin may remove a script'));
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await chooseFromMenu(user, 'pair', 'Remove');

  expect(await screen.findByRole('alert', { name: 'This cannot be done now' })).toHaveTextContent('Only an Admin');
});

test('a paused stream says so, takes no upload, and is resumed', async () => {
  const becomes = (paused: boolean) => () => {
    answer('streams', page(stream({ paused })));
    return stream({ paused });
  };
  answer('pause', becomes(true));
  answer('resume', becomes(false));
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await user.click(await screen.findByRole('button', { name: 'Pause' }));
  await user.click((await findDialog('Pause flights')).getByRole('button', { name: 'Pause' }));
  await screen.findByText('Paused: it takes no events');
  await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
  expect(screen.getByRole('button', { name: 'Upload a file' })).toBeDisabled();

  await user.click(screen.getByRole('button', { name: 'Resume' }));
  await waitFor(() => expect(screen.queryByText(/^Paused:/)).toBeNull());
});

test('a lookup whose table is absent says so, and leads to its upload', async () => {
  const lookup = '      - { name: price, lookup: { table: fares, by: route, fields: fare } }\n';
  const events = { in: 0, passed: 0, filtered: 0, duplicate: 0, rejected: 0, open: 0, released: 0, deleted: 0 };
  const price = {
    name: 'price',
    kind: 'lookup' as const,
    events,
    sessionsOpened: 0,
    sessionsReleased: 0,
    lastEventAt: null,
  };
  answer('source', solution({ yaml: YAML + lookup }));
  answer('streams', page(stream({ functions: [{ ...price, fault: 'there is no table "fares"' }] })));
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await user.click(await screen.findByRole('button', { name: 'Upload table' }));

  expect(screen.getByText('There is no table "fares"')).toBeVisible();
  expect((await findDialog(/Reference table fares/)).getByText('Choose a file')).toBeVisible();
});

test('an Editor can look at a script, but not change it', async () => {
  answer('status', status({ role: 'Editor' }));
  const { user } = renderApp(paths.solution('airline', 'streams'));
  await chooseFromMenu(user, 'pair', 'Edit');

  expect((await findDialog(/View script pair/)).queryByRole('button', { name: 'Save' })).toBeNull();
});

test('a Viewer can only look', async () => {
  answer('status', status({ role: 'Viewer' }));
  renderApp(paths.solution('airline', 'streams'));
  await screen.findByRole('button', { name: 'tens' });

  expect(screen.getAllByRole('button').map((button) => button.textContent)).toEqual(['Settings', 'tens', 'pair']);
});

describe('deleting a table that has file settings', () => {
  async function deleteFares() {
    const tables = "tables:\n  - { name: fares, file: { delimiter: ';' } }\n";
    const fares = { name: 'fares', rows: 1, columns: ['route'], updatedAt: '2024-01-01T00:00:00Z', updatedBy: 'admin' };
    answer('source', solution({ yaml: YAML + tables }));
    answer('tables', page(fares));
    const { user } = renderApp(paths.solution('airline', 'streams'));
    await chooseFromMenu(user, 'table fares', 'Delete');
    await user.click((await findDialog('Delete fares')).getByRole('button', { name: 'Delete' }));
  }

  test('takes them out of the definition', async () => {
    answer('deleteTable', null);
    const saves = answer('saveSolution', solution());
    await deleteFares();

    await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
    expect(saves.map(({ text }) => parse(text))).toEqual([parse(YAML)]);
  });

  test('keeps them if the deletion is refused', async () => {
    answer('deleteTable', problem(409, 'The lookup "price" reads this table.'));
    const saves = answer('saveSolution', solution());
    await deleteFares();

    expect(await screen.findByText('The table was not deleted')).toBeVisible();
    expect(saves).toEqual([]);
  });

  test('has not failed if only they cannot be removed', async () => {
    answer('deleteTable', null);
    answer('saveSolution', problem(412, 'Someone else saved'));
    await deleteFares();

    await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
    expect(toasts).toEqual([expect.stringContaining('settings of fares may still be'), 'Deleted fares']);
  });
});
