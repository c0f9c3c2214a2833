import { readFileSync } from 'node:fs';
import path from 'node:path';

import { jsonLines, startWeir, tempFolder, until, weir } from './testing/command';
import { ORDERS, ORDERS_CSV, PRICED, SHOP, TOTALS } from './testing/shop';

const PASS_THROUGH = 'name: plain\nstreams: [{ name: events }]';

const BRANCHED = `name: branched
streams:
  - { name: clean, retention: 0 }
  - name: sums
    from: clean
    functions: [{ name: all, aggregate: { values: { sum: { op: sum, field: amount } } } }]
  - name: counts
    from: clean
    functions: [{ name: all, aggregate: { values: { count: { op: count } } } }]
`;

const NETWORK = `name: network
streams: [{ name: sites }, { name: regions }]
topologies:
  - name: coverage
    stream: sites
    levels: [{ name: site, key: site }, { name: region, key: region, label: title, stream: regions }]
    kpis: [{ name: endpoints, op: sum, field: endpoints }]
`;

const ROOMS = `name: rooms
streams:
  - name: comfort
    from: [temperature, humidity]
    functions:
      - name: hourly
        aggregate:
          period: hour
          values: { celsius: { op: avg, field: c }, humid: { op: avg, field: h, where: 'meta.stream == "humidity"' } }
  - { name: temperature, retention: 0, time: { field: t } }
  - name: humidity
    time: { field: t }
    functions: [{ name: minutely, aggregate: { period: minute, values: { h: { op: max, field: h } } } }]
`;

const cwd = tempFolder({
  'rooms.yaml': ROOMS,
  'humidity.csv': 't,h\n2024-05-01T10:00Z,40\n2024-05-01T10:30Z,50\n',
  'shop.yaml': SHOP,
  'misspelt.yaml': SHOP.replace('groupBy', 'groupby'),
  'german.yaml': SHOP.replace(
    '    functions:',
    '    file: { decimal: ",", thousands: ".", encoding: windows-1252 }\n$&'
  ),
  'plain.yaml': PASS_THROUGH,
  'priced.yaml': PRICED,
  'branched.yaml': BRANCHED,
  'network.yaml': NETWORK,
  'orders.csv': ORDERS_CSV,
  'orders.TSV': ORDERS_CSV.replaceAll(',', '\t'),
  'orders.json': JSON.stringify(ORDERS, null, 2),
  'orders.ndjson': ORDERS.map((order) => JSON.stringify(order)).join('\n'),
  'german.csv': Buffer.from(
    `Umsatz\r\n\r\n${ORDERS_CSV.replaceAll(',', ';').replaceAll('.', ',').replace('1234', '1.234')}`,
    'latin1'
  ),
  'prices.csv': 'Plan,Price\nbasic,0.07\n',
  'regions.csv': 'region,title\nn,North\n',
});

const run = (args, options) => weir(['run', ...args], { cwd, ...options });

describe('weir run', () => {
  test.each(['orders.csv', 'orders.TSV', 'orders.json', 'orders.ndjson'])(
    'reads %s, by name or piped in',
    async (file) => {
      const named = await run(['shop.yaml', file]);
      expect(named).toMatchObject({ code: 0, stderr: '' });
      expect(jsonLines(named.stdout)).toMatchObject(TOTALS);
      expect(await run(['shop.yaml', '-'], { input: readFileSync(path.join(cwd, file)) })).toEqual(named);
    }
  );

  test("reads a spreadsheet's export by the stream's settings, and without them names the setting", async () => {
    expect(jsonLines((await run(['german.yaml', 'german.csv'])).stdout)).toMatchObject(TOTALS);
    expect(await run(['shop.yaml', 'german.csv'])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('file.encoding'),
    });
  });

  test('rejects bad events alone, sums them up with their lines, and can keep them', async () => {
    const input = `${ORDERS_CSV}2024-03-01T13:00:00Z,a,many\n2024-03-01T13:00:00Z,a,few\ncut short\n`;
    const { code, stdout, stderr } = await run(['shop.yaml', '-', '--rejected', 'rejected.ndjson'], { input });

    expect(code).toBe(2);
    expect(jsonLines(stdout)).toMatchObject(TOTALS);
    expect(stderr).toContain('Rejected 3 events');
    expect(stderr).toMatch(/standard input:5: function "daily": .*"amount".*"many".* \(and 1 more like it\)/);
    expect(stderr).toContain('standard input:7: the header on line 1 has 3 columns');
    const kept = jsonLines(readFileSync(path.join(cwd, 'rejected.ndjson'), 'utf8'));
    expect(kept.sort((a, b) => a.line - b.line)).toMatchObject([
      { line: 5, function: 'daily', event: { amount: 'many' } },
      { line: 6 },
      { line: 7, function: null, event: 'cut short' },
    ]);
  });

  test('reports a field that no event has', async () => {
    const { stderr } = await run(['shop.yaml', '-'], {
      input: '{"at":"2024-03-01T10:00:00Z","customer":"a","Amount":1}',
    });
    expect(stderr).toBe('standard input: No event has the field "amount"; did you mean "Amount"?\n');
  });

  test('takes reference tables', async () => {
    const { stdout } = await run(['priced.yaml', '-', '--table', 'prices=prices.csv'], {
      input: 'plan,units\nbasic,100',
    });
    expect(jsonLines(stdout)).toEqual([{ plan: 'basic', units: 100, price: 0.07, cost: 7 }]);
  });

  test('prints every branch, or one', async () => {
    const printed = async (...args) => jsonLines((await run(['branched.yaml', 'orders.csv', ...args])).stdout);
    expect(await printed()).toMatchObject([{ sum: 1234.8 }, { count: 3 }]);
    expect(await printed('--stream', 'counts')).toMatchObject([{ count: 3 }]);
    expect(await printed('--only', 'clean')).toEqual(ORDERS);
  });

  test('joins the files of several streams, and asks which stream a file is for', async () => {
    const input = 't,c\n2024-05-01T10:10Z,20';
    const joined = await run(['rooms.yaml', '-', '--input', 'humidity=humidity.csv'], { input });
    expect([joined.stderr, jsonLines(joined.stdout)]).toMatchObject(['', [{ celsius: 20, humid: 45 }]]);
    expect((await run(['rooms.yaml', '-'], { input })).stderr).toContain('reads "temperature" and "humidity"');
  });

  test('prints the nodes of a topology, whose levels may have files of their own', async () => {
    const input = 'site,region,endpoints\na,n,2\nb,n,3';
    const { stdout } = await run(['network.yaml', '-', '--kpis', '--input', 'regions=regions.csv'], { input });
    const nodes = jsonLines(stdout);
    expect(nodes).toHaveLength(3);
    expect(nodes.find(({ level }) => level === 'region')).toMatchObject({ label: 'North', kpis: { endpoints: 5 } });
  });

  test('prints before a JSON array has ended, and ends quietly when its reader does', async () => {
    const command = startWeir(['run', 'plain.yaml', '-'], { cwd });
    command.child.stdin.write('[{"sequence":1},{"sequence":2},');
    await until(() => command.stdout === '{"sequence":1}\n{"sequence":2}\n');
    command.child.stdout.destroy();
    command.child.stdin.write('{"sequence":3},');
    expect(await command.ended).toMatchObject({ code: 0, stderr: '' });
  });

  test('runs a file that is larger than its memory', async () => {
    const order = JSON.stringify({ ...ORDERS[0], note: 'x'.repeat(1000) });
    const input = `[${Array(120_000).fill(order)}]`;
    const { stdout } = await run(['shop.yaml', '-'], { input, env: { NODE_OPTIONS: '--max-old-space-size=64' } });
    expect(jsonLines(stdout)).toMatchObject([{ total: 12_000 }]);
  });

  test.each([
    ['shop.yaml none.csv', 'none.csv: no such file or directory'],
    ['shop.yaml .', '.: illegal operation on a directory'],
    ['shop.yaml orders.csv --stream order', 'no stream "order"; did you mean "orders"?'],
    ['shop.yaml orders.csv --format json', 'orders.csv: The JSON is not valid on line 1'],
    ['shop.yaml orders.csv --kpis', 'the solution has none'],
    ['shop.yaml orders.csv --rejected orders.csv', 'orders.csv: file already exists'],
    ['priced.yaml orders.csv', 'give --table "prices=FILE"'],
    ['priced.yaml orders.csv --table price=prices.csv', 'did you mean "prices"?'],
    ['- -', 'Only one file can be standard input'],
  ])('fails on %s', async (args, message) => {
    expect(await run(args.split(' '))).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });
});

test('weir check gives the file, line, column, path and cause, and goes on to the next file', async () => {
  expect(await weir(['check', 'misspelt.yaml', 'shop.yaml'], { cwd })).toEqual({
    code: 1,
    stdout: 'shop.yaml: "shop" is valid, with 1 stream\n',
    stderr:
      'misspelt.yaml:8:11: streams[0].functions[0].aggregate.groupby: unknown key "groupby"; did you mean "groupBy"?\n',
  });
});
