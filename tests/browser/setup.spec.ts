import type { Locator, Page } from '@playwright/test';

import type { NewToken, Token } from '../../engine/model/api/access';
import type { EngineStatus } from '../../engine/model/api/status';
import { APP_API, DATA_SOURCE_API } from '../../preview/addresses';

import { APP, APP_SETTINGS, expect, expectAccessible, test } from './fixtures';
import { button } from './testing/controls';

const RULES = '/api/v1/provisioning/alert-rules';

interface Rule {
  uid: string;
  title: string;
  provenance?: string;
  data: Array<{ datasourceUid: string; model: object }>;
}

const step = (page: Page, name: string): Locator => page.getByRole('group', { name, exact: true });
const read = async <Answer>(page: Page, url: string): Promise<Answer> => (await page.request.get(url)).json();

/** The first POST to this address is carried out, and its answer is lost. */
async function loseFirstAnswer(page: Page, url: string): Promise<void> {
  let isLost = false;
  await page.route(`**${url}`, async (route) => {
    if (isLost || route.request().method() !== 'POST') {
      return route.fallback();
    }
    isLost = true;
    await route.fetch();
    return route.abort();
  });
}

test.describe('the configuration page', { tag: '@preview' }, () => {
  test('leads from a new install to a working dashboard, through double clicks and lost answers', async ({
    page,
    faults,
  }) => {
    faults.allow(/ERR_FAILED/);
    for (const url of [DATA_SOURCE_API, '/api/dashboards/uid/weir-overview', '/api/dashboards/uid/weir-results']) {
      await page.request.delete(url);
    }
    await page.request.post('/api/datasources', {
      data: { name: 'weir', uid: 'other', type: 'loki', access: 'proxy' },
    });
    for (const url of ['/api/datasources', '/api/folders', '/api/dashboards/import', RULES]) {
      await loseFirstAnswer(page, url);
    }
    await page.goto(APP_SETTINGS);
    await expect(button(page, 'Create alert rules')).toBeDisabled();
    await expect(step(page, 'Dashboards').getByRole('listitem')).toHaveText([/missing/, /missing/, 'Weir KPIs']);
    await expectAccessible(page);

    for (const [name, label] of [
      ['Data source', 'Create data source'],
      ['Dashboards', 'Import dashboards'],
      ['Alert rules', 'Create alert rules'],
    ] as const) {
      await button(page, label).dblclick();
      await expect(step(page, name)).toContainText('Done');
    }

    await expect(page.getByRole('alert')).toHaveCount(0);
    expect(await read(page, '/api/datasources')).toMatchObject([{ uid: 'other' }, { uid: 'weir-2', name: 'Weir 2' }]);
    expect(await read(page, '/api/search?type=dash-folder')).toMatchObject([{ title: 'Weir' }]);
    const rules = await read<Rule[]>(page, RULES);
    expect(rules.map(({ provenance, data }) => [provenance, data[0]?.datasourceUid])).toEqual(
      Array(7).fill([undefined, 'weir-2'])
    );
    const queries = rules.map(({ uid, data }) => ({ ...data[0]?.model, refId: uid }));
    await expect(await page.request.post('/api/ds/query', { data: { from: 0, to: Date.now(), queries } })).toBeOK();

    await page.getByRole('link', { name: 'Weir overview' }).click();
    await expect(page.getByRole('region', { name: 'Disk used' })).toContainText(/\d\s*[KM]iB/);
  });

  test('names a refusal, adds only what is missing, and leaves a changed rule alone', async ({ page, faults }) => {
    faults.allow(/^500 /);
    await page.request.post('/api/folders', { data: { uid: 'theirs', title: 'Weir', parentUid: 'team' } });
    await page.request.post('/api/folders', { data: { uid: 'provisioned', title: 'Weir' } });
    let answer!: () => void;
    const held = new Promise<void>((resolve) => (answer = resolve));
    await page.route(`**${RULES}`, async (route) => {
      if (route.request().postDataJSON()?.uid !== 'weir-overdue-sessions') {
        return route.fallback();
      }
      await held;
      return route.fulfill({ status: 500, json: { message: 'quota has been exceeded' } });
    });
    await page.goto(APP_SETTINGS);
    const rules = step(page, 'Alert rules');

    await button(page, 'Create alert rules').click();
    await expect(button(page, 'Create alert rules')).toHaveAttribute('aria-busy', 'true');
    answer();
    await expect(rules.getByRole('alert')).toContainText('quota has been exceeded');
    await expect(rules.getByRole('link')).toHaveText(['Engine down', 'Session open too long']);

    const changed = { ...(await read<Rule>(page, `${RULES}/weir-engine-down`)), title: 'Ours', isPaused: true };
    await page.request.put(`${RULES}/weir-engine-down`, { data: changed, headers: { 'x-disable-provenance': 'true' } });
    await page.unrouteAll();
    await button(page, 'Create alert rules').click();

    await expect(rules).toContainText('Needs a look');
    await expect(rules.getByRole('listitem').first()).toHaveText('Ours (paused)');
    expect(await read(page, RULES)).toMatchObject([changed, ...Array(6).fill({ folderUID: 'provisioned' })]);
  });

  test('gives the data source of an external engine a token of its own, and leaves none after a refusal', async ({
    page,
    api,
  }) => {
    const { url } = await api.get<EngineStatus>('/v1/status');
    const { token } = await api.post<NewToken>('/v1/tokens', { name: 'app', role: 'Admin' });
    const roles = async () => (await api.get<{ items: Token[] }>('/v1/tokens')).items.map(({ role }) => role).sort();
    const settings = { jsonData: { mode: 'external', url }, secureJsonData: { token, tokenUrl: url } };
    await page.request.post(`${APP_API}/settings`, { data: settings });
    await page.route('**/api/datasources', (route) =>
      route.request().method() === 'POST'
        ? route.fulfill({ status: 403, json: { message: 'Quota reached' } })
        : route.fallback()
    );
    await page.goto(APP_SETTINGS);

    await button(page, 'Create data source').click();
    await expect(step(page, 'Data source').getByRole('alert')).toContainText('Quota reached');
    expect(await roles()).toEqual(['Admin']);

    await page.unrouteAll();
    await button(page, 'Create data source').click();
    await expect(step(page, 'Data source').getByRole('link')).toHaveText('Weir 2');
    expect(await roles()).toEqual(['Admin', 'Viewer']);
    expect(await read(page, '/api/datasources/uid/weir-2')).toMatchObject({ jsonData: settings.jsonData });
    expect(await read(page, '/api/datasources/uid/weir-2/health')).toMatchObject({ status: 'OK' });
  });
});

test("a stuck aggregator is marked, and its alert's link opens its sessions", async ({ page, api }) => {
  await api.define(`
name: Zähler 2.0
streams:
  - name: süd ost
    functions: [{ name: je 10, window: { type: count, size: 10, partitionBy: meter, alertAfter: 1ms } }]`);
  await api.send('Zähler 2.0', 'süd ost', [{ meter: 'boiler' }]);
  const solution = `${APP}/solutions/Z%C3%A4hler%202.0`;

  await page.goto(`${solution}/aggregation`);
  await expect(page.getByRole('row', { name: /je 10/ })).toContainText('Stuck');
  // As Go's templates write it.
  await page.goto(`${solution}/inspect?stream=s%C3%BCd+ost&function=je+10`);
  await expect(page.getByRole('cell', { name: 'boiler' }).first()).toBeVisible();
});
