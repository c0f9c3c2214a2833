import { writeFileSync } from 'node:fs';
import path from 'node:path';

import { zipOf } from '../../engine/formats/testing/zips';

import { jsonLines, tempFolder } from './testing/command';
import { serveEngine } from './testing/engine';
import { ORDERS_CSV, PRICED, SHOP } from './testing/shop';

const cwd = tempFolder({ 'orders.csv': ORDERS_CSV, 'bad.csv': 'plan,price\nbasic\n' });

let engine;
let solutions = 0;

const client = (args, input) => engine.weir(args, { cwd, input });
const revisionOf = async (name) => (await engine.client.history(name)).items[0].revision;
const saying = (code, text) => ({ code, [code === 0 ? 'stdout' : 'stderr']: expect.stringMatching(text) });

/** A solution of its own, with two open sessions. */
async function newShop(more = '') {
  const name = `shop-${++solutions}`;
  const yaml = SHOP.replace('shop', name).replace('field: at }', 'field: at, grace: 1h }') + more;
  await engine.client.putSolution(name, yaml);
  await engine.client.sendEvents(name, 'orders', { body: ORDERS_CSV, contentType: 'text/csv' });
  return { name, yaml };
}

beforeAll(async () => {
  engine = await serveEngine();
});

test('weir apply prints renames, weir history lists revisions, and weir rollback brings one back', async () => {
  const { name, yaml } = await newShop();
  const renamed = yaml.replace('total:', 'spent:');
  expect(await client(['apply', '-'], renamed)).toMatchObject(saying(0, /Renamed the value "total".* to "spent"/));
  expect(jsonLines((await client(['history', name])).stdout)).toMatchObject([{ revision: 2 }, { revision: 1 }]);
  expect((await client(['history', name, '--revision', '1'])).stdout).toBe(yaml);

  expect(await client(['rollback', name, '--to', '1'])).toMatchObject(saying(0, /revision 3\nRenamed/));
  const { items } = await engine.client.sessions(name, 'orders', 'daily', { search: '007' });
  expect(items).toMatchObject([{ values: { total: 0.3 } }]);
});

test('weir apply plans, refuses with the flag that goes on, and then flushes or loses', async () => {
  const { name, yaml } = await newShop();
  const monthly = yaml.replace('period: day', 'period: month');
  expect(await client(['apply', '-', '--plan', '--flush'], monthly)).toMatchObject(saying(0, /Flushes:\n.*2 open/));
  expect(await client(['apply', '-', '--allow-loss'], monthly)).toMatchObject(saying(1, /--flush.*\n.*orders\/daily/));
  expect(await revisionOf(name)).toBe(1);
  expect(await client(['apply', '-', '--flush'], monthly)).toMatchObject(saying(0, /revision 2\nFlushed/));

  expect(await client(['apply', '-'], `name: ${name}`)).toMatchObject(saying(1, /--allow-loss.*\n.*2 results/));
  expect(await client(['apply', '-', '--allow-loss'], `name: ${name}`)).toMatchObject(saying(0, /Deleted 2 results/));
});

test('weir apply with a bad table changes nothing', async () => {
  expect(await client(['apply', '-', '--table', 'prices=bad.csv'], PRICED)).toMatchObject(saying(1, /prices.*Line 2/));
  await expect(engine.client.solution('priced')).rejects.toMatchObject({ status: 404 });
});

test('weir apply takes all of a folder or none, and a second time changes nothing', async () => {
  const { name, yaml } = await newShop();
  const folder = tempFolder({
    'a.yaml': PRICED.replace('name: priced', 'name: first'),
    'a/prices.csv': 'plan,price\nbasic,0.07\n',
    'b.yml': yaml.replace('period: day', 'period: month'),
    'notes.txt': 'no definition',
  });
  expect(await client(['apply', folder])).toMatchObject(saying(1, /b\.yml[^]*Nothing was changed/));
  await expect(engine.client.solution('first')).rejects.toMatchObject({ status: 404 });

  const activity = () => engine.client.call('GET', '/v1/solutions/first/activity');
  expect(await client(['apply', folder, '--flush'])).toMatchObject(saying(0, /Table "prices" has 1 row/));
  const before = await activity();
  expect(await client(['apply', folder])).toMatchObject({ code: 0, stderr: '' });
  expect([await activity(), await revisionOf(name)]).toEqual([before, 2]);

  writeFileSync(path.join(folder, 'c.yaml'), yaml);
  expect(await client(['apply', folder])).toMatchObject(saying(1, /b\.yml and .*c\.yaml both hold the solution/));
});

test("weir apply takes a zip, and tells of its tables' warnings and of what it leaves out", async () => {
  const zip = await zipOf({
    'work/a.yaml': PRICED.replace('name: priced', 'name: zipped'),
    'work/a/prices.csv': 'Prices\n\nplan,price\nbasic,0.07\n',
    'work/fees.csv': '',
  });
  const file = path.join(tempFolder({ 'work.zip': zip }), 'work.zip');
  expect(await client(['apply', file, '--plan'])).toMatchObject(saying(0, /prices is new, with 1 row/));
  expect(await client(['apply', file])).toMatchObject({
    ...saying(0, /Table "prices" has 1 row/),
    stderr: expect.stringMatching(/work\/fees\.csv is left out[^]*Table "prices": The header is on line 3/),
  });
});

test('weir pause stops a send, which says so and goes on after weir resume', async () => {
  const { name } = await newShop('  - { name: copy, from: orders }\n');
  const send = ['send', name, 'orders.csv', '--retries', '0'];
  expect(await client(['pause', name])).toMatchObject({ code: 0, stdout: `Paused ${name}/orders\n` });
  expect(await client(send)).toMatchObject(saying(1, /"orders" is paused/));
  await client(['resume', name, '--stream', 'orders']);
  expect(await client(send)).toMatchObject(saying(0, /Sent 3 events/));
});

describe('a flow with a deduplicate function, a filter and a branch', () => {
  const FLOW = `name: flow
streams:
  - name: in
    functions: [{ name: once, deduplicate: { by: id } }, { name: some, filter: v != 0 }]
  - { name: checked, from: in, functions: [{ name: small, require: v < 10 }] }
`;
  const EVENTS = 'id,v\na,1\na,1\nb,0\nc,50\n';
  const IN_BRANCH = /Rejected 1 event:\n {2}standard input:5: stream "checked": function "small"/;

  test('is reported by weir send', async () => {
    await engine.client.putSolution('flow', FLOW);
    expect(await client(['send', 'flow', '-'], EVENTS)).toMatchObject({
      ...saying(2, IN_BRANCH),
      stdout: 'Sent 4 events to flow/in\nDropped 1 duplicate among them\n',
    });
  });

  test('is reported by weir run', async () => {
    writeFileSync(path.join(cwd, 'flow.yaml'), FLOW);
    const ran = await client(['run', 'flow.yaml', '-'], EVENTS);
    expect(ran).toMatchObject(saying(2, IN_BRANCH));
    expect(ran.stderr).toContain('Filtered out 1 event in in/some\nDropped 1 duplicate in in/once\n');
  });
});

test('weir send takes only what a file has gained, with an ingest token too, and refuses a changed one', async () => {
  const functions = [{ name: 'sum', aggregate: { values: { v: { op: 'sum', field: 'v' } } } }];
  await engine.client.putSolution('log', JSON.stringify({ name: 'log', streams: [{ name: 's', functions }] }));
  const { token } = await engine.client.call('POST', '/v1/tokens', { json: { name: 'cron', role: 'Ingest' } });
  const log = path.join(cwd, 'log.csv');
  const send = (...args) => client(['send', 'log', 'log.csv', ...args]);

  await client(['send', 'log', '-'], 'v\n100');
  writeFileSync(log, 'v\n100\n1\n');
  expect(await send('--stream', 's', '--token', token)).toMatchObject(saying(0, /Sent 1 event .*\nSkipped 1 event/));

  writeFileSync(log, 'v\n200\n1\n10\n');
  expect(await send()).toMatchObject(saying(1, /Nothing was sent[^]*--from-line 4/));
  await send('--from-line', '4');
  expect((await engine.client.sessions('log', 's', 'sum')).items).toMatchObject([{ values: { v: 111 } }]);
});
