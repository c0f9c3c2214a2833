import type { Locator, Page } from '@playwright/test';

import type { NewToken } from '../../engine/model/api/access';
import type { EngineStatus } from '../../engine/model/api/status';

import { type Api, APP, APP_SETTINGS, expect, test } from './fixtures';
import { held, LOST, lost, meddle, passed, timedOut } from './testing/answers';
import { button, chooseFromMenu, rowsOf } from './testing/controls';
import { checkView, NARROW } from './testing/looks';

const SHOP = `
name: shop
streams:
  - name: orders
    functions:
      - name: basket
        aggregate: { groupBy: customer, close: { idle: 1h } }
      - name: large
        filter: count > 1
`;
const PAGE = `${APP}/solutions/shop`;
const UNKNOWN = 'It is not known whether this was done';

const dialogOf = (page: Page) => page.getByRole('dialog');
const listed = async (api: Api, path: string) => (await api.get<{ items: Array<Record<string, unknown>> }>(path)).items;
const sessionsOf = (api: Api) => listed(api, '/v1/solutions/shop/streams/orders/functions/basket/sessions');

async function openShop(api: Api) {
  await api.define(SHOP);
  await api.send('shop', 'orders', [{ customer: 'a' }, { customer: 'b' }]);
}

/** A person's double click: the page has changed before the second one, which lands on whatever is there by then. */
async function clickTwice(target: Locator, changed: Locator) {
  const { mouse } = target.page();
  await expect(target).toBeEnabled();
  await target.hover();
  await mouse.down();
  await mouse.up();
  await expect(changed).toBeVisible();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test('a slow deletion cannot seem cancelled, and Undo outlasts a double click and lost answers', async ({
  page,
  api,
  faults,
}) => {
  faults.allow(LOST);
  await openShop(api);
  await page.goto(PAGE);
  const dialog = dialogOf(page);
  const askToDelete = async () => {
    await chooseFromMenu(rowsOf(page, 'Aggregators'), 'Delete all sessions');
    await expect(dialog).toContainText('2 sessions will be deleted');
  };
  const undo = async () => {
    await clickTwice(button(page, 'Undo'), page.getByText('Restored 2 sessions').last());
    await expect(button(page, 'Undo')).toBeHidden();
    expect(await sessionsOf(api)).toHaveLength(2);
  };
  const [slow, repeat] = [held(), held()];
  const keys = await meddle(page, /sessions\/delete/, slow.fate, timedOut, repeat.fate);

  await askToDelete();
  await clickTwice(button(dialog, 'Delete'), dialog.getByText('Under way'));
  await expect(button(dialog, 'Cancel')).toBeDisabled();
  await page.keyboard.press('Escape');
  await button(dialog, 'Close').click();
  await page.mouse.click(5, 400);
  await checkView('under-way', dialog.getByText('Under way'));
  slow.release();
  await undo();
  expect(keys).toHaveLength(1);

  await meddle(page, /sessions\/undo/, lost);
  await askToDelete();
  await button(dialog, 'Delete').click();
  await checkView('unknown', dialog.getByText(UNKNOWN));
  await expect(page.getByText('Could not delete')).toBeHidden();
  repeat.release();
  await expect(page.getByText('You deleted 2 sessions')).toBeVisible();
  await undo();
  expect(keys.slice(1)).toEqual([keys[1], keys[1]]);
  expect(keys[1]).not.toBe(keys[0]);
});

test(
  'a token is made once and shown, after a double click and after a lost answer',
  { tag: '@compatibility' },
  async ({ page, api, faults }) => {
    faults.allow(LOST);
    await page.goto(APP_SETTINGS);
    const token = page.getByRole('textbox', { name: 'Token' });

    await clickTwice(button(page, 'New token'), dialogOf(page));
    await dialogOf(page).getByLabel('Name').fill('clicked');
    await clickTwice(button(page, 'Create'), token);
    await expect(token).toHaveValue(/^weir_/);
    await button(page, 'Done').click();

    await meddle(page, /v1\/tokens/, lost, timedOut);
    await button(page, 'New token').click();
    await dialogOf(page).getByLabel('Name').fill('lost');
    await page.keyboard.press('Enter');
    await expect(token).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(token).toHaveValue(/^weir_/);
    await button(page, 'Done').click();
    expect((await listed(api, '/v1/tokens')).map(({ name }) => name)).toEqual(['clicked', 'lost']);
  }
);

test.describe('light and narrow', () => {
  test.use({ user: { theme: 'light' }, viewport: NARROW });

  test('an upload, a save and a deletion whose answers are lost are reported as done', async ({
    page,
    api,
    faults,
  }) => {
    faults.allow(LOST);
    await api.define(SHOP);
    await page.goto(`${PAGE}/streams`);
    const dialog = dialogOf(page);

    const slow = held();
    await meddle(page, /\/events\?/, lost, slow.fate);
    await button(page, 'Upload a file').click();
    const buffer = Buffer.from('customer\na\nb\nb\n');
    await dialog.locator('input[type=file]').setInputFiles({ name: 'orders.csv', mimeType: 'text/csv', buffer });
    await clickTwice(button(dialog, 'Upload'), button(dialog, 'Stop'));
    await checkView('upload', dialog.getByText(UNKNOWN));
    slow.release();
    await expect(dialog.getByText(/accepted/)).toHaveText('3 events accepted, 0 rejected.');
    await button(dialog, 'Done').click();

    await meddle(page, /solutions\/shop(\/source)?(\?|$)/, lost, timedOut, passed, lost);
    await button(page, 'More for large').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    await button(dialog, 'Remove').click();
    await expect(page.getByText('Saved shop')).toBeVisible();
    expect(await api.get('/v1/solutions/shop/source')).toMatchObject({ revision: 2 });

    await api.post('/v1/solutions/shop/sessions/delete', { targets: [{ stream: 'orders', function: 'basket' }] });
    await page.goto(`${APP}/solutions`);
    await button(page, 'Delete shop').click();
    await button(dialog, 'Delete').click();
    await expect(page.getByText('Deleted shop')).toBeVisible();
  });

  test(
    'an engine that is down is named once, and an action finds out when it is back',
    { tag: '@preview' },
    async ({ page, api, site, faults }) => {
      faults.allow(LOST);
      await openShop(api);
      await page.goto(PAGE);
      await chooseFromMenu(rowsOf(page, 'Aggregators'), 'Delete all sessions');
      await meddle(page, /sessions\/delete/, async (route) => {
        await route.fetch();
        await site.stopEngine();
        await route.abort();
      });
      await button(dialogOf(page), 'Delete').click();
      await expect(dialogOf(page).getByText(UNKNOWN)).toBeVisible();
      await site.startEngine();
      await expect(page.getByText('You deleted 2 sessions')).toBeVisible();

      await page.goto(APP_SETTINGS);
      await expect(page.getByText('No tokens yet')).toBeVisible();
      await expect(page.getByText('No secrets yet')).toBeVisible();
      await site.stopEngine();
      await button(page, 'Check again').click();
      await expect(page.getByText(/^Could not refresh (tokens|secrets)/)).toHaveCount(2);
      await expect(page.getByRole('alert')).toHaveText([/backend is not running/]);
      await checkView('down', page.getByRole('alert'));
    }
  );
});

test(
  'the settings name a URL with no scheme, a wrong role and a revoked token, once',
  { tag: '@preview' },
  async ({ page, api, faults }) => {
    faults.allow(/^502 /);
    const { url } = await api.get<EngineStatus>('/v1/status');
    const [ingest, viewer, admin] = await Promise.all(
      ['Ingest', 'Viewer', 'Admin'].map((role) => api.post<NewToken>('/v1/tokens', { name: `for ${role}`, role }))
    );
    await page.goto(APP_SETTINGS);
    const alerts = page.getByRole('alert');
    const save = async ({ token }: NewToken) => {
      await page.getByLabel(/^Token \*/).fill(token);
      await button(page, 'Save and test').click();
      await expect(button(page, 'Reset')).toBeVisible();
    };

    await page.getByRole('radio', { name: 'External' }).check();
    await page.getByRole('textbox', { name: 'URL' }).fill('localhost:7464');
    await page.getByLabel(/^Token \*/).fill(admin.token);
    await expect(alerts).toHaveText(['Begin the URL with http:// or https://.']);
    await expect(button(page, 'Save and test')).toBeDisabled();

    await page.getByRole('textbox', { name: 'URL' }).fill(url);
    await save(ingest);
    await expect(alerts).toHaveText([/has the role Ingest, which only sends events/]);
    await button(page, 'Reset').click();
    await save(viewer);
    await expect(alerts).toHaveText([/The saved token has the role Viewer/]);
    await button(page, 'Reset').click();
    await save(admin);

    await button(page, 'Revoke for Admin').click();
    await checkView('revoke', dialogOf(page).getByText('These pages use it'));
    await button(dialogOf(page), 'Revoke').click();
    await expect(dialogOf(page)).toBeHidden();
    await expect(alerts).toHaveText([/refused the token in the settings/]);
    await expect(button(page, 'Revoke for Admin')).toBeHidden();
    await checkView('revoked', alerts);
  }
);
