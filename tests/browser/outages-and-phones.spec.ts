import { APP, expect, test } from './fixtures';
import { LOST } from './testing/answers';
import { combobox, countsOf, drawerOf, openTab, step } from './testing/builder';
import { button, rowsOf } from './testing/controls';

const METERS = `
name: meters
streams:
  - name: readings
    keepEvents: 30d
    functions:
      - { name: once, deduplicate: { by: id, within: 1h } }
      - { name: valid, require: total >= 0 }
      - { name: priced, map: { cost: total * 2 } }
      - { name: usage, aggregate: { groupBy: meter, period: month, values: { used: { op: sum, field: total } } } }
`;
const STREAMS = `${APP}/solutions/meters/streams`;

test.beforeEach(({ api }) => api.define(METERS));

test('counts keep their words whole, and the tabs and the search fit a phone', async ({ page, api }) => {
  const events = Array.from({ length: 1200 }, (_, index) => ({ id: index % 1100, meter: 'a', total: 1 }));
  await api.send('meters', 'readings', events);
  await page.setViewportSize({ width: 1200, height: 800 });
  await page.goto(STREAMS);
  await expect(countsOf(page, 'once')).toContainText(['1,200 in', 'passed on', 'duplicate']);
  const heights = await countsOf(page, 'once').evaluateAll((rows) => rows.map((row) => row.clientHeight));
  expect(Math.max(...heights)).toBeLessThan(30);

  await page.setViewportSize({ width: 400, height: 800 });
  await expect(page.getByRole('tab', { name: 'YAML' })).toBeInViewport({ ratio: 1 });
  await openTab(page, 'Events');
  await expect(rowsOf(page, 'Events').first()).toBeVisible();
  await expect(button(page, 'Search')).toBeInViewport({ ratio: 1 });
});

test('a save whose answer was lost shows once the connection is back', async ({ page, faults }) => {
  faults.allow(LOST);
  await page.goto(STREAMS);
  await button(page, 'usage').click();
  await combobox(drawerOf(page), 'Period').click();
  await page.keyboard.type('day');

  let isCut = false;
  await page.route(/resources\/v1/, async (route) => {
    if (!isCut && route.request().headers()['idempotency-key']) {
      await route.fetch();
      isCut = true;
    }
    await (isCut ? route.abort() : route.continue());
  });
  await button(drawerOf(page), 'Save').click();
  await expect(page.getByText('It is not known whether this was done')).toBeVisible();
  await button(drawerOf(page), 'Close').last().click();
  await openTab(page, 'YAML');
  await expect(page.getByText('What is shown below may be out of date.')).toBeVisible();

  await page.unrouteAll({ behavior: 'wait' });
  await openTab(page, 'Streams');
  await expect(step(page, 'usage')).toContainText('each day');
  await expect(page.getByText('The engine is not answering')).toBeHidden();
});
