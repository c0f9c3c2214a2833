import type { Locator, Page } from '@playwright/test';

import billing from '../../provisioning/dashboards/billing.json';
import network from '../../provisioning/dashboards/network.json';
import overview from '../../provisioning/dashboards/overview.json';

import { expect, expectAccessible, installDemo, test } from './fixtures';
import { clickOption } from './testing/controls';

const panel = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });

test.describe('the shipped dashboards, on the demo', { tag: '@preview' }, () => {
  test.use({ pluginEnv: { GF_PLUGIN_HISTORY_INTERVAL: '1s' } });
  test.beforeEach(({ api }) => installDemo(api));

  test('every panel has data', async ({ page }, testInfo) => {
    for (const { uid, panels } of [overview, billing, network]) {
      await page.goto(`./d/${uid}`);
      for (const { title: name, type } of panels) {
        const drawn = { timeseries: 'canvas', table: 'td' }[type] ?? 'li';
        await expect(panel(page, name).locator(drawn).first(), name).toBeVisible();
      }
      await expect(page.getByRole('alert')).toHaveCount(0);
      await expectAccessible(page);
      await page.screenshot({ path: testInfo.outputPath(`${uid}.png`), fullPage: true });
    }
  });

  test('a variable takes All, one value or several', async ({ page }) => {
    const shares = panel(page, 'Share of quota used').getByRole('listitem');
    await page.goto(`./d/${billing.uid}`);
    await expect(shares).toHaveCount(10);

    await page.getByRole('combobox', { name: 'Customer' }).click();
    await clickOption(page.getByRole('option', { name: 'dogwood-games' }));
    await expect(shares).toHaveText(['dogwood-games 105%']);

    await clickOption(page.getByRole('option', { name: 'cedar-health' }));
    await expect(shares).toHaveText([/^dogwood-games/, /^cedar-health 88\.\d%/]);
  });

  test("a node's link drills down, and a customer's leads into the app", async ({ page }) => {
    await page.goto(`./d/${network.uid}`);
    await panel(page, 'Offline by region').getByRole('link', { name: 'tundra' }).click();
    await expect(panel(page, 'Worst sub-regions').getByRole('listitem')).toHaveText(Array(4).fill(/tundra-\d/));

    await page.getByRole('tab', { name: billing.title }).click();
    await panel(page, 'Highest charges').getByRole('link', { name: 'elm-retail' }).click();
    await expect(page.getByRole('heading', { level: 1, name: 'billing' })).toBeVisible();
    await expect(page.getByRole('row', { name: 'elm-retail' })).toBeVisible();
    await expect(page.getByRole('row', { name: 'cedar-health' })).toHaveCount(0);
  });
});
