import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { pino } from 'pino';

import { EngineClient } from '../../engine/client/client';
import { startEngine } from '../../engine/engine';
import { engineSocketOf } from '../../engine/grafana/config';

import { Feed } from './feed';

const solutionsDir = path.resolve(__dirname, '../../provisioning/solutions');

async function sentAt(nowMs: number) {
  const sent = [];
  const feed = new Feed({ call: async (_, url, { json }) => void sent.push({ url, json }) });
  for (let second = 0; second < 20; second++) {
    await feed.tick(nowMs + 1000 * second);
  }
  return sent;
}

test('the same times give the same events', async () => {
  const first = await sentAt(1_700_000_000_000);

  expect(first.length).toBeGreaterThan(20);
  expect(await sentAt(1_700_000_000_000)).toEqual(first);
});

test('it waits out an engine that is not up, and says so once', async () => {
  const stopping = new AbortController();
  const call = jest.fn(async () => {
    if (call.mock.calls.length === 3) {
      stopping.abort();
    }
    throw new Error('no engine');
  });
  const report = jest.fn();

  await new Feed({ call }).run(stopping.signal, report);

  expect(report.mock.calls).toEqual([['The demo feed waits: no engine']]);
});

describe('on the provisioned solutions', () => {
  let dataDir, engine, client;
  const get = async (url) => (await client.call('GET', `/v1/solutions/${url}`)).items;

  beforeAll(async () => {
    dataDir = await mkdtemp(path.join(tmpdir(), 'weir-'));
    const log = pino({ enabled: false });
    engine = await startEngine({ dataDir, solutionsDir, socket: true, log });
    client = new EngineClient({ socketPath: engineSocketOf(dataDir) });
    await new Feed(client).prime(Date.now());
  });

  afterAll(async () => {
    await client.close();
    await engine.close();
    await rm(dataDir, { recursive: true });
  });

  test('only the two faulty records are rejected', async () => {
    const rejections = {};
    for (const solution of ['billing', 'sensors', 'calls', 'network']) {
      for (const stream of await get(`${solution}/streams`)) {
        expect(stream).toMatchObject({ rejected: 0, lastEventAt: expect.any(String) });
        for (const { name, events } of stream.functions.filter(({ events }) => events.rejected > 0)) {
          rejections[name] = events.rejected;
        }
      }
    }
    expect(rejections).toEqual({ valid: 1, plan: 1 });
  });

  test('the past is released as whole results', async () => {
    const minutes = await get('billing/streams/activity/results?limit=1000');
    const calls = await get('calls/streams/records/results?limit=10000');

    expect(minutes.length).toBeGreaterThan(170);
    expect(minutes.filter(({ meta }) => meta.late)).toEqual([]);
    expect(calls.filter(({ seconds }) => seconds >= 2 && seconds <= 80).length).toBeGreaterThan(1900);
  });

  test("last month's invoice lines are there, and a late record has revised one", async () => {
    const lines = await get('billing/streams/usage/results');

    expect(lines).toHaveLength(10);
    expect(lines.filter(({ meta }) => meta.revision > 1)).toMatchObject([
      { customer: 'ginkgo-travel', units: 699_000, meta: { previous: { units: 599_000 } } },
    ]);
  });

  test('the front end sums the networks that it knows, and shows -1 for one with no result', async () => {
    await client.call('POST', '/v1/solutions/network/topologies/networks/merge');
    const endpointsOf = async (topology, level) =>
      Object.fromEntries(
        (await get(`network/topologies/${topology}/nodes?level=${level}`)).map(({ key, kpis }) => [key, kpis.endpoints])
      );

    const regions = await endpointsOf('coverage', 'region');

    expect(Object.keys(regions).sort()).toEqual(['bench', 'coast', 'delta', 'fjords', 'islands', 'lakes', 'tundra']);
    expect(regions.islands).toBe(-1);
    expect(await endpointsOf('networks', 'network')).toEqual({
      north: regions.fjords + regions.lakes + regions.tundra,
      south: regions.coast + regions.delta,
      west: -1,
    });
  });

  test('the counters overflow with no leap in their rates, and a sliding period holds five minutes of pings', async () => {
    const rates = (await get('network/streams/uplinks/results?limit=1000')).flatMap(({ bps }) => bps ?? []);
    const pings = (await get('network/streams/probes/results?limit=10000')).map(({ pings }) => pings);

    expect(rates.length).toBeGreaterThan(280);
    expect(rates.filter((bps) => bps < 1e7 || bps > 2e8)).toEqual([]);
    expect(pings.filter((count) => count === 60).length).toBeGreaterThan(1600);
  });

  test('a second start adds no second past', async () => {
    const before = await get('sensors/streams');

    await new Feed(client).prime(Date.now());

    expect((await get('sensors/streams'))[0].received).toBe(before[0].received);
  });
});
