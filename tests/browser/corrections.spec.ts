import { readFile } from 'node:fs/promises';

import type { Page } from '@playwright/test';

import { type Api, APP, expect, test } from './fixtures';
import { chooseFile, openTab, saveDrawer, textbox, upload } from './testing/builder';
import { button, chooseFromMenu, rowsOf, select } from './testing/controls';
import { reach } from './testing/keyboard';
import { checkView, NARROW } from './testing/looks';

const SHOP = `name: shop
streams:
  - name: usage
    time: { field: ts, zone: America/New_York }
    keepEvents: 400d
    functions:
      - { name: price, lookup: { table: prices, by: product, fields: [price] } }
      - { name: priced, map: { cost: units * price } }
      - name: monthly
        aggregate:
          groupBy: [customer]
          period: month
          values:
            units: { op: sum, field: units }
            cost: { op: sum, field: cost }
`;
const API = '/v1/solutions/shop';
const PAGE = `${APP}/solutions/shop`;

const use = (api: Api, customer: string, ...amounts: number[]) =>
  api.send(
    'shop',
    'usage',
    amounts.map((units) => ({ ts: '2024-06-30T23:00:00-04:00', customer, product: 'api', units }))
  );
const flush = (api: Api) => api.post(`${API}/sessions/flush`, { targets: [{ stream: 'usage', function: 'monthly' }] });
const linesOf = async (api: Api) =>
  (await api.get<{ items: Array<Record<string, unknown>> }>(`${API}/streams/usage/results`)).items
    .map(({ customer, cost }) => `${customer} ${cost}`)
    .sort();
const dialogOf = (page: Page, title: string) => page.getByRole('dialog', { name: title });

async function applyWithDoubleClick(page: Page, title: string, verb: string, outcome: string) {
  await button(dialogOf(page, title), verb).dblclick();
  await expect(dialogOf(page, title)).toContainText(outcome);
  await button(dialogOf(page, title), 'Done').click();
}

test.beforeEach(async ({ api }) => {
  await api.define(SHOP);
  await api.put(`${API}/tables/prices`, 'product,price\napi,2\n', 'text/csv');
});

test(
  'a late event revises a result, and is retracted and restored',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await use(api, 'A&B', 10);
    await flush(api);
    await use(api, 'A&B', 9999);
    await page.goto(`${PAGE}/results`);
    await expect(rowsOf(page, 'Results')).toHaveText([/2024-06-01 00:00:00A&B1020/]);
    await checkView('still-open', page.getByText('Without 1 open session'));

    await page.getByRole('link', { name: 'View 1 open session' }).click();
    await chooseFromMenu(rowsOf(page, 'Sessions'), 'View data');
    await expect(rowsOf(page, 'Counted events')).toContainText(['9999']);
    await flush(api);
    await page.goto(`${PAGE}/results`);
    await expect(rowsOf(page, 'Results')).toHaveText([/A&B1000920018.*Revision 2/]);
    await button(page, 'Open').click();
    await expect(rowsOf(page, 'Revisions')).toHaveText([/Late events.*units 10 → 10009/, /First release/]);

    await select(page, 'event 2');
    await button(page, 'Retract selected').click();
    await expect(dialogOf(page, 'Retract events')).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(button(page, 'Retract selected')).toBeFocused();
    await page.keyboard.press('Enter');
    await reach(page.getByLabel('Reason'));
    await page.keyboard.type('A load test');
    await button(page, 'Show what would change').dblclick();
    await expect(rowsOf(page, 'Changes')).toHaveText([/A&B.*units 10009 → 10cost 20018 → 20/]);
    await checkView('retraction', rowsOf(page, 'Changes'));
    expect(await linesOf(api)).toEqual(['A&B 20018']);
    await applyWithDoubleClick(page, 'Retract events', 'Retract', 'Retracted 1 event of usage: 1 result changed');
    await expect(rowsOf(page, 'Counted events')).toHaveCount(1);
    await expect(rowsOf(page, 'Retracted events')).toHaveText([/A load test.*9999/]);
    await checkView('result', rowsOf(page, 'Revisions').filter({ hasText: 'retracted' }));
    expect(await linesOf(api)).toEqual(['A&B 20']);

    await button(page, 'Restore by expression').click();
    await button(page, 'Show what would change').click();
    await applyWithDoubleClick(page, 'Restore events', 'Restore', 'Restored 1 event');
    await expect(rowsOf(page, 'Revisions')).toHaveCount(4);
    expect(await linesOf(api)).toEqual(['A&B 20018']);
    expect(await api.get(`${API}/jobs`)).toMatchObject({ items: [{ kind: 'restore' }, { kind: 'retract' }] });
  }
);

test('an upload that was set up wrongly, and then a wrong price, are recomputed', async ({ page, api, signIn }) => {
  await api.define(SHOP.replace('units * price', 'units + price'));
  await signIn({ role: 'Editor', theme: 'light' });
  await page.setViewportSize(NARROW);
  await page.goto(`${PAGE}/streams`);
  const rows = 'ts,customer,product,units\n2024-05-31 23:00,a,api,10\n2024-06-01 00:00,b,api,100\n';
  const file = { name: 'usage.csv', buffer: Buffer.from(rows) };
  await upload(page, file);
  await button(page, 'Done').click();
  expect(await linesOf(api)).toEqual(['a 12', 'b 102']);

  await button(page, 'priced').click();
  await page.getByRole('dialog').locator('input[value="units + price"]').fill('units * price');
  await saveDrawer(page);
  await checkView('offer', page.getByText('The change applies to usage from now on'));
  await button(page, 'Recompute').click();
  await button(page, 'Show what would change').click();
  await expect(rowsOf(page, 'Changes')).toHaveCount(2);
  await checkView('recomputation', rowsOf(page, 'Changes'));
  await applyWithDoubleClick(page, 'Recompute usage', 'Recompute', '2 results changed');
  expect(await linesOf(api)).toEqual(['a 20', 'b 200']);
  await expect(button(page, 'Recompute')).toBeHidden();

  await chooseFromMenu(rowsOf(page, 'Reference tables'), 'View or replace');
  await chooseFile(button(page, 'Choose a file'), {
    name: 'prices.csv',
    buffer: Buffer.from('product,price\napi,3\n'),
  });
  await button(page, 'Save').click();
  await saveDrawer(page, 'Replace the table and save');
  await button(page, 'Recompute').click();
  await page.getByLabel('From (America/New_York)').fill('2024-06-15');
  await button(page, 'Show what would change').click();
  await expect(page.getByText(/from 2024-06-01 00:00:00.*widened/)).toBeVisible();
  await button(dialogOf(page, 'Recompute usage'), 'Recompute').click();
  await expect(dialogOf(page, 'Recompute usage')).toContainText('Started by');
  await page.reload();
  await expect(page.getByText('Recomputed 1 event of usage: 1 result changed')).toBeVisible();
  expect(await linesOf(api)).toEqual(['a 20', 'b 300']);

  await upload(page, file);
  await expect(page.getByText('Skipped 2 events')).toBeVisible();
  await button(page.getByRole('dialog'), 'Recompute').click();
  await page.getByLabel('From (America/New_York)').fill('2024-06-01');
  await button(page, 'Show what would change').click();
  await expect(page.getByText('no result would change')).toBeVisible();
  await applyWithDoubleClick(page, 'Recompute usage', 'Recompute', 'no result changed');
  expect(await linesOf(api)).toEqual(['a 20', 'b 300']);
});

test('events are kept once that is turned on, and a Viewer searches and exports them', async ({
  page,
  api,
  signIn,
}) => {
  await api.define(SHOP.replace('    keepEvents: 400d\n', ''));
  await page.goto(`${PAGE}/events`);
  await page.getByRole('link', { name: 'Keep events' }).click();
  await saveDrawer(page);
  await use(api, 'a', 1, 2, 3);
  await flush(api);

  await api.define(`${SHOP}topologies:
  - { name: sales, stream: usage, levels: [{ name: customer, key: customer }], kpis: [{ name: due, op: sum, field: cost }] }
`);
  await openTab(page, 'KPIs');
  await button(page, 'Fill from what is kept').click();
  await expect(page.getByText('Filled: it took 1 of 1 result')).toBeVisible();
  await expect(page.getByRole('main')).toContainText(/due.*12/);

  await signIn({ role: 'Viewer' });
  await page.goto(`${PAGE}/events`);
  await textbox(page, 'Events where').fill('units > 1 && units + 1 < 4');
  await button(page, 'Search').click();
  await expect(rowsOf(page, 'Kept events')).toHaveText([/2024-06-30 23:00:00Counted/]);
  await checkView('events', rowsOf(page, 'Kept events'));
  await expect(page.getByRole('button', { name: /Retract/ })).toHaveCount(0);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export NDJSON' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toMatch(/^[^\n]*"units":2[^\n]*\n$/);
});
