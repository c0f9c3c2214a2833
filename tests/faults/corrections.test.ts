import { jsonLines, until } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

const [DAYS, CUSTOMERS] = [4, 20_000];
const JOB = '/v1/solutions/shop/jobs/1';

function definitionAt(price: number) {
  const aggregate = (groupBy) => ({ groupBy, period: 'day', values: { cost: { op: 'sum', field: 'cost' } } });
  const functions = [
    { name: 'priced', map: { cost: `units * ${price}` } },
    { name: 'daily', aggregate: aggregate(['customer']) },
  ];
  return JSON.stringify({
    name: 'shop',
    streams: [
      { name: 'usage', time: { field: 't' }, keepEvents: '400d', functions },
      { name: 'total', from: 'usage', functions: [{ name: 'all', aggregate: aggregate([]) }] },
    ],
  });
}

it('finishes a recomputation through kill -9, and never shows a period half done', async () => {
  const engine = await serveEngine();
  const { client } = engine;
  await client.putSolution('shop', definitionAt(1));
  for (let day = 1; day <= DAYS; day++) {
    const rows = Array.from({ length: CUSTOMERS }, (_, customer) => `${customer},2024-05-0${day},1\n`);
    await client.sendEvents(
      'shop',
      'usage',
      { body: `customer,t,units\n${rows.join('')}`, contentType: 'text/csv' },
      { backfill: 'may' }
    );
  }
  await client.endBackfill('shop', 'may');
  await client.putSolution('shop', definitionAt(2));
  const totals = async () => (await client.results('shop', 'total')).items.map(({ cost }) => cost / CUSTOMERS).sort();

  await client.call('POST', '/v1/solutions/shop/streams/usage/recompute', { json: { apply: true } });
  const statesAtKill = [];
  for (const daysDone of [0, 1, 2]) {
    await until(async () => {
      const seen = await totals();
      expect(seen.filter((price) => price === 1 || price === 2)).toHaveLength(DAYS);
      return seen.filter((price) => price === 2).length >= daysDone;
    });
    statesAtKill.push((await client.call('GET', JOB)).state);
    await engine.restart();
  }
  await until(async () => (await client.call('GET', JOB)).endedAt);

  expect(statesAtKill.slice(0, 2)).toEqual(['running', 'running']);
  expect(await client.call('GET', JOB)).toMatchObject({
    state: 'done',
    events: DAYS * CUSTOMERS,
    totals: { changed: DAYS * CUSTOMERS + DAYS, new: 0, withdrawn: 0 },
  });
  expect(await totals()).toEqual([2, 2, 2, 2]);
  const results = jsonLines((await engine.weir(['results', 'shop', '--stream', 'usage'])).stdout);
  expect(results.filter(({ cost, meta }) => cost === 2 && meta.revision === 2)).toHaveLength(DAYS * CUSTOMERS);
}, 120_000);
