import { readFile } from 'node:fs/promises';

import type { Page } from '@playwright/test';

import { expect, test } from './fixtures';
import { AIRLINE, AIRLINE_API, AIRLINE_PAGE, dailySessions, openFlights } from './testing/airline';
import { button, chooseFromMenu, confirm, rowsOf } from './testing/controls';
import { press, reach } from './testing/keyboard';

const ALL_DAILY = { targets: [{ stream: 'flights', function: 'daily' }] };

async function exportLines(page: Page, format: string) {
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: `Export ${format}` }).click();
  return (await readFile(await (await download).path(), 'utf8')).trim().split('\n');
}

test(
  'filters, charts and exports results, with a late event as a revision',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await openFlights(api);
    await api.post(`${AIRLINE_API}/sessions/flush`, ALL_DAILY);
    await api.send('airline', 'flights', [{ dep_ts: '2013-03-10T12:00:00-04:00', carrier: 'UA', distance: 10 }]);
    await api.post(`${AIRLINE_API}/sessions/flush`, ALL_DAILY);
    await page.goto(`${AIRLINE_PAGE}/results`);
    const rows = rowsOf(page, 'Results');

    await expect(page.getByRole('figure', { name: 'flights over time' }).getByRole('listitem')).toHaveCount(10);
    expect(await exportLines(page, 'CSV')).toHaveLength(1 + 453);

    await rows.filter({ hasText: 'UA' }).first().getByRole('button', { name: 'Filter by this carrier' }).click();
    await page.getByRole('button', { name: 'All time' }).click();
    await page.getByRole('textbox', { name: 'From' }).fill('2013-03-10 00:00:00');
    await page.getByRole('textbox', { name: 'To' }).fill('2013-03-10 23:59:59');
    await button(page, 'Apply time range').click();

    await expect(rows).toHaveText([/2013-03-10 00:00:00UA155230100.*Revision 2/]);
    await expect(page.getByRole('figure').getByRole('listitem')).toHaveText([/UA/]);
    expect((await exportLines(page, 'NDJSON')).map((line) => JSON.parse(line))).toMatchObject([
      { flights: 155, miles: 230_100 },
    ]);

    await page.getByRole('radio', { name: 'All revisions' }).check();
    await expect(rows).toHaveText([/UA155230100.*Revision 2/, /UA154230090/]);
  }
);

test('re-sends a mended event, and the rest once the definition is mended, each once', async ({ page, api }) => {
  await api.define(AIRLINE);
  const flight = { dep_ts: '2013-03-10T12:00:00Z', carrier: 'UA' };
  await api.send(
    'airline',
    'flights',
    ['unknown', 'unknown', '1O0'].map((distance) => ({ ...flight, distance }))
  );
  await page.goto(`${AIRLINE_PAGE}/rejected`);
  const rows = rowsOf(page, 'Rejected events');
  await expect(rows).toHaveText([/daily.*distance.*1O0/, /unknown/, /unknown/]);

  await chooseFromMenu(rows.first(), 'View and mend');
  await page
    .getByRole('dialog')
    .getByRole('textbox')
    .fill(JSON.stringify({ ...flight, distance: 100 }));
  await confirm(page, 'Rejected event', 'Re-send');
  await expect(rows).toHaveCount(2);

  await button(page, 'Re-send all').click();
  await confirm(page, 'all rejected events', 'Re-send');
  await expect(page.getByText('0 events accepted, 2 events rejected again')).toBeVisible();

  await api.define(AIRLINE.replace('  - name: flights\n', '$&    missing: [unknown]\n'));
  await button(page, 'Re-send all').click();
  await confirm(page, 'all rejected events', 'Re-send');
  await expect(page.getByText('No rejected events')).toBeVisible();
  expect(await dailySessions(api)).toMatchObject([{ values: { flights: 3, miles: 100 } }]);

  await page.getByRole('tab', { name: 'Activity' }).click();
  await expect(rowsOf(page, 'Activity')).toHaveText([
    /Re-sent/,
    /Changed the definition/,
    /Re-sent/,
    /Re-sent 1 rejected event/,
    /Created/,
  ]);
});

test('an event can be mended, and its result filtered and exported, by keyboard alone', async ({ page, api }) => {
  await api.define(AIRLINE);
  const flight = { dep_ts: '2013-03-10T12:00:00Z', carrier: 'UA', distance: 100 };
  await api.send('airline', 'flights', [
    { ...flight, distance: '1O0' },
    { ...flight, carrier: 'AA' },
  ]);
  await page.goto(`${AIRLINE_PAGE}/rejected`);

  await press(rowsOf(page, 'Rejected events').getByRole('button', { name: /^More/ }));
  await press(page.getByRole('menuitem', { name: 'View and mend' }), 'Enter', 'ArrowDown');
  await reach(page.getByRole('dialog').getByRole('textbox'));
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(JSON.stringify(flight));
  await press(button(page.getByRole('dialog'), 'Re-send'));
  await expect(page.getByText('No rejected events')).toBeVisible();

  await api.post(`${AIRLINE_API}/sessions/flush`, ALL_DAILY);
  await press(page.getByRole('tab', { name: 'Results' }));
  const rows = rowsOf(page, 'Results');
  await press(rows.filter({ hasText: 'UA' }).getByRole('button', { name: 'Filter by this carrier' }));
  await expect(rows).toHaveText([/UA1100/]);
  const download = page.waitForEvent('download');
  await press(page.getByRole('link', { name: 'Export NDJSON' }));
  expect(JSON.parse(await readFile(await (await download).path(), 'utf8'))).toMatchObject({
    carrier: 'UA',
    miles: 100,
  });

  const parquet = page.waitForEvent('download');
  await press(page.getByRole('link', { name: 'Export Parquet' }));
  const { asyncBufferFromFile, parquetReadObjects } = await import('hyparquet');
  const file = await asyncBufferFromFile(await (await parquet).path());
  expect(await parquetReadObjects({ file })).toMatchObject([{ carrier: 'UA', miles: 100n }]);
});
