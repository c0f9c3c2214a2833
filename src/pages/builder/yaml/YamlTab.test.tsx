import { fireEvent, screen, waitFor, within } from '@testing-library/react';

import { forgetRemembered } from '../../../data/remembered';
import { paths } from '../../../navigation/paths';
import { findDialog, renderApp, tableText } from '../../../testing/render';
import { page, plan, solution, status } from '../../../testing/samples';
import { answer, problem } from '../../../testing/server';

// Loaded here, so that compiling it does not count against the first test.
import './YamlTab';

const YAML = 'name: airline\nstreams:\n  - name: flights\n';

beforeEach(() => {
  forgetRemembered('airline');
  answer('source', solution({ yaml: YAML }));
});

async function save(value: string) {
  const { user } = renderApp(paths.solution('airline', 'yaml'));
  const button = await screen.findByRole('button', { name: 'Save' });
  fireEvent.change(screen.getByRole('textbox'), { target: { value } });
  await user.click(button);
  return user;
}

test('a conflict keeps the draft, and overwrites only when told to', async () => {
  const mine = YAML.replace('flights', 'flights # mine');
  answer('saveSolution', () => {
    answer('source', solution({ yaml: YAML.replace('flights', 'flights # theirs'), revision: 2, updatedBy: 'kim' }));
    return problem(412, 'changed by kim');
  });
  const user = await save(mine);

  expect(await screen.findByRole('group', { name: 'Their change' })).toHaveTextContent('# theirs');
  expect(screen.getByRole('textbox')).toHaveValue(mine);
  expect(screen.getByRole('button', { name: 'Save' })).toBeDisabled();
  expect(screen.queryByRole('button', { name: 'Merge and save' })).toBeNull();

  const saves = answer('saveSolution', solution());
  await user.click(screen.getByRole('button', { name: 'Drop their change' }));
  await user.click(screen.getByRole('button', { name: 'Save' }));
  await screen.findByText(/Revision 2/);
  expect([saves[0].text, saves[0].headers.get('if-match')]).toEqual([mine, '"2"']);
});

describe('after someone else has saved', () => {
  const BASE = `${YAML}    keepEvents: 1d\n    retention: 1d\n`;

  /** Gives the saves that follow the one which is refused. */
  async function overtaken(mine: string, theirs: string) {
    answer('source', solution({ yaml: BASE }));
    answer('planSolution', ({ headers }) => {
      answer('source', solution({ yaml: theirs, revision: 2, updatedBy: 'editor' }));
      return headers.get('if-match') === '"1"' ? problem(412, 'changed by editor') : plan();
    });
    const saves = answer('saveSolution', solution());
    const user = await save(mine);
    return { saves, press: async (name: string) => user.click(await screen.findByRole('button', { name })) };
  }

  test('a merge that is not valid is shown, and not saved', async () => {
    const { saves, press } = await overtaken(`description: mine\n${BASE}`, `${BASE}description: theirs\n`);
    await screen.findByText(/Together with your draft it is not valid/);
    expect(screen.queryByRole('button', { name: 'Merge and save' })).toBeNull();

    await press('Merge into my draft');
    expect(screen.getByRole('textbox')).toHaveValue(`description: mine\n${BASE}description: theirs\n`);
    expect(screen.getByRole('status', { name: 'Errors' })).toHaveTextContent('Line 7');
    expect(saves).toEqual([]);
  });

  test.each([
    ['yours', '    retention: 2d\n'],
    ['theirs', '    retention: 3d\n'],
    ['both', '    retention: 3d\n    retention: 2d\n'],
  ])('a conflict is settled by keeping %s', async (whose, lines) => {
    const withLines = (text: string) => BASE.replace('    retention: 1d\n', text);
    const { press } = await overtaken(withLines('    retention: 2d\n'), withLines('    retention: 3d\n'));
    await press('Merge into my draft');
    expect(screen.getByRole('button', { name: 'Save' })).toBeDisabled();
    await press(`Keep ${whose}`);
    expect(screen.getByRole('textbox')).toHaveValue(withLines(lines));
  });

  test('a draft that the engine has already counts as saved', async () => {
    const { saves } = await overtaken(`${BASE}# twice\n`, `${BASE}# twice\n`);
    await screen.findByText(/Revision 2/);
    expect([saves, screen.queryByRole('alert')]).toEqual([[], null]);
  });
});

const BLOCK = { stream: 'flights', function: 'daily', sessions: 453, cause: 'its period changed' };
const RESULTS = { what: 'results', of: 'flights', count: 1200, cause: 'it is removed' } as const;
const LEAVES = { what: 'leaves', of: 'fleet', count: 9, cause: 'its key changed' } as const;
const EDITED = `${YAML}# edited\n`;

const itemsOf = async (name: string) =>
  within(await screen.findByRole('list', { name }))
    .getAllByRole('listitem')
    .map((item) => item.textContent);

test('a change that only keeps is saved at once', async () => {
  answer('planSolution', plan({ keeps: [{ what: 'results', of: 'flights', count: 3 }] }));
  const saves = answer('saveSolution', solution());
  await save(EDITED);

  await screen.findByText(/Revision/);
  expect(saves.map(({ query, text }) => [query, text])).toEqual([[{}, EDITED]]);
});

test('a blocked change is flushed and saved by one request, however many sessions have opened since', async () => {
  answer('planSolution', plan({ blockedBy: [BLOCK] }));
  const saves = answer('saveSolution', solution());
  const user = await save(EDITED);
  expect(await itemsOf('Flushed first')).toEqual(['flights/daily has 453 open sessions, and its period changed']);

  answer('planSolution', plan({ blockedBy: [{ ...BLOCK, sessions: 460 }] }));
  await user.click(screen.getByRole('button', { name: 'Flush and save' }));
  await screen.findByText(/Revision/);
  expect(saves.map(({ query, headers }) => [query, headers.get('if-match')])).toEqual([[{ flush: 'true' }, '"1"']]);
});

test('a rename is shown with what it keeps, and allows no loss', async () => {
  const renames = [{ kind: 'stream' as const, from: 'flights', to: 'departures' }];
  answer('planSolution', plan({ renames, keeps: [{ what: 'results', of: 'departures', count: 1200 }] }));
  const saves = answer('saveSolution', solution());
  const user = await save(YAML.replace('flights', 'departures'));
  expect(await itemsOf('Renamed')).toEqual(['The stream "flights" to "departures"']);
  expect(await itemsOf('Kept')).toEqual(['1,200 results of departures']);
  expect(saves).toEqual([]);

  await user.click(screen.getByRole('button', { name: 'Rename and save' }));
  await screen.findByText(/Revision/);
  expect(saves.map(({ query }) => query)).toEqual([{}]);
});

test('a loss that appears after the plan was shown is shown too, before anything is allowed', async () => {
  answer('planSolution', plan({ loses: [RESULTS] }));
  const saves = answer('saveSolution', solution());
  const user = await save(EDITED);
  expect(await itemsOf('Deleted for good')).toEqual(['1,200 results of flights, since it is removed']);

  answer('planSolution', plan({ loses: [RESULTS, LEAVES] }));
  await user.click(screen.getByRole('button', { name: 'Delete data and save' }));
  await screen.findByText('9 leaves of fleet, since its key changed');
  expect(saves).toEqual([]);

  await user.click(screen.getByRole('button', { name: 'Delete data and save' }));
  await screen.findByText(/Revision/);
  expect(saves.map(({ query }) => query)).toEqual([{ allowLoss: 'true' }]);
});

test("the plan of the engine's refusal is shown, and goes when the draft changes", async () => {
  answer('saveSolution', problem(409, 'refused', { plan: plan({ loses: [RESULTS], blockedBy: [BLOCK] }) }));
  await save(EDITED);
  await screen.findByRole('button', { name: 'Flush, delete data and save' });

  fireEvent.change(screen.getByRole('textbox'), { target: { value: `${EDITED}# more` } });
  await waitFor(() => expect(screen.queryByRole('group', { name: 'Plan' })).toBeNull());
});

describe('earlier definitions', () => {
  async function compare() {
    const past = (revision: number, updatedBy: string) => ({ ...solution(), revision, updatedBy });
    answer('source', solution({ yaml: YAML, revision: 2 }));
    answer('pastDefinitions', page(past(2, 'admin'), past(1, 'editor')));
    answer('pastDefinition', { ...past(1, 'editor'), yaml: YAML.replace('flights', 'trips') });
    const { user } = renderApp(paths.solution('airline', 'yaml'));
    await user.click(await screen.findByRole('button', { name: 'History' }));
    expect((await tableText('Definitions')).slice(1)).toEqual([
      ['2', '2024-03-01 12:00:00', 'admin', 'Current'],
      ['1', '2024-03-01 12:00:00', 'editor', 'Compare'],
    ]);
    await user.click(screen.getByRole('button', { name: 'Compare revision 1' }));
    expect(await screen.findByRole('group', { name: 'Difference' })).toHaveTextContent(
      '- - name: flights+ - name: trips'
    );
    return user;
  }

  test('are rolled back to with the same plan', async () => {
    answer('planRollback', plan({ loses: [RESULTS] }));
    const rollbacks = answer('rollback', solution({ revision: 3 }));
    const user = await compare();
    await user.click(await screen.findByRole('button', { name: 'Delete data and roll back' }));

    await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
    expect(rollbacks.map(({ json, query, headers }) => [json, query, headers.get('if-match')])).toEqual([
      [{ to: 1 }, { allowLoss: 'true' }, '"2"'],
    ]);
  });

  test('can only be compared by a Viewer', async () => {
    answer('status', status({ role: 'Viewer' }));
    await compare();
    expect((await findDialog('Revision 1')).queryByRole('button', { name: /roll back/i })).toBeNull();
  });
});

test('a Viewer can only read and export', async () => {
  const asked = answer('status', status({ role: 'Viewer' }));
  renderApp(paths.solution('airline', 'yaml'));
  await waitFor(() => expect(asked).toHaveLength(1));

  expect(await screen.findByRole('textbox')).toHaveAttribute('readonly');
  expect(screen.getAllByRole('button').map((button) => button.textContent)).toEqual(['History', 'Export']);
});
