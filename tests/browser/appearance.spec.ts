import type { SessionPage } from '../../engine/model/api/sessions';

import { type Api, APP, APP_SETTINGS, expect, test } from './fixtures';
import { button, chooseFromMenu, confirm, rowsOf, select } from './testing/controls';
import { press } from './testing/keyboard';
import { checkView, NARROW } from './testing/looks';

const NAME = 'Zähler 2.0';
const API = `/v1/solutions/${encodeURIComponent(NAME)}`;
const PAGE = `${APP}/solutions/${encodeURIComponent(NAME)}`;
const AGGREGATOR = { stream: 'meter readings', function: 'per month' };

const ODD_VALUES = [
  '<img src=x> & <b>bold</b>',
  `"double" 'single'`,
  '../a/b\\c?d=e&f#g%2F+',
  '👩‍👩‍👧 水',
  '007',
  'W'.repeat(2000),
];

const sendOddValues = (api: Api, units: unknown) =>
  api.send(
    NAME,
    AGGREGATOR.stream,
    ODD_VALUES.map((customer) => ({ customer, units: units ?? customer }))
  );

async function openOddSessions(api: Api) {
  await api.define(`
name: ${NAME}
streams:
  - name: meter readings
    functions:
      - name: per month
        aggregate: { groupBy: customer, values: { units: { op: sum, field: units } } }
`);
  await sendOddValues(api, 1);
}

async function openCustomers(api: Api) {
  const { items } = await api.get<SessionPage>(`${API}/streams/meter%20readings/functions/per%20month/sessions`);
  return items.map(({ group }) => group.customer);
}

test('every view fits and is accessible', { tag: '@compatibility' }, async ({ page, api, signIn }) => {
  await openOddSessions(api);
  await api.post(`${API}/sessions/flush`, { targets: [AGGREGATOR] });
  await sendOddValues(api, 2);
  await sendOddValues(api, undefined);
  await api.post('/v1/tokens', { name: ODD_VALUES[0], role: 'Ingest' });

  const checkDialog = async (name: string, text: string) => {
    await checkView(name, page.getByRole('dialog').getByText(text));
    await button(page.getByRole('dialog'), 'Close').click();
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  const openTab = (name: string) => page.getByRole('tab', { name }).click();

  await signIn({ theme: 'light' });
  await page.goto(`${APP}/solutions`);
  await checkView('solutions', button(page, `Delete ${NAME}`));
  await page.getByRole('link', { name: NAME }).click();
  await select(page, 'all rows shown');
  await checkView('aggregation', page.getByRole('toolbar'));
  await button(page, 'Display options').click();
  await checkDialog('display-options', 'Columns');
  await button(page, 'Edit timeout').click();
  await checkDialog('timeout', 'will get this timeout');

  await openTab('Inspect');
  await checkView('inspect', rowsOf(page, 'Sessions'));
  const longest = rowsOf(page, 'Sessions').filter({ hasText: 'WWW' });
  await chooseFromMenu(longest, 'Delete session');
  await checkDialog('delete', 'will be deleted');
  await chooseFromMenu(longest, 'View data');
  await checkDialog('session', 'Covers');

  await signIn({ theme: 'dark' });
  await page.setViewportSize(NARROW);
  await page.goto(`${PAGE}/results`);
  await checkView('results', page.getByRole('figure'));
  await openTab('Rejected');
  await checkView('rejected', rowsOf(page, 'Rejected events'));
  await chooseFromMenu(rowsOf(page, 'Rejected events').first(), 'View and mend');
  await checkDialog('mend', 'Reason');
  await openTab('Activity');
  await checkView('activity', rowsOf(page, 'Activity'));
  await page.goto(APP_SETTINGS);
  await checkView('configuration', rowsOf(page, 'Tokens'));
  await button(page, 'New token').click();
  await checkDialog('token', 'Only sends events');
});

test('an odd group value shows as text, and a link to it finds that session alone', async ({ page, api }) => {
  await openOddSessions(api);
  const rows = rowsOf(page, 'Sessions');

  for (const [index, value] of ODD_VALUES.entries()) {
    await page.goto(`${PAGE}/inspect`);
    await rows
      .filter({ hasText: value.slice(0, 100) })
      .getByRole('button', { name: 'Filter by this customer' })
      .click();
    await page.reload();
    await expect(rows).toHaveCount(1);
    await expect(page.getByRole('main').locator('table :is(img, b)')).toHaveCount(0);

    await button(page, 'Delete all that match').click();
    await confirm(page, '1 session will be deleted', 'Delete');
    expect(await openCustomers(api)).toEqual(ODD_VALUES.slice(index + 1));
  }
});

test(
  'sessions can be found, deleted and restored by keyboard alone',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await openOddSessions(api);
    await page.goto(`${APP}/solutions`);
    const more = page.getByRole('button', { name: /^More for meter/ });

    await press(page.getByRole('link', { name: NAME }));
    await press(more);
    await press(page.getByRole('menuitem', { name: 'Flush all sessions' }), 'Enter', 'ArrowDown');
    await expect(page.getByText('6 sessions will be released now')).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(more).toBeFocused();

    await press(more);
    await press(page.getByRole('menuitem', { name: 'View sessions' }), 'Enter', 'ArrowDown');
    await press(page.getByRole('checkbox', { name: 'Select customer = 007' }), 'Space');
    await press(button(page, 'Delete selected'), 'Enter', 'Shift+Tab');
    await expect(page.getByText('1 session will be deleted')).toBeVisible();
    await press(button(page, 'Delete'));
    await expect(rowsOf(page, 'Sessions')).toHaveCount(5);
    expect(await openCustomers(api)).not.toContain('007');

    await press(page.getByRole('tab', { name: 'Activity' }));
    await press(button(rowsOf(page, 'Activity'), 'Undo'));
    await expect.poll(() => openCustomers(api)).toContain('007');
  }
);
