import { APP, expect, test } from './fixtures';
import { drawerOf, upload } from './testing/builder';
import { button } from './testing/controls';

const FLOW = `
name: growing
streams:
  - name: rows
    functions: [{ name: some, filter: v > 0 }]
  - name: summed
    from: rows
    functions:
      - { name: small, require: v < 1000 }
      - { name: total, aggregate: { values: { sum: { op: sum, field: v } } } }
`;

const csv = (...rows: string[]) => ({
  name: 'log.csv',
  mimeType: 'text/csv',
  buffer: Buffer.from(['id,v', ...rows, ''].join('\n')),
});

test('an upload sends what a file has gained, and refuses one that was changed', async ({ page, api }) => {
  await api.define(FLOW);
  await page.goto(`${APP}/solutions/growing/streams`);
  await upload(page, csv('a,100'));
  await button(page, 'Done').click();

  await upload(page, csv('a,100', 'b,1', 'c,5000'));
  await expect(drawerOf(page)).toContainText(/1 event accepted, 1 rejected. Skipped 1 event/);
  await expect(drawerOf(page)).toContainText('Line 4, in small of the branch summed');
  await button(page, 'Done').click();

  await upload(page, csv('a,100', 'b,2', 'c,5000', 'd,10'));
  await expect(drawerOf(page)).toContainText(/Nothing was sent.*new rows begin on line 5/);
  await page.getByLabel('Send from line').fill('5');
  await button(page, 'Upload').click();
  await expect(drawerOf(page)).toContainText('1 event accepted');
  expect(await api.get('/v1/solutions/growing/streams/summed/functions/total/sessions')).toMatchObject({
    items: [{ values: { sum: 111 } }],
  });
});
