import type { Locator, Page } from '@playwright/test';

import { expect } from '../fixtures';

export const button = (scope: Page | Locator, name: string) => scope.getByRole('button', { name, exact: true });

export const rowsOf = (page: Page, table: string) => page.getByRole('table', { name: table }).locator('tbody tr');

/** Grafana's checkbox is hidden under its drawing. */
export const select = (page: Page, row: string) =>
  page.getByRole('checkbox', { name: `Select ${row}`, exact: true }).check({ force: true });

export async function chooseFromMenu(row: Locator, item: string) {
  await row.getByRole('button', { name: /^More/ }).click();
  await row.page().getByRole('menuitem', { name: item }).click();
}

/** Confirms the open dialog, once it says `promise`. */
export async function confirm(page: Page, promise: string, verb: string) {
  const dialog = page.getByRole('dialog').filter({ hasText: promise });
  await button(dialog, verb).click();
  await expect(dialog).toBeHidden();
}

export async function setTimeoutTo(page: Page, wallClock: string, sessions: string) {
  await page.getByLabel('Release at').fill(wallClock);
  await confirm(page, `${sessions} will get this timeout`, 'Set timeout');
}
