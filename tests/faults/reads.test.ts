import { get } from 'node:http';

import { serveEngine } from '../processes/testing/engine';

const RESULTS = '/v1/solutions/t/streams/s/results';
const DAY = { from: Date.UTC(2024, 5, 1), to: Date.UTC(2024, 5, 2) };
const SUM = { sum: { op: 'sum', field: 'v' } };

async function engineWith(heapMib: number, aggregate) {
  const engine = await serveEngine({ env: { NODE_OPTIONS: `--max-old-space-size=${heapMib}` } });
  const stream = { name: 's', time: { field: 't' }, functions: [{ name: 'f', aggregate }] };
  await engine.client.putSolution('t', JSON.stringify({ name: 't', streams: [stream] }));
  const headers = { authorization: `Bearer ${engine.token}`, 'content-type': 'application/json' };

  return {
    ...engine,
    async send(count: number, eventAt) {
      for (let from = 0; from < count; from += 7000) {
        const events = Array.from({ length: Math.min(7000, count - from) }, (_, at) => eventAt(from + at));
        const body = events.map((event) => JSON.stringify({ t: DAY.from, ...event })).join('\n');
        await engine.client.sendEvents('t', 's', { body, contentType: 'application/x-ndjson' });
      }
    },
    get: (query: string) => fetch(engine.url + RESULTS + query, { headers }),
    ask: (query) =>
      fetch(`${engine.url}/v1/query`, {
        method: 'POST',
        headers,
        body: JSON.stringify({ ...DAY, query: { solution: 't', stream: 's', ...query } }),
      }),
    /** Resolves with the head of the answer, and reads no more of it. */
    stall: (query: string) =>
      new Promise((resolve, reject) =>
        get(engine.url + RESULTS + query, { headers }, (response) => resolve(response.on('error', () => undefined))).on(
          'error',
          reject
        )
      ),
  };
}

async function linesIn(response) {
  let lines = 0;
  for await (const chunk of response.body) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) {
      lines++;
    }
  }
  return lines;
}

const numbersIn = async (response) => (await response.json()).frames.map(({ fields }) => fields.at(-1).values[0]);

it('lists and queries 100 results of 14,000 distinct URLs each, with a heap of 128 MiB', async () => {
  const values = { urls: { op: 'distinct', field: 'url' } };
  const engine = await engineWith(128, { groupBy: 'k', period: 'day', close: { count: 14_000 }, values });
  await engine.send(1_400_000, (index) => ({
    k: Math.floor(index / 14_000),
    url: `https://example.com/a/rather/long/path/to/page/${index}`,
  }));

  for (const query of ['', '?combine=true']) {
    const text = await (await engine.get(query)).text();
    expect(JSON.parse(text).items.map(({ urls }) => urls)).toEqual(Array(100).fill(14_000));
    expect(text.length).toBeLessThan(40_000);
  }
  expect(await linesIn(await engine.get('/export?format=csv&combine=true'))).toBe(101);
  const perGroup = { queryType: 'resultValues', values: ['urls'] };
  expect(await numbersIn(await engine.ask(perGroup))).toEqual(Array(100).fill(14_000));

  const ofAll = await engine.ask({ ...perGroup, groupBy: [] });
  expect([ofAll.status, (await ofAll.json()).detail]).toEqual([
    413,
    expect.stringMatching(/^This query needs \d+ MiB/),
  ]);
  expect((await engine.get('')).status).toBe(200);
}, 120_000);

describe('with a heap of 256 MiB, and 120,000 results of which a third have two parts', () => {
  let engine;

  beforeAll(async () => {
    engine = await engineWith(256, { groupBy: 'k', period: 'day', close: { count: 1 }, values: SUM });
    await engine.send(160_000, (index) => ({
      k: `device-${index < 120_000 ? index : (index * 7919) % 120_000}`,
      v: 1,
    }));
  }, 120_000);

  it('streams a combined export', async () => {
    expect(await linesIn(await engine.get('/export?combine=true'))).toBe(120_000);
  }, 120_000);

  it('answers more reads at once than fit, by turns', async () => {
    const reads = Array.from({ length: 4 }, () => [
      engine.get('?limit=10000'),
      engine.get('?limit=10000&combine=true'),
      engine.ask({ queryType: 'results', limit: 10_000 }),
      engine.ask({ queryType: 'resultValues', values: ['sum'], top: 10 }),
    ]).flat();
    const statuses = await Promise.all(
      reads.map(async (read) => {
        const response = await read;
        await response.arrayBuffer();
        return response.status;
      })
    );
    expect(statuses).toEqual(Array(16).fill(200));
  }, 120_000);

  it('takes events, and takes the memory back, while callers never read their answers', async () => {
    const stalled = await Promise.all(Array.from({ length: 20 }, () => engine.stall('/export')));
    expect(new Set(stalled.map(({ statusCode }) => statusCode))).toEqual(new Set([200]));
    await engine.send(7000, () => ({ k: 'meanwhile', v: 0 }));

    const total = { queryType: 'resultValues', values: ['sum'], groupBy: [] };
    expect(await numbersIn(await engine.ask(total))).toEqual([160_000]);
    stalled.forEach((response) => response.destroy());
  }, 120_000);
});
