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
  await expect(rowsOf(page, 'Results').first()).not.toContainText('Filled');
  await expect(rowsOf(page, 'Results').last()).toContainText('Filled');
  await expect(page.getByRole('figure', { name: 'avg over time' })).toBeVisible();
  await checkView('filled', page.getByRole('columnheader', { name: 'End' }));
});
