import { readFile } from 'node:fs/promises';

import type { Locator, Page } from '@playwright/test';

import { APP, expect, test } from './fixtures';
import { button, rowsOf } from './testing/controls';
import { press } from './testing/keyboard';
import { checkView } from './testing/looks';

const NETWORK = `
name: network
streams: [{ name: modems, retention: 0 }]
topologies:
  - name: quality
    stream: modems
    history: { interval: 1s, retention: 1h }
    levels: [{ name: modem, key: id }, { name: hub, key: hub }, { name: region, key: region }, { name: all }]
    kpis: [{ name: signal, op: avg, field: signal, defaultValue: -1 }, { name: bytes, op: sum, field: bytes }]
`;

const BILLING = `
name: billing
streams:
  - name: other
    functions: [{ name: all, aggregate: { period: day } }]
  - name: usage
    time: { field: at }
    keepEvents: 1d
    functions:
      - name: monthly
        aggregate:
          groupBy: [customer, account]
          period: month
          values:
            bytes: { op: sum, field: bytes }
            mean: { op: avg, field: cost }
            since: { op: min, field: year }
  - { name: large, from: usage, functions: [{ name: over, filter: bytes > 10 }] }
`;

async function expectOnScreen(page: Page, part: Locator) {
  await expect(part, JSON.stringify(page.viewportSize())).toBeInViewport({ ratio: 0.999 });
}

test(
  'KPIs mark defaults and shared nodes, keep the path taken, and open the range picker on screen',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await api.define(NETWORK);
    await api.send('network', 'modems', [
      { id: 'm1', hub: 'border', region: 'east', signal: 30, bytes: 1_234_567 },
      { id: 'm2', hub: 'border', region: 'west', signal: 31, bytes: 5 },
      { id: 'm3', hub: 'border', region: 'east', signal: 31, bytes: 5 },
      { id: 'm4', hub: 'dark', region: 'west', signal: null, bytes: 0 },
      { id: 'm5', hub: 'weak', region: 'west', signal: -1, bytes: 7 },
    ]);
    await page.goto(`${APP}/solutions/network/kpis?sort=kpis.signal`);
    const trail = page.getByRole('navigation', { name: 'Path of the node' });
    const expectPath = (...names: string[]) =>
      expect(trail.getByRole('listitem')).toHaveText(['quality', 'all', ...names]);
    const drill = (name: string) => page.getByRole('table').getByRole('link', { name }).click();

    await drill('west');
    await expect(rowsOf(page, 'Below west')).toHaveText([
      /^weakhub-11 counted/,
      /^borderShared by 2/,
      /^dark.*-1 Default/,
    ]);
    await checkView('defaults', rowsOf(page, 'Below west'));
    await drill('border');
    await expectPath('west', 'border');
    await expect(page.getByRole('group', { name: 'Other parents' }).getByRole('link')).toHaveText(['east']);
    await drill('m1');
    await page.reload();
    await expectPath('west', 'border', 'm1');
    await trail.getByRole('link', { name: 'border' }).click();
    await expectPath('west', 'border');
    await page.goBack();
    await expectPath('west', 'border', 'm1');
    await page.goBack();

    for (const width of [1400, 1000, 400]) {
      await page.setViewportSize({ width, height: 700 });
      await page.getByRole('button', { name: 'Last 1 hour' }).click();
      const panel = page.locator('#TimePickerContent');
      await expectOnScreen(page, panel);
      await page.screenshot({ path: test.info().outputPath(`range-${width}.png`) });
      if (width > 400) {
        await panel.getByRole('button', { name: 'Open calendar' }).first().click();
        await expectOnScreen(page, page.getByTestId(/Time Range calendar/));
        await expectOnScreen(page, panel);
        await button(page, 'Close calendar').click();
      }
      await page.keyboard.press('Escape');
      await expect(panel).toBeHidden();
    }
  }
);

test.describe(() => {
  test.use({ user: { theme: 'light' }, permissions: ['clipboard-read', 'clipboard-write'] });

  test('results are searched newest first, give every digit, and tabs keep the stream', async ({ page, api }) => {
    await api.define(BILLING);
    const line = (customer: string, bytes: string, cost: string) =>
      `{"at":"2024-06-01T00:00:00Z","customer":"${customer}","account":1234567,"year":2019,"bytes":${bytes},"cost":${cost}}`;
    for (const lines of [
      [line('Acme', '9007199254740993', '1'), line('Acme', '0', '0'), line('Acme', '0', '1')],
      [line('Bolt', '20', '0.000000000125')],
      [line('Acme Two', '30', '2')],
    ]) {
      await api.post(
        '/v1/solutions/billing/streams/usage/events',
        Buffer.from(lines.join('\n')),
        'application/x-ndjson'
      );
      await api.post('/v1/solutions/billing/sessions/flush', { targets: [{ stream: 'usage', function: 'monthly' }] });
    }
    await page.goto(`${APP}/solutions/billing/results?stream=usage`);
    const rows = rowsOf(page, 'Results');
    const copied = () => page.evaluate(() => navigator.clipboard.readText());
    await expect(rows).toHaveText([/Acme Two/, /Bolt/, /Acme/]);

    // The accessible name is what is drawn.
    for (const name of ['9,007,199,254,740,993', '0.000000000125', '2019', /^1234567/]) {
      await expect(rows.getByRole('cell', { name, exact: true }).first()).toBeVisible();
    }
    await rows.last().selectText();
    await page.keyboard.press('ControlOrMeta+C');
    expect(await copied()).toMatch(/\t9007199254740993\t0\.6{16}\t2019\t/);
    await rows.getByText('9007199254740993').dblclick();
    await page.keyboard.press('ControlOrMeta+C');
    expect((await copied()).trim()).toBe('9007199254740993');
    await checkView('numbers', rows);
    await press(button(page, '≈0.6667, rounded'));
    await press(button(page, 'Copy the number'));
    await expect.poll(copied).toMatch(/^0\.6{16}$/);
    await page.screenshot({ path: test.info().outputPath('digits.png') });

    // The answer to a search that has been corrected comes last.
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route(/results\?.*search=bolt/, (route) => held.then(() => route.continue()));
    const search = page.getByRole('searchbox', { name: 'Search results' });
    const asked = page.waitForRequest(/search=bolt/);
    await search.fill('bolt');
    await asked;
    await expect(page.getByText('Searching…')).toBeVisible();
    await search.fill('ACME');
    await expect(rows).toHaveText([/Acme Two/, /Acme/]);
    const answered = page.waitForResponse(/search=bolt/);
    release();
    await answered;
    await expect(page.getByRole('figure').getByRole('listitem')).toHaveText([/Acme/, /Acme Two/]);
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Export NDJSON' }).click();
    const exported = await readFile(await (await download).path(), 'utf8');
    expect(exported.match(/(?<="customer":")[^"]+/g)).toEqual(['Acme', 'Acme Two']);
    await expect(rows).toHaveText([/Acme Two/, /Acme/]);

    const open = (name: string) => page.getByRole('tab', { name }).click();
    const stream = page.getByRole('combobox', { name: 'Stream' });
    await open('Activity');
    await open('Inspect');
    await expect(page.getByRole('combobox', { name: 'Aggregator' })).toHaveValue(/monthly/);
    await open('Rejected');
    await expect(stream).toHaveValue('usage');
    await stream.click();
    await page.getByRole('option', { name: 'large' }).click();
    await open('Events');
    await expect(page.getByText('The branch large keeps no events. These were sent to usage.')).toBeVisible();
    await open('Inspect');
    await expect(page.getByText('The stream large has no aggregator.')).toBeVisible();
    await open('Results');
    await expect(stream).toHaveValue('large');
  });
});
