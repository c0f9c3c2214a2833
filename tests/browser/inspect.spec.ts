import type { Page } from '@playwright/test';

import { APP, expect, expectAccessible, test } from './fixtures';
import { AIRLINE_PAGE, dailyResults, dailySessions, openFlights, SHORT_DAY } from './testing/airline';
import { button, chooseFromMenu, confirm, rowsOf, select, setTimeoutTo } from './testing/controls';

const INSPECT = `${AIRLINE_PAGE}/inspect?stream=flights&function=daily`;

const sessions = (page: Page) => rowsOf(page, 'Sessions');

test(
  "pages, sorts, searches and filters sessions, and shows one's data",
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await openFlights(api);
    await page.goto(AIRLINE_PAGE);
    await chooseFromMenu(rowsOf(page, 'Aggregators').first(), 'View sessions');

    await expect(page.getByRole('group', { name: 'Active sessions' })).toContainText('453');
    await button(page, 'Next page').click();
    await expect(page.getByText('51–100 of 453')).toBeVisible();

    const most = Math.max(...(await dailySessions(api)).map(({ values }) => Number(values.miles)));
    await button(page, 'miles').click();
    await button(page, 'miles').click();
    await expect(sessions(page).first()).toContainText(String(most));

    await page.getByRole('searchbox').fill('ha');
    await expect(sessions(page)).toHaveText(Array(31).fill(/^HA/));
    await page.getByRole('searchbox').clear();
    await expect(page.getByText('1–50 of 453')).toBeVisible();

    await button(page, 'Filter by group').click();
    await page.getByRole('dialog').getByLabel('carrier').fill('UA');
    await confirm(page, 'Filter by group', 'Apply');
    await button(page, 'Filter by period').click();
    await page.getByRole('dialog').getByLabel('Start').fill('2013-03-10T00:00');
    await confirm(page, 'Filter by period', 'Apply');
    await expect(sessions(page)).toHaveText([/UA.*2013-03-10 00:00:00.*154.*230090/]);

    await chooseFromMenu(sessions(page), 'View data');
    await page.reload();
    const json = await page.getByRole('group', { name: 'The session as JSON' }).locator('pre').innerText();
    expect([JSON.parse(json)]).toEqual(await dailySessions(api, SHORT_DAY));
  }
);

test('acts on one session, from its row and from its data', async ({ page, api }) => {
  await openFlights(api);
  await page.goto(`${INSPECT}&${new URLSearchParams(SHORT_DAY)}`);

  await chooseFromMenu(sessions(page), 'Edit timeout');
  await setTimeoutTo(page, '2099-01-01T00:00', '1 session');
  await expect(sessions(page)).toContainText('Pinned');
  expect((await dailySessions(api)).filter(({ pinned }) => pinned)).toMatchObject([
    { count: 154, timeoutAt: '2099-01-01T00:00:00.000Z' },
  ]);

  await chooseFromMenu(sessions(page), 'Delete session');
  await confirm(page, '1 session will be deleted', 'Delete');
  expect(await dailySessions(api)).toHaveLength(452);
  await button(page, 'Undo').click();

  await chooseFromMenu(sessions(page), 'View data');
  await button(page, 'Flush session').click();
  await confirm(page, '1 session will be released now', 'Flush');
  await expect(page.getByText('No open session matches')).toBeVisible();
  expect(await dailyResults(api)).toMatchObject([
    { carrier: 'UA', flights: 154, miles: 230_090, meta: { reason: 'operator' } },
  ]);
});

for (const { scope, object, count, query } of [
  { scope: 'several', object: 'selected', count: 50, query: '' },
  { scope: 'all that match', object: 'all that match', count: 31, query: '&search=ha' },
]) {
  test(`acts on ${scope}`, async ({ page, api }) => {
    await openFlights(api);
    await page.goto(`${INSPECT}${query}`);
    const start = async (action: string) => {
      await expect(sessions(page)).toHaveCount(count);
      if (object === 'selected') {
        await select(page, 'all rows shown');
      }
      await button(page, action).click();
    };

    await start('Edit timeout');
    await setTimeoutTo(page, '2099-01-01T00:00', `${count} sessions`);
    const pinned = (await dailySessions(api)).filter(({ pinned }) => pinned).map(({ id }) => id);
    expect(pinned).toHaveLength(count);

    await start(`Delete ${object}`);
    await confirm(page, `${count} sessions will be deleted`, 'Delete');
    expect((await dailySessions(api)).map(({ pinned }) => pinned)).toEqual(Array(453 - count).fill(false));
    await button(page, 'Undo').click();
    await expect(page.getByText('Pinned')).toHaveCount(count);

    await start(`Flush ${object}`);
    await confirm(page, `${count} sessions will be released now`, 'Flush');
    expect((await dailyResults(api)).map(({ meta }) => meta?.id).sort()).toEqual(pinned.sort());
  });
}

const DEVICES = `
name: devices
streams:
  - name: readings
    functions:
      - name: hundreds
        window: { type: countWithDelay, size: 100, delaySize: 1, unit: hours, partitionBy: sensor, distinctBy: seq }
  - name: calls
    functions:
      - name: pair
        script:
          groupBy: call
          code: |
            function onEvent(event, session) {
              session.data.legs = [event.leg];
              session.setTimeout(1);
            }
            function onTimeout() {
              throw new Error('no stop record');
            }
`;

test("shows a buffer's progress and pages through its events", async ({ page, api }) => {
  await api.define(DEVICES);
  const readings = (sensor: string, length: number) => Array.from({ length }, (_, seq) => ({ sensor, seq }));
  await api.send('devices', 'readings', [...readings('a', 60), ...readings('a', 5), ...readings('b', 100)]);
  await page.goto(`${APP}/solutions/devices/inspect?stream=readings`);

  await expect(sessions(page)).toHaveText([/60 of 100 unique/, /full, released in (1h|59m)/]);
  await chooseFromMenu(sessions(page).first(), 'View data');
  await expect(rowsOf(page, 'Buffered events')).toHaveCount(50);
  await expectAccessible(page);
  await button(page.getByRole('dialog'), 'Next page').click();

  await expect(rowsOf(page, 'Buffered events')).toHaveText(Array.from({ length: 10 }, (_, index) => `a${50 + index}`));
});

test("shows a script's data, and its failure with the line", async ({ page, api }) => {
  await api.define(DEVICES);
  await api.send('devices', 'calls', [{ call: 'c1', leg: 'start' }]);
  await page.goto(`${APP}/solutions/devices/inspect?stream=calls&refresh=5s`);

  await expect(sessions(page)).toHaveText([/\{"legs":\["start"\]\}.*Failed/]);
  await chooseFromMenu(sessions(page), 'View data');

  await expect(page.getByRole('group', { name: 'session.data' })).toContainText('"start"');
  const failure = page.getByRole('alert', { name: 'The script failed on timeout' });
  await expect(failure).toContainText('no stop record');
  await expect(failure).toContainText('line 6');
});
