import type { Page } from '@playwright/test';

import { APP, expect, test } from './fixtures';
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
import { button, chooseFromMenu, rowsOf } from './testing/controls';
import { press, reach } from './testing/keyboard';
import { checkView, NARROW } from './testing/looks';

const ODD_ROWS = ['<img src=x> & <b>bold</b>', '../a/b?c=d#e', '👩‍👩‍👧 水', 'W'.repeat(2000)]
  .map((text, index) => `odd-${index},2024-01-05T09:00:00Z,${text},${index < 2 ? 'storage' : text},1\n`)
  .join('');
const ODD_FILE = { name: 'odd.csv', buffer: Buffer.from(`id,ts,customer,product,units\n${ODD_ROWS}`) };

async function checkDrawer(page: Page, name: string, text: string, leave = 'Cancel') {
  await checkView(name, drawerOf(page).getByText(text));
  await saveDrawer(page, leave);
}

test.describe('fits and is accessible', { tag: '@compatibility' }, () => {
  test('the first steps', async ({ page }) => {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(`${APP}/new`);
    await checkView('new', button(page, 'Create'));
    await createFrom(page, 'Empty');
    await checkView('empty', page.getByText('No streams yet'));
    await button(page, 'Add stream').click();
    await checkDrawer(page, 'stream', 'No input yet');

    await createFrom(page, 'Usage billing');
    await button(page, 'Try a sample').click();
    await checkDrawer(page, 'try', '6 events accepted', 'Close');
    await button(page, 'Upload a file').click();
    await checkDrawer(page, 'upload', 'sample.csv');
    await upload(page, ODD_FILE);
    await checkDrawer(page, 'uploaded', '2 events accepted', 'Done');
    await checkView('streams', page.getByRole('link', { name: '2 results' }));
    await button(page, 'Send events').click();
    await checkView('curl', drawerOf(page).getByText('--data-raw'));
    await drawerOf(page).getByRole('tab', { name: 'OpenTelemetry' }).click();
    await checkDrawer(page, 'collector', 'exporters:', 'Done');
  });

  test('the functions and the YAML', async ({ page, api, signIn }) => {
    await signIn({ theme: 'light' });
    const drawer = drawerOf(page);
    await createFrom(page, 'Usage billing');
    await button(page, 'monthly').click();
    await chooseFile(button(drawer, 'Choose a sample file'), ODD_FILE);
    await checkView('aggregate', drawer.getByText('Sample: 4 events'));
    await button(page, 'Try with the sample').click();
    await checkDrawer(page, 'tried', 'Outcome of the sample');
    await expect(page.locator('table :is(img, b)')).toHaveCount(0);
    await addFunction(page, 'Window');
    await choose(drawer, 'Type', /^Count with delay/);
    await group(drawer, 'Distinct').getByRole('switch').press('Space');
    await button(drawer, 'Save').click();
    await checkDrawer(page, 'window', 'waits for ever');
    await addFunction(page, 'Script');
    await checkDrawer(page, 'script', 'onTimeout');
    await button(page, 'cost').click();
    await checkDrawer(page, 'map', 'Remove it');
    await chooseFromMenu(rowsOf(page, 'Reference tables'), 'View or replace');
    await checkDrawer(page, 'table', 'storage');

    await openTab(page, 'YAML');
    const saved = await yamlOf(api, 'billing');
    await setYaml(page, saved.replace('period: month', 'period: mnoth'));
    await api.define(saved.replace('7d', '3d'));
    await button(page, 'Save').click();
    await checkView('yaml', page.getByText('saved a change while'));
  });

  test('topologies and KPIs', async ({ page, api, signIn }) => {
    await signIn({ theme: 'light' });
    await page.setViewportSize(NARROW);
    await createFrom(page, 'Network KPIs');
    await upload(page);
    await button(page, 'Done').click();
    await group(page, 'health').scrollIntoViewIfNeeded();
    await checkView('topologies', rowsOf(page, 'KPIs of health'));
    await button(group(page, 'health'), 'Settings').click();
    await checkDrawer(page, 'topology', 'From the leaves');
    await chooseFromMenu(rowsOf(page, 'KPIs of health').last(), 'Edit');
    await checkDrawer(page, 'kpi', 'Ignore values');
    await api.send('network', 'endpoints', [
      { endpoint: 'x', site: 'x', region: 'W'.repeat(2000), latencyMs: 1.1 },
      { endpoint: 'y', site: 'x', region: '<b>a/b</b>', latencyMs: 2 },
    ]);
    await page.getByRole('link', { name: 'View KPIs' }).click();
    await checkView('kpis', rowsOf(page, 'Below network'));
  });
});

test('a solution can be built, fed and read by keyboard alone', { tag: '@compatibility' }, async ({ page, api }) => {
  const drawer = drawerOf(page);
  const pick = async (label: string, text: string) => {
    await reach(drawer.getByRole('combobox', { name: label, exact: true }).last());
    await page.keyboard.type(text);
    await page.keyboard.press('Enter');
  };
  await page.goto(`${APP}/new`);
  await press(button(page, 'Create'));

  await press(button(page, 'Add stream'));
  await press(button(drawer, 'Paste a sample'));
  await page.keyboard.insertText('at,user,n\n2024-01-01T10:00:00Z,a,1\n2024-01-01T10:30:00Z,a,2\n');
  await press(button(drawer, 'Use this sample'));
  await expect(drawer).toContainText('2 events of pasted text');
  await pick('Time field', 'at');
  await press(button(drawer, 'Save'));
  await expect(button(page, 'Add stream')).toBeFocused();

  await press(button(page, 'Add function'));
  await press(page.getByRole('menuitem', { name: /^Aggregate/ }), 'Enter', 'ArrowDown');
  await pick('Group by', 'user');
  await press(button(drawer, 'Add value'));
  await pick('Field', 'n');
  await reach(textbox(drawer, 'Name').first(), 'Shift+Tab');
  await page.keyboard.press('Escape');
  await press(button(drawer, 'Keep editing'));
  await press(button(drawer, 'Save'));
  await expect(step(page, 'aggregate')).toContainText('By user, each hour: count, sum_n');

  await press(button(page, 'Upload a file'));
  await press(button(drawer, 'Upload'));
  await press(button(drawer, 'Done'));
  await expect(countsOf(page, 'aggregate')).toContainText(['2 in', '2 released']);
  expect(await api.get('/v1/solutions/my-solution/streams/events/results')).toMatchObject({
    items: [{ user: 'a', sum_n: 3 }],
  });

  await press(page.getByRole('tab', { name: 'YAML' }), 'Enter', 'Shift+Tab');
  await reach(editorOf(page));
  await page.keyboard.type('# mine\n');
  await press(button(page, 'Save'), 'Enter', 'Shift+Tab');
  await expect.poll(() => yamlOf(api, 'my-solution')).toMatch(/^# mine\nname: my-solution/);
});
