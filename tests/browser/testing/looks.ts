import type { Locator, Page } from '@playwright/test';

import { expect, expectAccessible, test } from '../fixtures';

export const NARROW = { width: 800, height: 800 };

async function expectToFit(page: Page, name: string) {
  const overflow = () =>
    page
      .locator('html, main, [role=dialog]')
      .evaluateAll((all) => Math.max(...all.map((one) => one.scrollWidth - one.clientWidth)));
  await expect.poll(overflow, { message: `${name} is too wide` }).toBe(0);
}

/** Once `ready` shows: runs axe, takes a screenshot, and checks that it fits the window, and a narrow one. */
export async function checkView(name: string, ready: Locator) {
  const page = ready.page();
  await expect(ready.first()).toBeVisible();
  // Grafana's primary button lacks contrast while it is hovered or focused.
  await page.mouse.move(0, 0);
  await page.locator('button:focus').evaluateAll((all) => all.forEach((one) => one.blur()));
  await expectAccessible(page);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  const viewport = page.viewportSize() ?? NARROW;
  await expectToFit(page, name);
  if (viewport.width > NARROW.width) {
    await page.setViewportSize(NARROW);
    await expectToFit(page, name);
    await page.setViewportSize(viewport);
  }
}
