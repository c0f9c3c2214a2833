import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';

import { parse } from 'yaml';

import { until } from './testing/command';
import { serveEngine } from './testing/engine';

const cwd = path.resolve(__dirname, '../..');
const read = (file) => readFileSync(path.join(cwd, file), 'utf8');
const PAGE = read('docs/billing.md');

const blocksOf = (language) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)\n\`\`\``, 'gms'))].map(([, text]) => text);

/** The words after `npx weir`, as a shell splits them. */
const argumentsOf = (line) => [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(2);

/** "…" stands for anything within a line. */
const patternOf = (line) => new RegExp(line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*'));

test('the billing page prints what it shows, and both of its outputs end at the corrected invoice', async () => {
  const engine = await serveEngine();
  const isCustomer = ({ customer }) => customer === 'ginkgo-travel';
  const lines = async () => (await engine.client.call('GET', '/v1/solutions/billing/streams/usage/results')).items;
  const shown = blocksOf('text');
  expect(shown).toHaveLength(5);

  let key = '';
  for (const [step, commands] of blocksOf('sh').entries()) {
    let printed = '';
    for (const command of commands.split('\n')) {
      const { code, stdout, stderr } = await engine.weir(argumentsOf(command.replace('KEY', key)), { cwd });
      expect({ command, code, stderr }).toMatchObject({ code: 0 });
      printed += stdout;
    }
    shown[step].split('\n').forEach((line) => expect(printed).toMatch(patternOf(line)));
    key ||= (await lines()).find(isCustomer).meta.key;
  }
  expect(await lines()).toMatchObject([
    { customer: 'cedar-health', cost: 700, meta: { revision: 1 } },
    { customer: 'ginkgo-travel', cost: 700, meta: { revision: 4, key } },
  ]);

  const costs = { '/invoices': [], '/ledger': [] };
  const receiver = createServer(async (request, response) => {
    costs[request.url].push(...[await json(request)].filter(isCustomer).map(({ cost }) => cost));
    response.end();
  }).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const outputs = blocksOf('yaml')[0].replaceAll(/https:\/\/[^/]+/g, `http://127.0.0.1:${receiver.address().port}`);
  const definition = parse(read('provisioning/solutions/billing.yaml'));
  Object.assign(definition.streams[0], parse(outputs));
  await engine.client.call('PUT', '/v1/solutions/billing', { json: definition });

  await until(() => Object.values(costs).every((got) => got.length >= 4));
  expect(costs).toEqual({ '/invoices': [880, 990, 770, 700], '/ledger': [880, 110, -220, -70] });
  receiver.close();
}, 120_000);
