import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import type { Page } from '@playwright/test';

import type { Page as List } from '../../engine/model/api/common';
import type { SessionPage } from '../../engine/model/api/sessions';

import { type Api, APP, expect, test } from './fixtures';
import {
  choose,
  chooseFile,
  drawerOf,
  group,
  openTab,
  saveDrawer,
  setYaml,
  step,
  textbox,
  yamlOf,
} from './testing/builder';
import { button, confirm, rowsOf } from './testing/controls';
import { checkView } from './testing/looks';

const SHOP = `name: shop
streams:
  - name: sales
    functions:
      - name: total
        aggregate:
          period: year
          values:
            cost: { op: sum, field: price }
  - name: books
    from: sales
    functions:
      - name: all
        aggregate:
          values:
            takings: { op: sum, field: cost }
`;
const API = '/v1/solutions/shop';
const PAGE = `${APP}/solutions/shop`;

const sell = (api: Api, price: number, stream = 'sales') => api.send('shop', stream, [{ price }]);
const flush = (api: Api, stream = 'sales') =>
  api.post(`${API}/sessions/flush`, { targets: [{ stream, function: 'total' }] });
const resultsOf = async (api: Api, stream: string) =>
  (await api.get<List<Record<string, number>>>(`${API}/streams/${stream}/results`)).items;
const openValues = async (api: Api, stream: string, name: string) =>
  (await api.get<SessionPage>(`${API}/streams/${stream}/functions/${name}/sessions`)).items.map(({ values }) => values);
const listed = (page: Page, name: string) => page.getByRole('list', { name, exact: true }).getByRole('listitem');

test.beforeEach(async ({ api }) => {
  await api.define(SHOP);
  await sell(api, 1000);
});

test("an Editor's renames keep a sum, its branch and a webhook's hidden URL", async ({ page, api, signIn }) => {
  const receiver = createServer((_, response) => response.end()).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/private-key`;
  await api.define(`${SHOP}    outputs: [{ name: hook, webhook: { url: '${url}' } }]\n`);
  await flush(api);
  await sell(api, 1000);
  await signIn({ role: 'Editor' });
  await page.goto(`${PAGE}/streams`);
  await button(page, 'total').click();
  await textbox(group(page, 'value 1'), 'Name').fill('amount');
  await button(page, 'Save').click();
  await expect(listed(page, 'Renamed')).toHaveText(['The value "cost" of sales/total to "amount"']);
  await saveDrawer(page, 'Rename and save');

  await button(group(page, 'sales'), 'Settings').click();
  await textbox(page, 'Name').fill('orders');
  await textbox(page, 'Description').fill('Changed in the same save');
  await button(page, 'Save').click();
  await saveDrawer(page, 'Rename and save');

  await sell(api, 1, 'orders');
  await flush(api, 'orders');
  await page.getByRole('link', { name: '2 results' }).click();
  await page.getByRole('radio', { name: 'All revisions' }).check();
  await expect(rowsOf(page, 'Results')).toContainText(['2001', '1000']);
  expect(await openValues(api, 'books', 'all')).toEqual([{ takings: 2001 }]);

  await openTab(page, 'YAML');
  await expect(page.getByText('is a placeholder')).toBeVisible();
  expect(await yamlOf(api, 'shop')).toContain(url);
  receiver.close();
});

test('a period is changed by "Flush and save" while events keep coming', async ({ page, api }) => {
  let [sold, isSelling] = [0, true];
  await page.goto(`${PAGE}/streams`);
  await button(page, 'total').click();
  await choose(drawerOf(page), 'Period', 'quarter');
  const selling = (async () => {
    for (; isSelling; sold++) {
      await sell(api, 1);
    }
  })();
  try {
    await button(page, 'Save').click();
    await expect(listed(page, 'Flushed first')).toHaveText([/sales\/total has 1 open session/]);
    await saveDrawer(page, 'Flush and save');
  } finally {
    isSelling = false;
    await selling;
  }

  await expect(step(page, 'total')).toContainText('Each quarter');
  await flush(api);
  expect((await resultsOf(api, 'sales')).reduce((sum, { cost }) => sum + cost, 0)).toBe(1000 + sold);
});

test.describe(() => {
  test.use({ user: { theme: 'light', role: 'Editor' } });

  test(
    'a loss is shown, cancelled and then allowed, and a rollback brings back no data',
    { tag: '@compatibility' },
    async ({ page, api }) => {
      const counting = SHOP.replace(
        'cost: { op: sum, field: price }',
        'cost: { op: sum, field: price }\n            n: { op: count }'
      );
      await api.define(counting);
      await flush(api);
      await sell(api, 5);
      await page.goto(`${PAGE}/yaml`);
      await setYaml(page, SHOP);
      await button(page, 'Save').click();
      await expect(listed(page, 'Deleted for good')).toHaveText([/1 value in an open session of sales\/total\/n/]);
      await checkView('plan', group(page, 'Plan'));
      await button(page, 'Keep editing').click();
      expect(await openValues(api, 'sales', 'total')).toEqual([{ cost: 5, n: 1 }]);

      await button(page, 'Save').click();
      await button(page, 'Delete data and save').click();
      await expect(page.getByText('Revision 3')).toBeVisible();

      await button(page, 'History').click();
      await checkView('history', rowsOf(page, 'Definitions'));
      await button(page, 'Compare revision 2').click();
      await expect(group(page, 'Difference')).toContainText(/\+ +n: \{ op: count \}/);
      await checkView('revision', page.getByText('No sessions, results or other data are lost'));
      await confirm(page, 'Revision 2', 'Roll back');
      expect(await yamlOf(api, 'shop')).toBe(counting);
      await sell(api, 1);
      expect(await openValues(api, 'sales', 'total')).toEqual([{ cost: 6, n: null }]);

      await openTab(page, 'Activity');
      await expect(rowsOf(page, 'Activity')).toContainText(['back to revision 2', 'This deleted 1 value']);
    }
  );
});

test('a stream is paused while its absent table is uploaded', async ({ page, api }) => {
  const lookup = '      - { name: fee, lookup: { table: fees, by: price, fields: fee } }\n';
  await api.define(SHOP.replace('      - name: total', `${lookup}$&`));
  await page.goto(`${PAGE}/streams`);
  await button(page, 'Pause').click();
  await confirm(page, 'It takes no events', 'Pause');
  await checkView('paused', page.getByText('Paused: it takes no events'));
  await expect(sell(api, 1)).rejects.toThrow('503');

  await button(step(page, 'fee'), 'Upload table').click();
  await chooseFile(button(page, 'Choose a file'), { name: 'any.csv', buffer: Buffer.from('price,fee\n1,2\n') });
  await saveDrawer(page);
  await expect(button(page, 'Upload table')).toBeHidden();
  await button(page, 'Resume').click();
  await expect(button(page, 'Pause')).toBeVisible();
  await sell(api, 1);
  expect(await openValues(api, 'sales', 'total')).toEqual([{ cost: 1001 }]);
});
