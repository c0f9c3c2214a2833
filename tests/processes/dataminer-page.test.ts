import { readFileSync } from 'node:fs';
import path from 'node:path';

import { parse } from 'yaml';

import { jsonLines, tempFolder, weir } from './testing/command';
import { serveEngine } from './testing/engine';
import { introduce, topologyAt } from './testing/merging';

const PAGE = readFileSync(path.resolve(__dirname, '../../docs/dataminer.md'), 'utf8');

const blocksOf = (language) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\n(.*?\n)\`\`\``, 'gms'))].map(([, text]) => text);

const [backEnd, frontEnd] = blocksOf('yaml');
const [regions, modems] = blocksOf('csv');
const [header, ...lines] = modems.trim().split('\n');

/** The page's table of results, as the KPIs of each node. */
function shownKpis() {
  const table = /^\| KPI .*?\n\n/ms.exec(PAGE)[0].trim().split('\n');
  const [names, , ...rows] = table.map((line) => line.match(/[^|`\s]+/g));
  const kpisAt = (column) => Object.fromEntries(rows.map((row) => [row[0], JSON.parse(row[column])]));
  return Object.fromEntries(names.slice(1).map((name, at) => [name, kpisAt(at + 1)]));
}

const kpisOf = (nodes) =>
  Object.fromEntries(nodes.filter(({ level }) => level !== 'modem').map(({ label, kpis }) => [label, kpis]));

test('the example gives the table on the page', async () => {
  const cwd = tempFolder({ 'access.yaml': backEnd, 'regions.csv': regions, 'modems.csv': modems });
  const { code, stdout, stderr } = await weir(blocksOf('sh')[0].trim().split(' ').slice(2), { cwd });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(kpisOf(jsonLines(stdout))).toEqual(shownKpis());
});

test('the front end gives the same from two back ends, and follows a threshold through the rename of its level', async () => {
  const [front, ...backs] = await Promise.all([0, 1, 2].map(() => serveEngine()));
  const send = (back, stream, body) => back.client.sendEvents('access', stream, { body, contentType: 'text/csv' });
  const definition = parse(frontEnd);
  for (const [at, back] of backs.entries()) {
    await back.client.putSolution('access', backEnd);
    await send(back, 'regions', regions);
    await send(back, 'modems', [header, ...lines.filter((_, line) => line % 2 === at)].join('\n'));
    const { remotes } = definition.topologies[0].merge;
    remotes[at] = await introduce(front, remotes[at].name, back);
  }
  await front.client.putSolution('access', JSON.stringify(definition));
  const quality = topologyAt(front, 'access', 'quality');
  expect(await quality.merge()).toMatchObject([{ state: 'ok' }, { state: 'ok' }]);

  const merged = kpisOf([...(await quality.nodes('region')), ...(await quality.nodes('all'))]);
  expect(Object.keys(merged)).toEqual(['north', 'south', 'all']);
  expect(shownKpis()).toMatchObject(merged);

  const [back] = backs;
  const renamed = backEnd.replace(/(name|parentLevel): region\b/g, '$1: area').replace('name: noisy', 'name: poor');
  const plan = await back.client.call('PUT', '/v1/solutions/access', { query: { dryRun: true }, json: parse(renamed) });
  expect(JSON.stringify(plan)).toContain('"from":"noisy","to":"poor"');
  await back.client.putSolution('access', renamed);
  await send(back, 'regions', 'region,minSnr\nsouth,23');
  expect(kpisOf(await topologyAt(back, 'access', 'quality').nodes('area'))).toMatchObject({ south: { poor: 1 } });
}, 120_000);
