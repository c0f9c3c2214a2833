import type { Page } from '@playwright/test';

import type { QueryAnswer } from '../../engine/model/query/request';

import { APP, expect, test } from './fixtures';
import { AIRLINE_API, AIRLINE_PAGE, dailyResults, dailySessions, openFlights, sessionCounts } from './testing/airline';
import { button, chooseFromMenu, confirm, rowsOf, select, setTimeoutTo } from './testing/controls';

const row = (page: Page, name: string) => rowsOf(page, 'Aggregators').filter({ hasText: name });

test(
  'shows, sorts and searches every aggregator, and remembers the display options',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await openFlights(api, ['flights', 'planes']);
    await page.goto(`${APP}/solutions`);
    await page.getByRole('link', { name: 'airline' }).click();
    const rows = rowsOf(page, 'Aggregators');
    const active = page.getByRole('group', { name: 'Active sessions' });

    await expect(active).toContainText('15,122');
    await expect(page.getByRole('group', { name: 'Oldest session' })).toContainText('flights / daily');
    await expect(page.getByRole('group', { name: 'Most recent session' })).toContainText('planes / trips');
    await button(page, 'Sessions').click();
    await expect(rows).toHaveText([/hourly.*0/, /daily.*453/, /trips.*14,669/]);
    await page.getByRole('searchbox').fill('PLANE');
    await expect(rows).toHaveText([/trips/]);

    await button(page, 'Display options').click();
    await page.getByRole('dialog').getByText('Overview widgets').click();
    await page.getByRole('dialog').getByText('Oldest session').click();
    await confirm(page, 'Display options', 'Apply');
    await page.reload();

    await expect(rows).toHaveText([/trips/]);
    await expect(active).toBeHidden();
    await expect(page.getByRole('columnheader', { name: 'Oldest session' })).toBeHidden();
  }
);

test(
  'refreshes on demand, and by itself without disturbing a selection or a dialog',
  { tag: '@compatibility' },
  async ({ page, api }) => {
    await openFlights(api);
    await page.goto(AIRLINE_PAGE);
    await select(page, 'flights / daily');
    const depart = (carrier: string) => api.send('airline', 'flights', [{ dep_ts: '2013-03-05T12:00:00Z', carrier }]);

    await depart('first');
    await button(page, 'Refresh data').click();
    await expect(page.getByRole('toolbar')).toContainText('454 sessions');

    await page.getByRole('button', { name: /^Auto-refresh/ }).click();
    await page.getByRole('menuitemradio', { name: '5s' }).click();
    await button(page, 'Edit timeout').click();
    await page.getByLabel('Release at').fill('2099-05-05T05:05');
    await depart('second');

    await expect(page.getByText('1 row selected, with 455 sessions')).toBeVisible();
    await expect(page.getByLabel('Release at')).toHaveValue('2099-05-05T05:05');
    await expect(page.getByLabel('Release at')).toBeFocused();
  }
);

test.describe('in Tokyo', () => {
  test.use({ user: { role: 'Editor', timeZone: 'Asia/Tokyo' } });

  test(
    "edits the timeout of a row, and of a selection, in the user's time zone",
    { tag: '@compatibility' },
    async ({ page, api }) => {
      await openFlights(api);
      await page.goto(AIRLINE_PAGE);
      const timeouts = async () => [
        ...new Set((await dailySessions(api)).map((one) => `${one.timeoutAt} ${one.pinned}`)),
      ];

      await chooseFromMenu(row(page, 'daily'), 'Edit timeout');
      await setTimeoutTo(page, '2099-01-01T09:00', '453 sessions');
      expect(await timeouts()).toEqual(['2099-01-01T00:00:00.000Z true']);

      await select(page, 'all rows shown');
      await button(page, 'Edit timeout').click();
      await setTimeoutTo(page, '2098-07-01T08:59:30', '453 sessions');
      expect(await timeouts()).toEqual(['2098-06-30T23:59:30.000Z true']);
    }
  );
});

test('flushes a row into its results', async ({ page, api }) => {
  await openFlights(api, ['flights', 'planes']);
  await page.goto(AIRLINE_PAGE);

  await chooseFromMenu(row(page, 'daily'), 'Flush all sessions');
  await confirm(page, '453 sessions will be released now', 'Flush');

  const results = await dailyResults(api);
  expect(results).toHaveLength(453);
  expect(results.reduce((miles, result) => miles + Number(result.miles), 0)).toBe(28_624_672);
  expect(await sessionCounts(api)).toEqual({ daily: 0, trips: 14_669, hourly: 0 });
  await expect(page.getByRole('group', { name: 'Active sessions' })).toContainText('14,669');
});

test('deletes a row and a selection, undoes both, and flushes a selection', async ({ page, api }) => {
  await openFlights(api, ['flights', 'planes']);
  await page.goto(AIRLINE_PAGE);
  const allOpen = { daily: 453, trips: 14_669, hourly: 0 };

  await chooseFromMenu(row(page, 'daily'), 'Delete all sessions');
  await confirm(page, '453 sessions will be deleted', 'Delete');
  expect(await sessionCounts(api)).toEqual({ ...allOpen, daily: 0 });
  await button(page, 'Undo').click();
  await expect(row(page, 'daily')).toContainText('453');

  await select(page, 'charters / hourly');
  await expect(page.getByRole('toolbar')).toBeHidden();
  await select(page, 'all rows shown');
  await button(page, 'Delete all sessions').click();
  await confirm(page, '15,122 sessions will be deleted', 'Delete');
  expect(await sessionCounts(api)).toEqual({ daily: 0, trips: 0, hourly: 0 });
  expect(await dailyResults(api)).toEqual([]);

  await page.getByRole('tab', { name: 'Activity' }).click();
  await button(rowsOf(page, 'Activity').filter({ hasText: 'Deleted 15,122 sessions' }), 'Undo').click();
  await expect(rowsOf(page, 'Activity').first()).toContainText('Restored 15,122 sessions');
  await expect(button(page, 'Undo')).toBeHidden();
  expect(await sessionCounts(api)).toEqual(allOpen);

  await page.getByRole('tab', { name: 'Aggregation' }).click();
  await select(page, 'all rows shown');
  await button(page, 'Flush all sessions').click();
  await confirm(page, '15,122 sessions will be released now', 'Flush');
  expect(await dailyResults(api)).toHaveLength(453);
});

test('a solution can be deleted only once its sessions are gone', async ({ page, api }) => {
  await openFlights(api);
  await page.goto(`${APP}/solutions`);

  await button(page, 'Delete airline').click();
  await button(page, 'Delete').click();
  await page.getByRole('link', { name: '453 open sessions in flights / daily' }).click();
  await button(page, 'Delete all sessions').click();
  await confirm(page, '453 sessions will be deleted', 'Delete');

  await page.goBack();
  await button(page, 'Delete airline').click();
  await confirm(page, 'This cannot be undone', 'Delete');
  await expect(page.getByText('No solutions yet')).toBeVisible();
  expect((await api.fetch('GET', AIRLINE_API)).status()).toBe(404);
});

test(
  'says that the engine is down, and shows the same sessions once it is back',
  { tag: '@preview' },
  async ({ page, api, site, faults }) => {
    faults.allow(/^50\d /);
    await openFlights(api);
    await site.stopEngine();
    await page.goto(AIRLINE_PAGE);
    await expect(page.getByText('The engine is not answering')).toBeVisible();

    await site.startEngine();
    await button(page, 'Try again').click();

    await expect(row(page, 'daily')).toContainText('453');
  }
);

test.describe('with a history', { tag: '@preview' }, () => {
  test.use({ pluginEnv: { GF_PLUGIN_HISTORY_INTERVAL: '1s' } });

  test("draws a row's sessions, and links to queries that measure that row", async ({ page, api }) => {
    await openFlights(api);
    await page.goto(`${AIRLINE_PAGE}/aggregation?refresh=5s`);
    await expect(
      row(page, 'daily')
        .getByRole('img', { name: /and 453 sessions/ })
        .locator('canvas')
    ).toBeVisible({ timeout: 90_000 });

    await row(page, 'daily').getByRole('button', { name: /^More/ }).click();
    const parameterOf = async (name: string, parameter: string) =>
      JSON.parse(
        new URL(await page.getByRole('menuitem', { name }).getAttribute('href'), page.url()).searchParams.get(parameter)
      );
    const lastValues = async (query: object) => {
      const { frames } = await api.post<QueryAnswer>('/v1/query', { query, from: Date.now() - 60_000, to: Date.now() });
      return frames.map(({ fields }) => fields.at(-1).values.at(-1));
    };

    expect(await lastValues((await parameterOf('Open in Explore', 'panes')).weir.queries[0])).toEqual([453]);
    const ages = await lastValues((await parameterOf('New alert rule', 'defaults')).queries[0].model);
    expect(ages).toHaveLength(1);
    expect(ages[0]).toBeGreaterThan(0);
  });
});
