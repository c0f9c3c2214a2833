import { readFile } from 'node:fs/promises';

import { zipOf } from '../../engine/formats/testing/zips';

import { type Api, APP, expect, test } from './fixtures';
import {
  choose,
  chooseFile,
  drawerOf,
  editorOf,
  group,
  openTab,
  saveDrawer,
  setYaml,
  textbox,
  yamlOf,
} from './testing/builder';
import { button, chooseFromMenu, rowsOf } from './testing/controls';
import { checkView } from './testing/looks';

const SHOP = `name: shop
tables:
  - { name: prices, file: { decimal: "," } }
streams:
  - name: sales
    keepEvents: 1d
    retention: 1d
    functions:
      - { name: price, lookup: { table: prices, by: code, fields: [price, note] } }
topologies:
  - name: chain
    stream: sales
    levels: [{ name: code, key: code }, { name: all }]
    kpis: [{ name: takings, op: sum, field: price }]
`;
const PRICES = 'code;price;note\n007;12345678901234567890,25;=1+1\n7;0,10;@x\n';
const API = '/v1/solutions/shop';
const PAGE = `${APP}/solutions/shop`;

const file = (name: string, content: string | Buffer) => ({ name, buffer: Buffer.from(content) });
const pricesOf = async (api: Api) => (await api.fetch('GET', `${API}/tables/prices`)).text();

async function openShop(api: Api) {
  await api.define(SHOP);
  await api.put(`${API}/tables/prices`, PRICES, 'text/csv');
}

test('an export makes the same solution again, though the answer is lost', async ({ page, api, faults }) => {
  await openShop(api);
  const prices = await pricesOf(api);
  await page.goto(`${PAGE}/yaml`);
  const download = page.waitForEvent('download');
  await button(page, 'Export').click();
  await page.getByRole('menuitem', { name: /^With its tables/ }).click();
  const zip = file((await download).suggestedFilename(), await readFile(await (await download).path()));

  await page.goto(`${APP}/new`);
  await api.delete(API);
  await page.getByRole('radio', { name: /^YAML/ }).check();
  await chooseFile(button(page, 'Import'), file('shop.yaml', SHOP));
  await checkView('import-lacking', page.getByText('It lacks the table prices'));
  await chooseFile(button(page, 'Import'), zip);
  await expect(page.getByText('It brings the table prices')).toBeVisible();

  faults.allow(/ERR_FAILED/);
  await page.route(/shop\/source$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Create').dblclick();
  await expect(rowsOf(page, 'Reference tables')).toHaveCount(1);
  expect([await yamlOf(api, 'shop'), await pricesOf(api)]).toEqual([SHOP, prices]);
  expect(prices).toContain('{"code":"007","price":12345678901234567890.25,"note":"=1+1"}');
});

test('a zip made by hand is tried, planned and saved in one step', async ({ page, api }) => {
  await openShop(api);
  const zip = await zipOf({
    'work/store.yaml': SHOP.replace('name: shop', 'name: store').replace('keepEvents: 1d', 'keepEvents: 2d'),
    'work/store/prices.csv': 'code;price;note\n7;2,5;new\n',
    'work/fees.csv': 'a\n1\n',
    '__MACOSX/work/._store.yaml': '\0',
  });
  await page.goto(`${PAGE}/yaml`);
  await setYaml(page, `${SHOP}# mine\n`);
  await chooseFile(button(page, 'Import'), file('cut.zip', zip.subarray(0, 200)));
  await expect(page.getByText('The zip is damaged or cut short')).toBeVisible();
  await chooseFile(button(page, 'Import'), file('work.zip', zip));
  await button(page, 'Discard them').click();
  await expect(page.getByText('Left out: work/fees.csv')).toBeVisible();

  let trials = 0;
  page.on('request', (request) => (trials += Number(request.url().endsWith('/v1/try'))));
  await button(page, 'Try a sample').click();
  await chooseFile(button(page, 'Choose a sample file'), file('sales.csv', 'code\n7\n'));
  await expect(rowsOf(page, 'KPIs of chain')).toHaveText([/all.*2\.5/, /code.*7.*2\.5/]);
  await checkView('trial-kpis', rowsOf(page, 'KPIs of chain'));
  expect(trials).toBe(1);
  await page.keyboard.press('Escape');

  await button(page, 'Save').dblclick();
  await checkView('import-plan', page.getByText('prices gets 1 row in place of its 2'));
  expect(await pricesOf(api)).toContain('007');
  await button(page, 'Replace the table and save').click();
  await expect(page.getByText('Revision 2')).toBeVisible();
  expect(await yamlOf(api, 'shop')).toBe(SHOP.replace('keepEvents: 1d', 'keepEvents: 2d'));
  expect(await pricesOf(api)).toContain('[{"code":7,"price":2.5,"note":"new"}]');
});

test("a draft merges with a drawer's save, and a conflict keeps both sides", async ({ page, api }) => {
  await openShop(api);
  await page.goto(`${PAGE}/yaml`);
  await setYaml(page, SHOP.replace('retention: 1d', 'retention: 2d'));
  await openTab(page, 'Streams');
  await button(page, 'Settings').first().click();
  await textbox(page, 'Keep events for').fill('3d');
  await saveDrawer(page);
  await openTab(page, 'YAML');
  await checkView('merge', button(page, 'Merge and save'));
  await button(page, 'Merge and save').dblclick();
  await expect(page.getByText('Revision 3')).toBeVisible();
  const both = SHOP.replace('retention: 1d', 'retention: 2d').replace('keepEvents: 1d', 'keepEvents: 3d');
  expect(await yamlOf(api, 'shop')).toBe(both);

  await expect(editorOf(page)).toBeEditable();
  await setYaml(page, both.replace('2d', '4d'));
  await api.define(`${both.replace('2d', '5d')}# theirs\n`);
  await button(page, 'Save').click();
  await button(page, 'Merge into my draft').dblclick();
  await expect(group(page, 'Yours')).toHaveText('retention: 4d');
  await expect(group(page, 'Theirs')).toHaveText('retention: 5d');
  await checkView('conflict', group(page, 'Theirs'));
  await button(page, 'Keep theirs').click();
  await expect(page.getByText('Revision 4')).toBeVisible();
});

test("a table's warning is mended in its settings, and a stream's rename warns of its URL", async ({ page, api }) => {
  const drawer = drawerOf(page);
  await api.define(SHOP.replace(/tables:\n.*\n/, ''));
  await api.put(`${API}/tables/prices`, 'code,price,note\n7,1,old\n', 'text/csv');
  await page.goto(`${PAGE}/streams`);
  await chooseFromMenu(rowsOf(page, 'Reference tables'), 'View or replace');
  await chooseFile(button(drawer, 'Choose a file'), file('prices.csv', PRICES));
  await button(drawer, 'Save').click();
  await button(drawer, 'Files').click();
  await checkView('table-warning', drawer.getByText(/which is taken as text.*set file.decimal/));

  await choose(drawer, 'Decimal mark', 'Comma');
  await button(drawer, 'Save').click();
  await expect(group(drawer, 'Plan')).toContainText('prices gets 2 rows');
  await expect(group(drawer, 'Plan')).not.toContainText('taken as text');
  await saveDrawer(page, 'Replace the table and save');
  expect(await yamlOf(api, 'shop')).toContain('file: { decimal: "," }');
  expect(await pricesOf(api)).toContain('"price":12345678901234567890.25');

  await button(page, 'Settings').first().click();
  await textbox(drawer, 'Name').fill('orders');
  await button(drawer, 'Save').click();
  await checkView('stream-url', drawer.getByText(`From ${API}/streams/sales/… to ${API}/streams/orders/…`));
});
