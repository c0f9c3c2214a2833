import type { Locator, Page } from '@playwright/test';

import type { NewToken } from '../../engine/model/api/access';
import type { EngineStatus } from '../../engine/model/api/status';

import { DATA_SOURCE_SETTINGS, expect, expectAccessible, installDemo, test } from './fixtures';

const METER = `
name: meter
streams:
  - name: usage
    functions:
      - name: daily
        aggregate:
          groupBy: [key]
          period: year
          values:
            units: { op: sum, field: units }
`;

const PRICED = `
name: priced
streams:
  - name: usage
    time: { field: at }
    functions:
      - name: hourly
        aggregate:
          groupBy: [key]
          period: hour
          values:
            units: { op: sum, field: units }
      - name: price
        map: { cost: units * 2 }
`;

const USAGE = [
  { key: 'a', units: 1 },
  { key: 'b', units: 2 },
  { key: 'a,b', units: 4 },
  { key: '007', units: 8 },
];

async function choose(page: Page, label: string, option: string | RegExp): Promise<void> {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
  await page.getByRole('heading', { level: 1 }).click();
}

async function type(page: Page, label: string, text: string): Promise<void> {
  await page.getByRole('combobox', { name: label, exact: true }).fill(text);
  await page.keyboard.press('Tab');
}

const storedIn = (page: Page): object => JSON.parse(new URL(page.url()).searchParams.get('query') ?? '');
const answerOf = (page: Page): Locator => page.getByRole('region', { name: 'Answer' });
const numbersOf = (page: Page): Locator => answerOf(page).getByRole('listitem');
const explore = (query: object): string => `./explore?query=${encodeURIComponent(JSON.stringify(query))}`;

// Grafana puts the same editors into pages of its own, which look different.
test.describe('the editors', { tag: '@preview' }, () => {
  test.beforeEach(async ({ api }) => {
    await api.define(METER);
    await api.send('meter', 'usage', USAGE);
  });

  test(
    'build a query from what exists, and keep a value with a comma whole',
    { tag: '@compatibility' },
    async ({ page }) => {
      await page.goto('./explore');
      await choose(page, 'Query', /^Values of open sessions/);
      await expect(answerOf(page)).toContainText('choose a solution');

      await choose(page, 'Solution', 'meter');
      await choose(page, 'Stream', 'usage');
      await choose(page, 'Values', 'units');
      await expect(numbersOf(page)).toHaveCount(4);

      await page.getByRole('switch', { name: 'One series' }).press('Space');
      await expect(numbersOf(page)).toHaveText(['units 15']);

      await page.getByRole('button', { name: 'Add filter' }).click();
      await choose(page, 'Where', 'key');
      await choose(page, 'Filter value', 'a,b');
      await expect(numbersOf(page)).toHaveText(['units 4']);
      await choose(page, 'Filter value', '007');
      await expect(numbersOf(page)).toHaveText(['units 12']);
      await choose(page, 'Operator', 'is not');
      await expect(numbersOf(page)).toHaveText(['units 3']);

      await page.reload();
      await expect(numbersOf(page)).toHaveText(['units 3']);
      await expectAccessible(page);
    }
  );

  test('one source serves each type of query about it', { tag: '@compatibility' }, async ({ page, api }) => {
    const targets = [{ stream: 'usage', function: 'daily', group: { key: '007' } }];
    await api.post('/v1/solutions/meter/sessions/flush', { targets });
    await api.send('meter', 'usage', [{ key: '007', units: 16 }]);
    const filters = [{ field: 'key', values: ['007'] }];
    await page.goto(
      `${explore({ queryType: 'sessionValues', solution: 'meter', stream: 'usage', values: ['units'], filters })}&from=now-2y`
    );
    await expect(numbersOf(page)).toHaveText(['007 16']);

    await choose(page, 'Query', /^This period so far/);
    await expect(numbersOf(page)).toHaveText(['007 24']);

    await choose(page, 'Query', /^Values of results/);
    await expect(answerOf(page).locator('canvas')).toBeVisible();
    await choose(page, 'Show', /^Total/);
    await expect(numbersOf(page)).toHaveText(['007 8']);

    await choose(page, 'Query', /^Time since last result/);
    await expect(numbersOf(page)).toHaveText([/^007 [\d.]+ m?s$/]);

    await choose(page, 'Query', /^Results/);
    await expect(answerOf(page).getByRole('cell', { name: '8', exact: true })).toBeVisible();

    await choose(page, 'Query', /^Open sessions/);
    await expect(answerOf(page).getByRole('cell', { name: '16', exact: true })).toBeVisible();
  });

  test('every column that is offered sorts the open sessions, and a cut table says so', async ({ page }) => {
    await page.goto(explore({ queryType: 'sessions', solution: 'meter', stream: 'usage' }));
    await page.getByRole('combobox', { name: 'Sort by' }).click();
    await expect(page.getByRole('option', { name: 'units' })).toBeVisible();
    const offered = await page.getByRole('option').allInnerTexts();
    expect(await answerOf(page).getByRole('columnheader').allInnerTexts()).toEqual(expect.arrayContaining(offered));

    await page.getByRole('option', { name: 'units' }).click();
    await page.getByRole('switch', { name: 'Descending' }).press('Space');
    await page.getByLabel('Rows').fill('2');
    await page.keyboard.press('Enter');

    await expect(answerOf(page).locator('tbody tr')).toHaveText([/007/, /a,b/]);
    await expect(answerOf(page).getByRole('note')).toContainText('4');
  });

  test('the variable and annotation editors give their lists', { tag: '@compatibility' }, async ({ page, api }) => {
    await page.goto('./explore?use=Variable');
    await expect(answerOf(page).getByRole('cell')).toHaveText(['meter', 'meter']);
    await choose(page, 'List', 'Values of a group field');
    await choose(page, 'Field', 'key');
    await expect(answerOf(page).locator('td:last-child')).toHaveText(['007', 'a', 'a,b', 'b']);
    await choose(page, 'List', 'Streams');
    await expect(answerOf(page).getByRole('cell')).toHaveText(['usage', 'usage']);
    expect(storedIn(page)).not.toHaveProperty('field');

    await api.post('/v1/solutions/meter/sessions/delete', { targets: [{ stream: 'usage', function: 'daily' }] });
    await page.getByRole('radio', { name: 'Annotation query' }).check();
    await choose(page, 'Actions', 'Sessions deleted');
    await expect(answerOf(page).locator('tbody tr')).toHaveText([/Deleted sessions.*4 in usage/]);
  });

  test('a KPI query drills down through what exists', async ({ page, api }) => {
    await installDemo(api);
    await page.goto(explore({ queryType: 'kpis' }));

    await choose(page, 'Solution', 'network');
    await choose(page, 'Topology', 'coverage');
    await choose(page, 'Level', 'region');
    await choose(page, 'Parents', 'south');
    await choose(page, 'KPIs', 'endpoints');

    await expect(numbersOf(page)).toHaveText([/coast \d/, /delta \d/, /islands \(default\) -1$/]);
  });

  test('a step is kept on Tab, a mistake in it is named, and wide and incomplete points are noted', async ({
    page,
    api,
  }) => {
    await api.define(PRICED);
    await api.send(
      'priced',
      'usage',
      ['00:10', '01:10', '02:10', '03:10'].map((time) => ({ key: 'a', units: 1, at: `2021-01-01T${time}:00Z` }))
    );
    await api.post('/v1/solutions/priced/sessions/flush', { targets: [{ stream: 'usage', function: 'hourly' }] });
    const query = { queryType: 'resultValues', solution: 'priced', stream: 'usage', values: ['units'] };
    await page.goto(`${explore(query)}&from=2021-01-01T01:00:00.000Z&to=2021-01-01T04:00:00.000Z`);
    await expect(answerOf(page).locator('canvas')).toBeVisible();
    const notes = answerOf(page).getByRole('note');
    await expect(notes).toHaveCount(0);

    await type(page, 'Step', '2 hours');
    await expect(answerOf(page).getByRole('alert')).toContainText('or a duration such as 15m');
    await type(page, 'Step', '2h');
    await expect(notes).toHaveText([
      /The step \(2h\) is wider than the period \(hour\)/,
      /The first point is incomplete/,
    ]);

    await choose(page, 'Show', /^Total/);
    await expect(numbersOf(page)).toHaveText(['a 3']);
    expect(storedIn(page)).not.toHaveProperty('step');
  });

  test('only what the query accepts is offered, also when an older list answers late', async ({ page, api }) => {
    await api.define(PRICED);
    await page.goto(explore({ queryType: 'resultValues', solution: 'priced', stream: 'usage' }));
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route('**/api/ds/query*', async (route) => {
      const [{ of, draft }] = route.request().postDataJSON().queries;
      if (of === 'values' && draft.queryType === 'resultValues') {
        await released;
      }
      await route.continue();
    });
    const values = page.getByRole('combobox', { name: 'Values', exact: true });
    const asking = page.waitForRequest((request) => request.postData()?.includes('"choices"') ?? false);
    await values.click();
    const asked = await asking;
    await values.press('Escape');

    await choose(page, 'Query', /^This period so far/);
    await values.click();
    await expect(page.getByRole('option')).toHaveText(['units', 'meta.count']);
    release();
    await (await asked.response())?.finished();
    await expect(page.getByRole('option')).toHaveText(['units', 'meta.count']);
    await values.press('Escape');

    await choose(page, 'Query', /^Values of results/);
    await values.click();
    await expect(page.getByRole('option')).toHaveText(['units', 'meta.count', 'cost']);
    await values.press('Escape');

    await choose(page, 'Query', /^Metrics/);
    await page.getByRole('combobox', { name: 'Functions' }).click();
    await expect(page.getByRole('option')).toHaveText(['daily', 'hourly']);
  });

  test('an example of the help runs on the chosen source, and the query is told in a line', async ({ page }) => {
    await page.goto(explore({ queryType: 'sessionValues', solution: 'meter', stream: 'usage' }));
    await page.getByRole('button', { name: 'Show data source help' }).click();

    await page.getByRole('button', { name: 'All events that are held' }).dblclick();

    await expect(numbersOf(page)).toHaveText(['meta.count 4']);
    await expect(page.getByText('Values of open sessions: meta.count of meter / usage')).toBeVisible();
    await expectAccessible(page);
  });

  test('an engine that is down is an error, not a zero', async ({ page, site }) => {
    await page.goto(explore({ queryType: 'metrics' }));
    await expect(numbersOf(page)).toHaveText([/daily 4$/]);

    await site.stopEngine();
    await page.getByRole('button', { name: 'Refresh' }).click();

    await expect(answerOf(page).getByRole('alert')).toContainText('engine');
    await expect(numbersOf(page)).toHaveCount(0);
  });
});

test('Save & test names what is wrong with an external engine', { tag: '@compatibility' }, async ({ page, api }) => {
  const { url } = await api.get<EngineStatus>('/v1/status');
  const { token } = await api.post<NewToken>('/v1/tokens', { name: 'dashboards', role: 'Viewer' });
  const saveAndTest = () => page.getByRole('button', { name: 'Save & test' }).click();

  await page.goto(DATA_SOURCE_SETTINGS);
  await page.getByRole('radio', { name: 'External' }).check();
  await page.getByLabel(/^URL/).fill(url);
  await page.getByLabel(/^Token/).fill('wrong');
  await expectAccessible(page);
  await saveAndTest();
  await expect(page.getByRole('alert')).toContainText(/token/);

  await page.getByRole('button', { name: 'Reset' }).click();
  await page.getByLabel(/^Token/).fill(token);
  await saveAndTest();
  await expect(page.getByRole('status').filter({ hasText: 'is running' })).toBeVisible();

  // The same engine under another name: the saved token is not sent there.
  await page.getByLabel(/^URL/).fill(url.replace('127.0.0.1', 'localhost'));
  await saveAndTest();
  await expect(page.getByRole('alert')).toContainText(/token/);
});
