import type { Locator } from '@playwright/test';
import { parse } from 'yaml';

import { APP, expect, test } from './fixtures';
import {
  addFunction,
  choose,
  countsOf,
  drawerOf,
  group,
  openTab,
  saveDrawer,
  step,
  textbox,
  yamlOf,
} from './testing/builder';
import { button, rowsOf } from './testing/controls';
import { checkView } from './testing/looks';

async function paste(drawer: Locator, events: object[]) {
  await button(drawer, 'Paste a sample').click();
  await drawer.getByRole('textbox', { name: /^Sample events/ }).fill(JSON.stringify(events));
  await button(drawer, 'Use this sample').click();
}

const at = (minute: number) => `2026-01-05T10:0${minute}:00Z`;

test('drawers split a list and take the sliding rate of a counter', async ({ page, api }) => {
  const drawer = drawerOf(page);
  const batch = { port: 'a', readings: [4294967290, 54].map((octets, minute) => ({ t: at(minute), octets })) };
  await api.define('name: net\nstreams: [{ name: polls, time: { field: t } }]');
  await page.goto(`${APP}/solutions/net/streams`);

  await addFunction(page, 'Unnest');
  await paste(drawer, [batch]);
  await choose(drawer, 'List', 'readings');
  await saveDrawer(page);

  await addFunction(page, 'Aggregate');
  await choose(drawer, 'Group by', 'port');
  const value = group(drawer, 'value 1');
  await textbox(value, 'Name').fill('rate');
  await choose(value, 'Operation', /^Rate/);
  await choose(value, 'Field', 'octets');
  await choose(value, 'Per', 'minute');
  await choose(value, 'Overflows at', '32 bits');
  await button(drawer, 'Sliding, filled and shifted periods').click();
  await choose(drawer, 'Slide every', 'minute');
  await textbox(drawer, 'Fill for').fill('5m');
  await button(drawer, 'Try with the sample').click();
  await expect(rowsOf(page, 'Output of aggregate').nth(1)).toContainText(/09:02:00.*10:02:00.*a60$/);
  await checkView('tried', rowsOf(page, 'Output of aggregate'));
  await saveDrawer(page);

  expect(parse(await yamlOf(api, 'net')).streams[0].functions).toEqual([
    { name: 'unnest', unnest: 'readings' },
    {
      name: 'aggregate',
      aggregate: {
        groupBy: ['port'],
        period: 'hour',
        every: 'minute',
        fill: { for: '5m' },
        values: { rate: { op: 'rate', field: 'octets', per: 'minute', wrap: 32 } },
      },
    },
  ]);
  await api.send('net', 'polls', [batch]);
  await expect(countsOf(page, 'unnest').last()).toHaveText('2 items out');
  await checkView('chain', step(page, 'aggregate').getByText('the last hour every minute, filled for 5m'));
});

test('a join is tried with a sample of each source, and its results list the events of either', async ({
  page,
  api,
}) => {
  const drawer = drawerOf(page);
  await api.define(`name: plant
streams:
  - { name: power, time: { field: t }, keepEvents: 30d }
  - { name: flow, time: { field: t }, keepEvents: 30d }
  - name: both
    from: power
    functions:
      - { name: sum, aggregate: { period: hour, values: { kw: { op: sum, field: kw }, litres: { op: sum, field: litres } } } }`);
  await page.goto(`${APP}/solutions/plant/streams`);
  await button(page, 'Settings').last().click();
  await choose(drawer, 'Input', 'flow');
  await paste(drawer, [{ t: at(0), kw: 7 }]);
  await choose(drawer, 'Sample of', 'flow');
  await paste(drawer, [{ t: at(1), litres: 30 }]);
  await checkView('join', drawer.getByText('Sample: 1 event'));
  await button(drawer, 'Try with the sample').click();
  await expect(rowsOf(page, 'Output of sum')).toHaveText([/730$/]);
  await saveDrawer(page);
  await expect(page.getByText('The results of power and flow')).toBeVisible();

  await api.send('plant', 'power', [{ t: at(0), kw: 7 }]);
  await api.send('plant', 'flow', [{ t: at(1), litres: 30 }]);
  await api.post('/v1/solutions/plant/sessions/flush', { targets: [{ stream: 'both', function: 'sum' }] });
  await page.goto(`${APP}/solutions/plant/results?stream=both`);
  await button(page, 'Open').click();
  await choose(drawer, 'Sent to', 'flow');
  await expect(rowsOf(page, 'Counted events')).toHaveText([/30$/]);
});

test('a silent group has an empty session, and filled results', async ({ page, api }) => {
  await api.define(`name: hosts
streams:
  - name: load
    time: { field: t }
    functions:
      - { name: recent, aggregate: { groupBy: host, period: 2h, every: hour, fill: { for: 1d }, values: { avg: { op: avg, field: v } } } }`);
  await api.send('hosts', 'load', [{ host: 'a', v: 5, t: new Date(Date.now() - 4 * 3_600_000).toISOString() }]);
  await api.post('/v1/solutions/hosts/sessions/flush', { targets: [{ stream: 'load', function: 'recent' }] });

  await page.goto(`${APP}/solutions/hosts/inspect`);
  await expect(rowsOf(page, 'Sessions')).toHaveText([/Empty/]);
  await checkView('empty-session', page.getByText('the events of one step'));
  await openTab(page, 'Results');
  await expect(rowsOf(page, 'Results').last()).not.toContainText('Filled');
  await expect(rowsOf(page, 'Results').first()).toContainText('Filled');
  await expect(page.getByRole('figure', { name: 'avg over time' })).toBeVisible();
  await checkView('filled', page.getByRole('columnheader', { name: 'End' }));
});

test('a drawer shifts days by an offset, and a mistaken one can be corrected', async ({ page, api }) => {
  const drawer = drawerOf(page);
  await api.define('name: gas\nstreams: [{ name: flow, time: { field: t } }]');
  await page.goto(`${APP}/solutions/gas/streams`);
  await addFunction(page, 'Aggregate');
  await paste(drawer, [{ t: '2026-01-05T05:00:00Z' }]);
  await choose(drawer, 'Period', 'day');
  await button(drawer, 'Sliding, filled and shifted periods').click();
  await textbox(drawer, 'Offset').fill('six');
  await button(drawer, 'Save').click();
  await checkView('offset', drawer.getByRole('alert').filter({ hasText: /duration/ }));
  await textbox(drawer, 'Offset').fill('6h');
  await button(drawer, 'Try with the sample').click();
  await expect(rowsOf(page, 'Output of aggregate')).toHaveText([/^2026-01-04T06:00:00/]);
  await saveDrawer(page);
  await expect(step(page, 'aggregate')).toContainText('Each day, shifted by 6h');
});

test("a drawer makes a KPI that tests each leaf against its parent's limit", async ({ page, api }) => {
  const drawer = drawerOf(page);
  await api.define(`name: grid
streams: [{ name: modems }, { name: regions }]
topologies:
  - name: quality
    stream: modems
    levels: [{ name: modem, key: id }, { name: region, key: region, stream: regions }]
    kpis: [{ name: modems, op: count }]`);
  await page.goto(`${APP}/solutions/grid/streams`);
  await button(page, 'Add KPI').click();
  await textbox(drawer, 'Name').fill('over');
  await choose(drawer, 'Operation', /^Count(?! distinct)/);
  await choose(drawer, 'Test against', 'region');
  await textbox(drawer, 'Only where').fill('load > parent.limit');
  await drawer.getByText('Avoid zero in result').click();
  await textbox(drawer, 'Default value').fill('-1');
  await textbox(drawer, 'Default only if').fill('active');
  await checkView('parent-kpi', textbox(drawer, 'Default only if'));
  await saveDrawer(page);

  await api.send('grid', 'modems', [
    { id: 1, region: 'east', load: 7 },
    { id: 2, region: 'north', load: 7 },
  ]);
  await api.send('grid', 'regions', [
    { region: 'east', limit: 5, active: true },
    { region: 'north', limit: 9, active: true },
  ]);
  await page.getByRole('link', { name: 'View KPIs' }).click();
  const overOf = (name: RegExp) => page.getByRole('row', { name }).getByRole('cell').nth(-2);
  await expect(overOf(/^east/)).toHaveText(/^1.*1 counted/);
  await expect(overOf(/^north/)).toHaveText(/^-1.*0 counted/);
});
