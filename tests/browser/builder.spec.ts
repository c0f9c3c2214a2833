import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

import { parse } from 'yaml';

import type { NewToken } from '../../engine/model/api/access';
import type { Page as List } from '../../engine/model/api/common';
import { PROJECT_ROOT } from '../../scripts/bundle';

import { type Api, APP, expect, test } from './fixtures';
import { AIRLINE, AIRLINE_PAGE, dailyResults, FLIGHTS } from './testing/airline';
import {
  addFunction,
  choose,
  chooseFile,
  countsOf,
  createFrom,
  drawerOf,
  editorOf,
  group,
  openTab,
  saveDrawer,
  setYaml,
  step,
  textbox,
  upload,
  yamlOf,
} from './testing/builder';
import { button, chooseFromMenu, confirm } from './testing/controls';
import { checkView } from './testing/looks';

const SHOP = `# The shop's meter
name: shop
streams:
  - name: sales # since January
    functions:
      # Refunds come as negative amounts.
      - name: paid
        filter: amount > 0
      - name: total
        aggregate:
          groupBy: [till]
          values:
            amount: { op: sum, field: amount } # gross
`;
const SHOP_PAGE = `${APP}/solutions/shop`;

const resultsOf = async (api: Api, solution: string, stream: string) =>
  (await api.get<List<object>>(`/v1/solutions/${solution}/streams/${stream}/results`)).items;

test('the billing template prices its sample', async ({ page, api }) => {
  await createFrom(page, 'Usage billing');
  await upload(page);
  await button(page, 'Done').click();

  await expect(countsOf(page, 'once')).toHaveText(['6 in', '= 5 passed on', '+ 1 duplicate']);
  expect(await resultsOf(api, 'billing', 'usage')).toMatchObject([
    { customer: 'sample-a', units: 1207, cost: 3.1 },
    { customer: 'sample-b', units: 300, cost: 0.6 },
    { customer: 'sample-a', units: 900, cost: 1.8 },
    { customer: 'sample-b', units: 3, cost: 0.3 },
  ]);
});

test('drawers build a lookup, a window and its aggregate, which count live', async ({ page, api }) => {
  const drawer = drawerOf(page);
  await api.define('name: plant\nstreams:\n  - name: readings\n');
  await api.send('plant', 'readings', [{ sensor: 'a', 'Energy (Wh)': 1 }]);
  await page.goto(`${APP}/solutions/plant/streams`);

  await button(page, 'Add table').click();
  await chooseFile(button(drawer, 'Choose a file'), {
    name: 'sites.csv',
    buffer: Buffer.from('sensor,site\na,hall\n'),
  });
  await saveDrawer(page);
  await addFunction(page, 'Lookup');
  await choose(drawer, 'Table', 'sites');
  await choose(drawer, 'Match on', 'sensor');
  await choose(drawer, 'Fields to add', 'site');
  await saveDrawer(page);

  await addFunction(page, 'Window');
  await expect(drawer).toContainText('Fields are offered from recent events of readings');
  await choose(drawer, 'Type', /^Count Releases/);
  await textbox(drawer, 'Size').fill('2');
  await group(drawer, 'Partition').getByRole('switch').press('Space');
  await choose(drawer, 'Partition By', 'site');
  await saveDrawer(page);
  await addFunction(page, 'Aggregate');
  await saveDrawer(page);

  await step(page, 'lookup').getByRole('button', { name: /^More/ }).click();
  await page.getByRole('menuitem', { name: 'Add function before' }).hover();
  await page.getByRole('menuitem', { name: /^Filter/ }).click();
  await drawer.getByRole('button', { name: /^Insert field/ }).click();
  await page.getByRole('menuitem', { name: 'Energy (Wh)' }).click();
  await textbox(drawer, 'Condition').press('End');
  await page.keyboard.type(' >');
  await button(drawer, 'Save').click();
  await expect(textbox(drawer, 'Condition')).toHaveAttribute('aria-invalid', 'true');
  await textbox(drawer, 'Condition').press('End');
  await page.keyboard.type(' 0');
  await saveDrawer(page);

  expect(parse(await yamlOf(api, 'plant')).streams[0].functions).toEqual([
    { name: 'filter', filter: '`Energy (Wh)` > 0' },
    { name: 'lookup', lookup: { table: 'sites', by: ['sensor'], fields: ['site'] } },
    { name: 'window', window: { type: 'count', size: 2, partitionBy: ['site'] } },
    {
      name: 'aggregate',
      aggregate: { groupBy: ['site'], close: { batchEnd: true }, values: { count: { op: 'count' } } },
    },
  ]);
  await api.send(
    'plant',
    'readings',
    [0, 1, 2, 3].map((energy) => ({ sensor: 'a', 'Energy (Wh)': energy }))
  );
  await expect(countsOf(page, 'filter')).toHaveText(['4 in', '= 3 passed on', '+ 1 filtered']);
  await expect(countsOf(page, 'window')).toHaveText(['3 in', '= 1 open', '+ 2 released', '+ 0 rejected']);
});

test('a blocked removal flushes first, and a move keeps the comments', async ({ page, api }) => {
  await api.define(SHOP);
  await page.goto(`${SHOP_PAGE}/streams`);

  await chooseFromMenu(step(page, 'paid'), 'Reorder');
  await confirm(page, 'New place', 'Move');
  expect(await yamlOf(api, 'shop')).toMatch(/# gross\n +# Refunds come as negative amounts.\n +- name: paid/);

  await api.send('shop', 'sales', [{ till: 1, amount: 5 }]);
  await chooseFromMenu(step(page, 'total'), 'Remove');
  await checkView('removal', page.getByRole('list', { name: 'Flushed first' }));
  await confirm(page, 'sales/total has 1 open session', 'Flush and remove');
  await expect(step(page, 'total')).toBeHidden();
  expect(await resultsOf(api, 'shop', 'sales')).toMatchObject([{ till: 1, amount: 5 }]);
});

test('two people who save at once both keep their change', async ({ page, api }) => {
  await api.define(SHOP);
  await page.goto(`${SHOP_PAGE}/streams`);
  await button(page, 'paid').click();
  await textbox(page, 'Condition').fill('amount > 1');
  await api.define(SHOP.replace('[till]', '[shop]'));
  await button(page, 'Save').click();
  await expect(group(page, 'Their change')).toContainText('groupBy: [shop]');
  await saveDrawer(page, 'Save on their version');
  const both = SHOP.replace('[till]', '[shop]').replace('> 0', '> 1');
  expect(await yamlOf(api, 'shop')).toBe(both);

  await openTab(page, 'YAML');
  await setYaml(page, both.replace('# gross', '# net'));
  await openTab(page, 'Results');
  await openTab(page, 'YAML');
  await expect(editorOf(page)).toBeVisible();
  await api.define(both.replace('meter', 'tills'));
  await button(page, 'Save').click();
  await button(page, 'Merge into my draft').click();
  await button(page, 'Save').click();
  await expect(page.getByText('Revision 5')).toBeVisible();
  expect(await yamlOf(api, 'shop')).toBe(both.replace('meter', 'tills').replace('# gross', '# net'));
});

test('YAML is imported, mended at its line, and exported', { tag: '@compatibility' }, async ({ page, api }) => {
  const errors = page.getByRole('status', { name: 'Errors' });
  await page.goto(`${APP}/new`);
  await page.getByRole('radio', { name: /^YAML/ }).check();
  await chooseFile(button(page, 'Import'), {
    name: 'shop.yaml',
    buffer: Buffer.from(SHOP.replace('groupBy', 'groupby')),
  });
  await expect(errors).toContainText(/Line 11.*groupBy/);
  await setYaml(page, SHOP.replace('amount > 0', 'amount >'));
  await button(page, 'Create').click();
  await button(errors, 'Line 8').click();
  await expect(page.locator('.squiggly-error')).toHaveCount(1);
  await page.keyboard.press('End');
  await page.keyboard.type(' 0');
  await button(page, 'Create').click();

  await openTab(page, 'YAML');
  const download = page.waitForEvent('download');
  await button(page, 'Export').click();
  await page.getByRole('menuitem', { name: /^Only the YAML/ }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toBe(SHOP);
  expect(await yamlOf(api, 'shop')).toBe(SHOP);
});

test.describe(() => {
  test.use({ pluginEnv: { GF_PLUGIN_SOLUTIONS_DIR: path.join(PROJECT_ROOT, 'provisioning/solutions') } });

  test('a provisioned solution is read-only', { tag: '@preview' }, async ({ page }) => {
    await page.goto(`${APP}/solutions/calls/streams`);
    await button(page, 'per-minute').click();
    await expect(textbox(group(page, 'value 1'), 'Name')).not.toBeEditable();
    await button(page, 'Done').click();
    await expect(button(page, 'Add function')).toHaveCount(0);

    await openTab(page, 'YAML');
    await editorOf(page).press('x');
    await expect(page.getByText('Read-only: it comes from a file')).toBeVisible();
    await expect(button(page, 'Save')).toHaveCount(0);
  });
});

test('an upload that is cut off resumes, and a repeat counts nothing twice', async ({ page, api, faults }) => {
  faults.allow(/ERR_FAILED/);
  await api.define(AIRLINE);
  await page.goto(`${AIRLINE_PAGE}/streams`);
  let slices = 0;
  await page.route('**/events?*', async (route) => {
    const response = await route.fetch();
    // The engine has taken the third slice, but its answer is lost, and so are those of its repeats.
    await (++slices >= 3 ? route.abort() : route.fulfill({ response }));
  });

  await upload(page, FLIGHTS);
  await expect(drawerOf(page)).toContainText('It is not known whether this was done');
  await button(page, 'Stop').click();
  await expect(drawerOf(page)).toContainText('It is not known whether its last part arrived');
  await page.unrouteAll({ behavior: 'wait' });
  await button(page, 'Resume').click();
  await expect(drawerOf(page)).toContainText('Skipped 15,000 events');
  await button(page, 'Done').click();
  await upload(page);
  await expect(drawerOf(page)).toContainText('0 events accepted, 0 rejected. Skipped 28,834 events');

  const results = await dailyResults(api);
  expect(results).toHaveLength(453);
  expect(results.reduce((miles, result) => miles + Number(result.miles), 0)).toBe(28_624_672);
});

test('an odd file is read as weir send reads it, and shares its keys', { tag: '@preview' }, async ({ page, api }) => {
  await api.define(`
name: odd
streams:
  - name: rows
    file: { encoding: windows-1252, decimal: "," }
    functions: [{ name: total, aggregate: { groupBy: note, values: { sum: { op: sum, field: amount } } } }]
`);
  const rows = '"caf\xe9;\r\n""two"" lines";0,1\r\n'.repeat(12_000);
  const file = test.info().outputPath('odd.csv');
  await writeFile(file, `Export\r\n\r\nNote;Amount\r\n${rows}x;none\r\n`, 'latin1');
  await page.goto(`${APP}/solutions/odd/streams`);
  await upload(page, file);
  await expect(drawerOf(page)).toContainText(/12,000 events accepted, 1 rejected.*Line 24,004/);
  expect(await api.get('/v1/solutions/odd/streams/rows/functions/total/sessions')).toMatchObject({
    items: [{ group: { note: 'café;\n"two" lines' }, values: { sum: 1200 } }],
  });

  const { url } = await api.get<{ url: string }>('/v1/status');
  const { token } = await api.post<NewToken>('/v1/tokens', { name: 'command', role: 'Editor' });
  const command = [require.resolve('tsx/cli'), path.join(PROJECT_ROOT, 'engine/cli/main.ts'), 'send', 'odd', file];
  const sent = await promisify(execFile)(process.execPath, command, {
    env: { WEIR_URL: url, WEIR_TOKEN: token },
  }).catch((rejections) => rejections);
  expect(sent.stdout).toContain('Skipped 12,001 events');
});

test('the curl line sends an event, whatever the names', { tag: '@preview' }, async ({ page, api }) => {
  const [solution, field] = ['Zähler 2.0', `it's $(echo x) \`y\` "z" !`];
  const functions = [{ name: 'sum', aggregate: { values: { total: { op: 'sum', field } } } }];
  await api.define(JSON.stringify({ name: solution, streams: [{ name: 'a b', time: { field: 'ts' }, functions }] }));
  const { token } = await api.post<NewToken>('/v1/tokens', { name: 'meter', role: 'Ingest' });
  await page.goto(`${APP}/solutions/${encodeURIComponent(solution)}/streams`);
  await button(page, 'Send events').click();

  const line = await drawerOf(page).locator('pre').innerText();
  const { stdout } = await promisify(execFile)('sh', ['-c', line], {
    env: { PATH: process.env.PATH, WEIR_TOKEN: token },
  });
  expect(JSON.parse(stdout)).toEqual({ accepted: 1, rejected: 0, errors: [] });
});
