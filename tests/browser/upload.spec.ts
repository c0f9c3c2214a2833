import { gzipSync } from 'node:zlib';

import { rowsXml, sample, workbookOf } from '../../engine/decode/containers/testing/files';

import { APP, expect, test } from './fixtures';
import { choose, chooseFile, drawerOf, saveDrawer, upload } from './testing/builder';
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

test.describe('files that are not text', () => {
  const SUMMING = `
name: kinds
streams:
  - name: rows
    functions:
      - { name: total, aggregate: { values: { sum: { op: sum, field: x } } } }
`;
  const fileOf = (name: string, buffer: Buffer) => ({ name, mimeType: 'application/octet-stream', buffer });
  const book = fileOf(
    'log.xlsx',
    workbookOf({ Notes: rowsXml(['by hand']), Data: rowsXml(['Log'], ['id', 'x'], ['a', 0.1]) })
  );

  test('an upload counts each kind once, and loads its reader only then', async ({ page, api }) => {
    const scripts = new Set<string>();
    page.on('request', (request) => request.resourceType() === 'script' && scripts.add(request.url()));
    await api.define(SUMMING);
    await page.goto(`${APP}/solutions/kinds/streams`);

    for (const [file, count] of [
      [fileOf('log.csv.gz', Buffer.concat([gzipSync('id,x\na,1000\n'), gzipSync('b,2000\n')])), '2 events'],
      [fileOf('log.parquet', sample('series-zstd.parquet')), '120 events'],
      [book, '1 event'],
    ] as const) {
      await expect(button(page, 'Upload a file').first()).toBeVisible();
      const loaded = scripts.size;
      await upload(page, file);
      await expect(drawerOf(page)).toContainText(`${count} accepted`);
      expect(scripts.size).toBeGreaterThan(loaded);
      await button(page, 'Done').click();
      await upload(page, file);
      await expect(drawerOf(page)).toContainText(`Skipped ${count}`);
      await button(page, 'Done').click();
    }
    await upload(page, fileOf('cut.xlsx', book.buffer.subarray(0, -30)));
    await expect(drawerOf(page)).toContainText('damaged or cut short');
    expect(await api.get('/v1/solutions/kinds/streams/rows/functions/total/sessions')).toMatchObject({
      items: [{ values: { sum: 4517.35 } }],
    });
  });

  test('a workbook serves as a table, and as a sample to try', async ({ page, api }) => {
    const drawer = drawerOf(page);
    await api.define(`
name: sheets
tables: [{ name: log, file: { sheet: Data } }]
streams:
  - name: rows
    file: { sheet: Data }
    functions:
      - { name: total, aggregate: { values: { sum: { op: sum, field: x } } } }
`);
    await page.goto(`${APP}/solutions/sheets/streams`);
    await button(page, 'total').click();
    await chooseFile(button(drawer, 'Choose a sample file'), book);
    await expect(drawer).toContainText('Sample: 1 event of log.xlsx, with 2 fields');
    await button(page, 'Try with the sample').click();
    await expect(drawer.getByRole('cell', { name: '0.1', exact: true })).toBeVisible();
    await choose(drawer, 'Period', 'day');
    await saveDrawer(page);

    // Saving in the builder has kept the table's settings.
    await button(page, 'Add table').click();
    await chooseFile(button(drawer, 'Choose a file'), book);
    await button(drawer, 'Save').click();
    await expect(drawer).toContainText('In log: The header is on line 2');
    await saveDrawer(page, 'Save all the same');
    expect(await api.get('/v1/solutions/sheets/tables/log')).toMatchObject({ items: [{ id: 'a', x: 0.1 }] });
  });
});

test('a joined file with units, in UTF-16, gives the same sum when it is tried and uploaded', async ({ page, api }) => {
  await api.define(`
name: joined
streams:
  - name: rows
    file: { skipRows: 1 }
    functions: [{ name: total, aggregate: { groupBy: id, values: { sum: { op: sum, field: v } } } }]
`);
  const lines = ['\ufeffLogger 7', 'id,v,w', ',kWh,kW', 'a,100,5', 'w,v,id', 'kW,kWh,', '6,23,a'];
  const drawer = drawerOf(page);
  await page.goto(`${APP}/solutions/joined/streams`);
  await button(page, 'total').click();
  const file = { name: 'log.txt', buffer: Buffer.from(lines.join('\r\n'), 'utf16le') };
  await chooseFile(button(drawer, 'Choose a sample file'), file);
  await button(page, 'Try with the sample').click();
  await expect(drawer.getByRole('cell', { name: '123', exact: true })).toBeVisible();
  await button(drawer, 'Cancel').click();

  await upload(page);
  await expect(drawer).toContainText('2 events accepted');
  const sessions = await api.get('/v1/solutions/joined/streams/rows/functions/total/sessions');
  expect(sessions).toMatchObject({ items: [{ values: { sum: 123 } }] });
});
