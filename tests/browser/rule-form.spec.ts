import type { Locator, Page } from '@playwright/test';

import { APP, expect, expectAccessible, test } from './fixtures';
import { choose } from './testing/builder';
import { button } from './testing/controls';
import { installMeter } from './testing/meter';

async function preview(page: Page): Promise<Locator> {
  await button(page, 'Preview').click();
  return page.getByRole('region', { name: 'Alert instances' }).locator('tbody tr, [role=alert]');
}

test.describe('the rule form', { tag: '@preview' }, () => {
  test.beforeEach(({ api }) => installMeter(api));

  test(
    'a new rule works with its default query, and after each change of type',
    { tag: '@compatibility' },
    async ({ page }) => {
      const form = page.getByRole('main');
      await page.goto('./alerting/new');
      await page.getByLabel('Threshold').fill('1000');
      await expect(await preview(page)).toHaveText([/function=yearly.*Normal$/]);

      // `mode` is "current" or "history" here, and neither is a mode of result values.
      await choose(form, 'Show', /^History/);
      await choose(form, 'Query', /^Values of results/);
      await expect(await preview(page)).toHaveText([/choose a solution/]);
      await choose(form, 'Solution', 'meter');
      await choose(form, 'Stream', 'usage');
      await expect(await preview(page)).toHaveText([/No Data$/]);

      await choose(form, 'Query', /^Values of open sessions/);
      await choose(form, 'Values', 'peak');
      await page.getByLabel('Threshold').fill('5');
      await expect(await preview(page)).toHaveText([/key=a, .*7Firing$/, /key=a,b, .*No Data$/, /key=007,.*No Data$/]);
      await expectAccessible(page);
    }
  );

  test("the app's link fills in a rule that works as it is", async ({ page }) => {
    await page.goto(`${APP}/solutions/meter/aggregation`);
    await page.getByRole('button', { name: /^More/ }).click();
    await page.getByRole('menuitem', { name: /alert/i }).click();
    await expect(await preview(page)).toHaveText([/function=yearly.*Normal$/]);
  });
});
