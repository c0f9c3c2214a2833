import type { Locator, Page } from '@playwright/test';

import type { SolutionText } from '../../../engine/model/api/solutions';
import { type Api, APP, expect } from '../fixtures';

import { button } from './controls';

export const drawerOf = (page: Page) => page.getByRole('dialog');
export const group = (scope: Page | Locator, name: string) => scope.getByRole('group', { name, exact: true });
export const textbox = (scope: Page | Locator, name: string) => scope.getByRole('textbox', { name, exact: true });
export const combobox = (scope: Page | Locator, name: string) => scope.getByRole('combobox', { name, exact: true });
export const step = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
export const countsOf = (page: Page, name: string) => step(page, name).getByRole('listitem');
export const openTab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true }).click();

export const yamlOf = async (api: Api, solution: string) =>
  (await api.get<SolutionText>(`/v1/solutions/${encodeURIComponent(solution)}/source`)).yaml;

/** Picks an option by clicks. */
export async function choose(scope: Locator, label: string, name: string | RegExp) {
  const input = combobox(scope, label);
  await input.click();
  await scope.page().getByRole('option', { name, exact: true }).click();
  // A list that takes several stays open.
  await input.blur();
}

export async function chooseFile(trigger: Locator, file: string | { name: string; buffer: Buffer }) {
  const chooser = trigger.page().waitForEvent('filechooser');
  await trigger.click();
  await (await chooser).setFiles(typeof file === 'string' ? file : { ...file, mimeType: 'text/plain' });
}

export async function addFunction(page: Page, kind: string) {
  await button(page, 'Add function').first().click();
  await page.getByRole('menuitem', { name: new RegExp(`^${kind}`) }).click();
}

export async function saveDrawer(page: Page, verb = 'Save') {
  await button(drawerOf(page), verb).click();
  await expect(drawerOf(page)).toBeHidden();
}

export async function createFrom(page: Page, start: string) {
  await page.goto(`${APP}/new`);
  await page.getByRole('radio', { name: new RegExp(`^${start}`) }).check();
  await button(page, 'Create').click();
  await expect(page.getByRole('heading', { name: 'Streams' })).toBeVisible();
}

/** Uploads a file, or else the stream's sample, and leaves the outcome open. */
export async function upload(page: Page, file?: Parameters<typeof chooseFile>[1]) {
  await button(page, 'Upload a file').first().click();
  if (file) {
    await chooseFile(page.getByRole('button', { name: /^Choose (a|another) file/ }), file);
  }
  await button(page, 'Upload').click();
}

export const editorOf = (page: Page) => textbox(page, 'Definition as YAML');

/** Pastes, since typing would indent. */
export async function setYaml(page: Page, yaml: string) {
  await editorOf(page).press('ControlOrMeta+a');
  await editorOf(page).evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, yaml);
}
