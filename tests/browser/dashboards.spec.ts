import type { Locator, Page } from '@playwright/test';

import { DATA_SOURCE_ID } from '../../engine/model/plugins';
import { DASHBOARDS_API } from '../../preview/addresses';
import billing from '../../provisioning/dashboards/billing.json';
import kpis from '../../provisioning/dashboards/kpis.json';
import network from '../../provisioning/dashboards/network.json';
import overview from '../../provisioning/dashboards/overview.json';
import results from '../../provisioning/dashboards/results.json';

import { APP, expect, expectAccessible, installDemo, test } from './fixtures';
import { button } from './testing/controls';
import { installMeter, USAGE } from './testing/meter';

const panel = (page: Page, name: string): Locator => page.getByRole('region', { name, exact: true });

async function followMenu(page: Page, title: string, links: string[]): Promise<void> {
  await button(page, `Menu of ${title}`).click();
  await expect(page.getByRole('menuitem')).toHaveText(links);
  await page.getByRole('menuitem').first().click();
}

test.describe('the shipped dashboards, on the demo', { tag: '@preview' }, () => {
  test.use({ pluginEnv: { GF_PLUGIN_HISTORY_INTERVAL: '1s' } });
  test.beforeEach(({ api }) => installDemo(api));

  test('every panel has data', async ({ page }, testInfo) => {
    // Its first stream releases only once a month.
    await page.goto(`./d/${results.uid}`);
    for (const { uid, title, panels } of [results, overview, kpis, billing, network]) {
      if (uid !== results.uid) {
        await page.getByRole('tab', { name: title, exact: true }).click();
      }
      await expect(page.getByRole('tab', { selected: true })).toHaveText(title);
      for (const { title: name, type } of panels) {
        const drawn = { timeseries: 'canvas', table: 'td' }[type] ?? 'li';
        const shown = name.replace('$historyLevel', 'network');
        await expect(panel(page, shown).locator(drawn).first(), name).toBeVisible();
      }
      await expect(page.getByRole('alert')).toHaveCount(0);
      await expectAccessible(page);
      await page.screenshot({ path: testInfo.outputPath(`${uid}.png`), fullPage: true });
    }
  });

  test("a node's link drills down, and a customer's leads into the app", async ({ page }) => {
    await page.goto(`./d/${network.uid}`);
    await panel(page, 'Offline by region').getByRole('link', { name: 'tundra' }).click();
    await expect(panel(page, 'Worst sub-regions').getByRole('listitem')).toHaveText(Array(4).fill(/tundra-\d/));

    await followMenu(page, 'Worst sub-regions', ['KPIs in Weir']);
    await expect(page.getByRole('tab', { name: 'KPIs', selected: true })).toBeVisible();
    await expect(page.getByRole('row', { name: 'tundra' }).first()).toBeVisible();
    await page.goBack();

    await page.getByRole('tab', { name: billing.title }).click();
    await panel(page, 'Highest charges').getByRole('link', { name: 'elm-retail' }).click();
    await expect(page.getByRole('heading', { level: 1, name: 'billing' })).toBeVisible();
    await expect(page).toHaveURL(/&datasource=weir$/);
    await expect(page.getByRole('row', { name: 'elm-retail' })).toBeVisible();
    await expect(page.getByRole('row', { name: 'cedar-health' })).toHaveCount(0);
  });
});

test.describe('a dashboard that a user has made', { tag: '@preview' }, () => {
  const datasource = { type: DATA_SOURCE_ID, uid: '${source}' };
  const inRegion = { field: 'region', values: ['$region'] };
  const filters = [inRegion, { field: 'key', values: ['$key'] }];
  const variable = (name: string, query: object, settings?: object) => ({
    type: 'query',
    name,
    label: name,
    datasource,
    query: { list: 'groupValues', solutions: ['meter'], field: name, ...query },
    multi: true,
    includeAll: true,
    current: { value: ['$__all'], text: ['All'] },
    ...settings,
  });
  const panelOf = (title: string, query: object) => ({
    title,
    datasource,
    gridPos: { w: 12, h: 10 },
    targets: [{ refId: 'A', ...query }],
  });
  const dashboard = {
    uid: 'own',
    title: 'Own',
    time: { from: 'now-1h', to: 'now+1h' },
    templating: {
      list: [
        { type: 'datasource', name: 'source', query: DATA_SOURCE_ID },
        variable('region', {}, { allValue: '$__all' }),
        variable('key', { filters: [inRegion] }),
        { type: 'adhoc', name: 'Filters', datasource },
      ],
    },
    annotations: { list: [{ name: 'Actions', datasource, enable: true }] },
    panels: [
      panelOf('Units', { queryType: 'sessionValues', ...USAGE, values: ['units'], groupBy: ['key'], filters }),
      panelOf('Sessions', { queryType: 'metrics', mode: 'history' }),
      panelOf('Connectors', { queryType: 'connectors' }),
    ],
  };
  const unitsOf = (page: Page) => panel(page, 'Units').getByRole('listitem');

  async function toggle(page: Page, name: string, option: string): Promise<void> {
    const picker = page.getByRole('combobox', { name, exact: true });
    await picker.click();
    await page.getByRole('option', { name: option, exact: true }).click();
    await picker.blur();
  }

  test.use({ pluginEnv: { GF_PLUGIN_HISTORY_INTERVAL: '1s' } });
  test.beforeEach(async ({ page, api }) => {
    await installMeter(api);
    await page.route(`**${DASHBOARDS_API}`, (route) => route.fulfill({ json: [dashboard] }));
  });

  test(
    "variables take All, one value or several, and a panel's menu has them filled in",
    { tag: '@compatibility' },
    async ({ page }) => {
      await page.goto('./d/own');
      await expect(unitsOf(page)).toHaveText(['007 4', 'a 1', 'a,b 2']);

      await toggle(page, 'region', 'north');
      await expect(unitsOf(page)).toHaveText(['a 1', 'a,b 2']);
      await toggle(page, 'key', 'a,b');
      await expect(unitsOf(page)).toHaveText(['a,b 2']);
      await toggle(page, 'region', 'south');
      await toggle(page, 'key', '007');
      await expect(unitsOf(page)).toHaveText(['007 4', 'a,b 2']);
      await toggle(page, 'key', 'a,b');
      await expect(unitsOf(page)).toHaveText(['007 4']);

      await button(page, 'Menu of Connectors').click();
      await expect(page.getByRole('menuitem')).toHaveText(['No links']);
      await page.keyboard.press('Escape');
      await followMenu(page, 'Units', ['Sessions in Weir']);
      await expect(page.getByRole('table').locator('tbody tr')).toHaveText([/007/]);

      await button(page, 'Command palette').click();
      await page.getByRole('menuitem', { name: 'Weir: new solution' }).click();
      await expect(page).toHaveURL(`${APP}/new`);
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('New solution');
    }
  );

  test(
    'an ad hoc filter offers fields and values, and narrows the panels that have its field',
    { tag: '@compatibility' },
    async ({ page }) => {
      await page.goto('./d/own');
      await expect(unitsOf(page)).toHaveCount(3);

      await page.getByRole('combobox', { name: 'Filters' }).click();
      for (const option of [/^region$/, /^=\s*Equals/, /^north$/]) {
        await page.getByRole('option', { name: option }).click();
      }
      // The list opens again for a further filter, and hides the rest of the page from assistive technology.
      await expect(page.getByRole('option', { name: 'key', exact: true })).toBeVisible();
      await page.keyboard.press('Escape');
      await expect(unitsOf(page)).toHaveText(['a 1', 'a,b 2']);
      await expect(panel(page, 'Connectors').getByRole('note')).toContainText('"region" is not applied');

      await followMenu(page, 'Units', ['Sessions in Weir']);
      await expect(page.getByRole('table').locator('tbody tr')).toHaveText([/north/, /north/]);
    }
  );

  test('the data source variable takes every query to the chosen data source', async ({ page, faults }) => {
    faults.allow(/SceneVariableSet.*no URL/);
    const other = { name: 'Other', type: DATA_SOURCE_ID, access: 'proxy', jsonData: { mode: 'external' } };
    await page.request.post('./api/datasources', { data: other });
    await page.goto('./d/own');
    await expect(unitsOf(page)).toHaveCount(3);

    await toggle(page, 'source', 'Other');
    await expect(panel(page, 'Sessions').getByRole('alert')).toContainText('URL');
    await expect(unitsOf(page)).toHaveCount(0);

    await toggle(page, 'source', 'Weir');
    await expect(unitsOf(page)).toHaveCount(3);
  });

  test('an annotation that was left at its defaults shows what operators did', async ({ page, api }) => {
    const targets = [{ stream: 'usage', function: 'yearly', group: { key: '007' } }];
    await api.post('/v1/solutions/meter/sessions/delete', { targets });
    await page.goto('./d/own?refresh=5s');
    await expect(page.getByRole('list', { name: 'Annotations' })).toContainText(/Deleted session.*1 in usage/);
  });
});
