import { readFileSync } from 'node:fs';

import { EngineClient } from '../../engine/client/client';
import { defaultMemoryBytes } from '../../engine/partition/memory/limits';
import { until } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

const MIB = 1024 * 1024;

/** The engine gets the MEMORY_MB that it would choose in a container of this size, and must never take more. */
const CAP_BYTES = Number(process.env.CAP_MB ?? 448) * MIB;
const ENV = { WEIR_MEMORY_MB: String(defaultMemoryBytes(CAP_BYTES) / MIB) };

const BRANCHES = ['week', 'month', 'year'];
const targetsOf = (...streams) => ({ targets: streams.map((stream) => ({ stream, function: 'f' })) });

function summing(period, field) {
  return [{ name: 'f', aggregate: { groupBy: 'k', period, values: { sum: { op: 'sum', field } } } }];
}

const ROLLED_UP = JSON.stringify({
  name: 't',
  streams: [
    { name: 's', functions: summing('day', 'v'), retention: '0s' },
    ...BRANCHES.map((name) => ({ name, from: 's', functions: summing(name, 'sum') })),
  ],
});

function keys(from: number, count: number) {
  return Array.from({ length: count }, (_, index) => `{"k":"customer-${from + index}","v":1}\n`).join('');
}

const send = (client, body) =>
  client.sendEvents('t', 's', { body, contentType: 'application/x-ndjson' }).catch((problem) => problem);

/** Sends new keys until they are refused for good. */
async function fill(client) {
  let sessions = 0;
  for (let size = 8000; ;) {
    const answer = await send(client, keys(sessions, size));
    if (answer.status === 503 || size < 10) {
      return { sessions, refusal: answer };
    }
    sessions += answer.accepted ?? 0;
    size = answer.accepted ? size : size >> 1;
  }
}

/** The kernel keeps the most that the whole process has had, on the heap and off it. */
function expectWithinCap({ pid }) {
  const [, kib] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  process.stderr.write(`The process took at most ${Math.round(Number(kib) / 1024)} MiB\n`);
  expect(Number(kib) * 1024).toBeLessThan(CAP_BYTES);
}

async function clientOfOrg2({ client, url }) {
  const { token } = await client.call('POST', '/v1/tokens', { json: { name: 'other', role: 'Admin', org: 2 } });
  return new EngineClient({ url, token });
}

describe(`a process that may take ${CAP_BYTES / MIB} MiB`, () => {
  it('goes on when a memory full of days times out into weeks, months and years, and loses nothing', async () => {
    const engine = await serveEngine({ env: ENV });
    const { client } = engine;
    const other = await clientOfOrg2(engine);
    await Promise.all([client.putSolution('t', ROLLED_UP), other.putSolution('t', ROLLED_UP)]);
    const { sessions, refusal } = await fill(client);
    expect(refusal.message).toMatch(/memory is full for this organisation/);
    const { memory, refusals } = await client.status();
    expect(refusals).toEqual([expect.stringMatching(/memory is full for this organisation/)]);
    expect(memory.usedBytes).toBeGreaterThan(0.75 * memory.limitBytes);

    const isHeld = async () => (await client.status()).warnings.some((each) => each.includes('t/s/f stay open'));
    const timeoutAt = new Date(Date.now() + 1000).toISOString();
    await client.actOnSessions('t', 'timeout', { ...targetsOf('s'), timeoutAt });
    await until(isHeld);
    expect(await send(other, keys(0, 100))).toMatchObject({ accepted: 100 });
    expectWithinCap(engine);

    await engine.restart();
    await until(isHeld);
    await expect(client.actOnSessions('t', 'flush', targetsOf('s'))).rejects.toThrow(
      /Flush the aggregators that they feed/
    );
    await until(async () => {
      await client.actOnSessions('t', 'flush', targetsOf(...BRANCHES));
      return (await client.status()).sessions === 0;
    }, 150_000);
    const { items } = await client.call('GET', '/v1/solutions/t/streams');
    expect(items.map(({ functions }) => functions[0].events.released)).toEqual(Array(4).fill(sessions));
    expect(await send(client, keys(0, 10))).toMatchObject({ accepted: 10 });
    expectWithinCap(engine);
    await other.close();
  }, 240_000);

  it('rolls back a request that would open more sessions than fit, again and again', async () => {
    const engine = await serveEngine({ env: ENV });
    const branches = Array.from({ length: 50 }, (_, at) => ({
      name: `b${at}`,
      from: 's',
      functions: summing('day', 'v'),
    }));
    const streams = [{ name: 's', functions: [], retention: '0s' }, ...branches];
    await engine.client.putSolution('t', JSON.stringify({ name: 't', streams }));
    await send(engine.client, keys(0, 2000));
    for (let round = 0; round < 5; round++) {
      expect((await send(engine.client, keys(2000, 50_000))).message).toMatch(
        /needs more memory than the engine has left/
      );
    }
    expect((await engine.client.status()).sessions).toBe(100_000);
    expectWithinCap(engine);
  }, 120_000);
});
