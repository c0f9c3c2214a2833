import type { Locator, Page } from '@playwright/test';
import { parse } from 'yaml';

import { APP, APP_SETTINGS, expect, expectAccessible, test } from './fixtures';
import { choose, combobox, group, openTab, saveDrawer, textbox, yamlOf } from './testing/builder';
import { button, chooseFromMenu, rowsOf } from './testing/controls';

const METERS = `
name: meters
streams:
  - name: readings
    keepEvents: 30d
    time: { field: at }
    functions:
      - name: usage
        aggregate:
          groupBy: [meter]
          period: month
          values:
            used: { op: increase, field: total }
`;
const STREAMS = `${APP}/solutions/meters/streams`;

const editDrawer = (page: Page) => page.getByRole('dialog', { name: /Edit / });
const question = (page: Page) => page.getByRole('dialog', { name: 'Discard your changes?' });
const flip = (scope: Locator, name: string) => scope.getByRole('switch', { name }).press('Space');

async function type(box: Locator, text: string, lastKey?: string) {
  await box.click();
  await box.page().keyboard.type(text);
  if (lastKey) {
    await box.page().keyboard.press(lastKey);
  }
}

async function answer(page: Page, choice: 'Keep editing' | 'Discard them') {
  await button(question(page), choice).click();
  await expect(question(page)).toBeHidden();
}

/** Not `goBack`, which would wait for a navigation that is held back. */
const back = (page: Page) => page.evaluate(() => history.back());

test.beforeEach(({ api }) => api.define(METERS));

test('what is typed is saved, and what cannot be is shown', { tag: '@compatibility' }, async ({ page, api }) => {
  const drawer = editDrawer(page);
  const stream = async () => parse(await yamlOf(api, 'meters')).streams[0];
  await page.goto(STREAMS);

  await test.step('Tab, Enter and a click elsewhere take the text, and every choice is in view', async () => {
    await button(page, 'usage').click();
    await type(combobox(drawer, 'Group by'), 'site\nregion of the grid\ntariff', 'Tab');
    await type(combobox(drawer, 'Period'), '15 minits');
    await textbox(drawer, 'Name').first().click();
    for (const field of ['meter', 'site', 'region of the grid', 'tariff']) {
      await expect(drawer.getByText(field, { exact: true })).toBeInViewport({ ratio: 1 });
    }
    await combobox(drawer, 'Group by').click();
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  });

  await test.step('a refusal leads to its field, which nothing covers, and is said once', async () => {
    await button(drawer, 'Advanced').click();
    await flip(drawer, 'Expose to Prometheus');
    await expect(combobox(drawer, 'Period')).not.toBeInViewport();
    await button(drawer, 'Save').click();
    await expect(drawer.getByText('Not saved. Correct what is marked: Period.')).toBeVisible();
    await expect(drawer.getByText('or a duration such as 15m')).toBeInViewport({ ratio: 1 });
    await expect(combobox(drawer, 'Period')).toBeFocused();
    await type(combobox(drawer, 'Period'), '15m', 'Tab');
  });

  await test.step('text that is none of the choices stays, and holds the save back', async () => {
    await flip(drawer, 'From zero');
    await button(drawer, 'Sliding, filled and shifted periods').click();
    await type(combobox(drawer, 'Align to'), 'local');
    await button(drawer, 'Save').click();
    await expect(drawer.getByText('"local" is not one of its choices')).toBeInViewport({ ratio: 1 });
    await expect(combobox(drawer, 'Align to')).toHaveValue('local');
    await type(combobox(drawer, 'Align to'), 'utc');
  });

  await test.step('Save takes the text of the box that has the focus', async () => {
    await type(combobox(drawer, 'Anchor'), 'since');
    await saveDrawer(page);
    expect((await stream()).functions[0].aggregate).toEqual({
      groupBy: ['meter', 'site', 'region of the grid', 'tariff'],
      period: '15m',
      align: 'utc',
      anchor: 'since',
      expose: true,
      values: { used: { op: 'increase', field: 'total', fromZero: true } },
    });

    await button(group(page, 'readings'), 'Settings').click();
    await choose(drawer, 'A time that occurs twice is', /^The later one/);
    await type(combobox(drawer, 'Time zone'), 'Asia/Kolkata');
    await saveDrawer(page);
    expect((await stream()).time).toEqual({ field: 'at', zone: 'Asia/Kolkata', repeatedHour: 'later' });
  });
});

test('a drawer asks before its draft is dropped', { tag: '@compatibility' }, async ({ page, api }) => {
  const drawer = editDrawer(page);
  const period = combobox(drawer, 'Period');
  await page.goto(`${APP}/solutions/meters/activity`);
  await openTab(page, 'Streams');

  await test.step('not if a change was taken back', async () => {
    await button(page, 'usage').click();
    await button(drawer, 'Clear value').first().click();
    await type(period, 'month', 'Tab');
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  });

  await test.step('on Back while the text is still being typed, on Escape, the mask, the cross and a reload', async () => {
    await button(page, 'usage').click();
    await type(period, '15m');
    await back(page);
    await answer(page, 'Keep editing');
    await expect(page).toHaveURL(/streams$/);
    await expect(period).toBeFocused();

    await page.keyboard.press('Escape');
    await expect(question(page)).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(question(page)).toBeHidden();
    await page.mouse.click(100, 400);
    await answer(page, 'Keep editing');
    await button(drawer, 'Close').first().click();
    await answer(page, 'Keep editing');

    const warning = page.waitForEvent('dialog');
    await page.evaluate(() => void setTimeout(() => location.reload()));
    expect((await warning).type()).toBe('beforeunload');
    await (await warning).dismiss();
    await expect(period).toHaveValue('15m');
  });

  await test.step('a slow save cannot seem cancelled, and nothing is asked after it', async () => {
    let letGo = () => {};
    const held = new Promise<void>((resolve) => (letGo = resolve));
    await page.route(/solutions\/meters$/, async (route) => {
      await (route.request().method() === 'PUT' && held);
      await route.continue();
    });
    await button(drawer, 'Save').dblclick();
    await expect(drawer.getByText('Under way. It cannot be cancelled.')).toBeVisible();
    await expect(button(drawer, 'Cancel')).toBeDisabled();
    await expect(period).toBeDisabled();
    await page.mouse.click(100, 400);
    await back(page);
    await button(page.getByRole('dialog', { name: 'Leave before the answer?' }), 'Wait').click();
    letGo();
    await expect(page.getByRole('dialog')).toBeHidden();
    expect(await yamlOf(api, 'meters')).toContain('period: 15m');
    await back(page);
    await expect(page).toHaveURL(/activity$/);
  });

  await test.step('on Back to a page from before a reload', async () => {
    await openTab(page, 'Streams');
    await page.reload();
    await button(page, 'usage').click();
    await type(period, 'day', 'Tab');
    await back(page);
    await answer(page, 'Keep editing');
    await expect(page).toHaveURL(/streams$/);
    await back(page);
    await answer(page, 'Discard them');
    await expect(page).toHaveURL(/activity$/);
    await expect(drawer).toBeHidden();
  });
});

test('a mended event, a dialog and the connection form ask too', async ({ page, api }) => {
  await api.send('meters', 'readings', [
    { at: 'yesterday', meter: 'a', total: 1 },
    { at: '2024-01-05T09:00:00Z', meter: 'a', total: 2 },
  ]);
  await page.goto(`${APP}/solutions/meters/rejected`);
  await chooseFromMenu(rowsOf(page, 'Rejected events'), 'View and mend');
  await page.getByRole('textbox', { name: /^Event/ }).fill('{"at": "2024');
  await page.keyboard.press('Escape');
  await answer(page, 'Discard them');
  await expect(page.getByRole('dialog')).toBeHidden();

  await test.step('a date that is half typed is not taken for none', async () => {
    await openTab(page, 'Streams');
    await button(page, 'More for stream readings').click();
    await page.getByRole('menuitem', { name: 'Recompute' }).click();
    const from = page.getByLabel('From (UTC)');
    await from.pressSequentially('0105');
    await button(page, 'Show what would change').click();
    await expect(from).toBeFocused();
    await expect(button(page, 'Show what would change')).toBeEnabled();
    await button(page, 'Cancel').click();
  });

  await page.goto(APP_SETTINGS);
  const secret = page.getByRole('dialog', { name: 'New secret' });
  await button(page, 'New secret').click();
  await textbox(secret, 'Name').fill('broker');
  await page.keyboard.press('Escape');
  await answer(page, 'Keep editing');
  await expect(textbox(secret, 'Name')).toHaveValue('broker');
  await textbox(secret, 'Name').clear();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.getByRole('radio', { name: 'External' }).check();
  await page.getByRole('textbox', { name: /^URL/ }).fill('https://weir.example.com');
  const link = page.locator('a[href*="/a/weir-aggregation-app"]').first();
  await link.click();
  await answer(page, 'Keep editing');
  await page.getByRole('radio', { name: 'Bundled' }).check();
  await link.click();
  await expect(page).toHaveURL(/\/a\/weir-aggregation-app/);
});
