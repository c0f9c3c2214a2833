import { rangesIn } from '../../decode/containers/container';
import { readSolutionZip } from '../../formats/solution-zip';
import { ADMIN_TOKEN, S, TestEngine } from '../../testing/test-engine';

const YAML = `name: test # kept
tables:
  - { name: prices, file: { decimal: ',', text: [code], skipRows: 1, records: note } }
streams:
  - name: s
    functions:
      - { name: price, lookup: { table: prices, by: code, fields: [price, note] } }
      - { name: f, aggregate: { groupBy: note, values: { total: { op: sum, field: price } } } }
topologies:
  - name: all
    stream: s
    levels: [{ name: note, key: note }, { name: top }]
    kpis: [{ name: total, op: sum, field: total }]
`;
const PRICES = 'code;price;note\n-;EUR;-\n007;12345678901234567890,123;=1+1\n7;0,10;@x\n';
const CSV = { 'content-type': 'text/csv' };

const csv = (name, text) => ({ name, format: 'csv', base64: Buffer.from(text).toString('base64') });

async function exported(engine) {
  const response = await fetch(`${engine.url}${S}/export`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  const { solutions } = await readSolutionZip(rangesIn(Buffer.from(await response.arrayBuffer())));
  const { yaml, tables } = solutions[0]!;
  return {
    yaml,
    tables: tables.map(({ bytes, ...rest }) => ({ ...rest, base64: Buffer.from(bytes).toString('base64') })),
  };
}

async function holding(source) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', `${S}/source`, source);
  return engine;
}

test('an export gives the same numbers in an empty engine, and changes nothing in its own', async () => {
  const large = csv('large', `id,name\n${Array.from({ length: 9000 }, (_, at) => `0${at},name ${at}\n`).join('')}`);
  const first = await holding({ yaml: YAML, tables: [csv('prices', PRICES), large] });
  const source = await exported(first);
  expect(source.yaml).toBe(YAML);

  for (const engine of [first, await holding(source)]) {
    await engine.send({ code: '007' }, { code: '007' }, { code: '7' });
    await engine.act('flush');
    const { text } = await engine.call('GET', `${S}/streams/s/results`);
    expect(text.match(/"note":"[^"]*","total":[\d.]+/g)).toEqual([
      '"note":"=1+1","total":24691357802469135780.246',
      '"note":"@x","total":0.1',
    ]);
    expect(await engine.items('/tables')).toMatchObject([{ name: 'large', rows: 9000 }, { name: 'prices' }]);
  }
  expect((await first.ok('PUT', `${S}/source?dryRun=true`, source)).tables).toBeUndefined();
});

test("an Admin's export has no webhook's URL", async () => {
  const yaml = 'name: test\nstreams: [{ name: s, outputs: [{ name: o, webhook: { url: "http://127.0.0.1:9/k3y" } }] }]';
  const engine = await holding({ yaml });
  expect((await engine.ok('GET', `${S}/source`)).yaml).toContain('k3y');
  expect((await exported(engine)).yaml.replace(/hidden-\w+/, 'k3y')).toBe(yaml);
  expect((await exported(engine)).yaml).not.toContain('k3y');
});

test("a plan and an upload give the reader's warnings", async () => {
  const engine = await holding({ yaml: 'name: test', tables: [csv('t', 'a,b\nx,1\n')] });
  const text = 'a;b\nx;1,5\ny;2\n';
  const warnings = [expect.stringContaining('"b" is "1,5" on line 2, which is taken as text')];
  const plan = await engine.ok('PUT', `${S}/source?dryRun=true`, { yaml: 'name: test', tables: [csv('t', text)] });
  expect(plan.tables).toEqual([{ name: 't', rows: 2, replaces: 1, warnings }]);
  expect(await engine.ok('PUT', `${S}/tables/t`, text, CSV)).toMatchObject({ rows: 2, warnings });
});

test('a trial reads the tables that come with it, and gives the KPIs', async () => {
  const engine = await TestEngine.start();
  const sample = { stream: 's', format: 'json', sample: '[{"code":"7"},{"code":"7"}]' };
  const trial = await engine.ok('POST', '/v1/try', { definition: YAML, tables: [csv('prices', PRICES)], ...sample });
  const kpis = { total: 0.2 };
  expect(trial.topologies).toMatchObject([
    {
      name: 'all',
      nodes: 2,
      shown: [
        { level: 'top', kpis },
        { level: 'note', key: '@x', kpis },
      ],
    },
  ]);
});
