import { gzipSync } from 'node:zlib';

import { tempFolder, until, weir } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

const MIB = 1024 * 1024;
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=128', WEIR_MEMORY_MB: '64' };
const LARGEST_BODY = 2 * MIB;
const BY_KEY = { aggregate: { groupBy: 'k', values: { kinds: { op: 'distinct', field: 'k' } } } };
const TARGETS = [{ stream: 's', function: 'f' }];

function solutionOf(settings, ...branches) {
  const streams = branches.map((each, index) => ({
    name: `b${index}`,
    from: 's',
    functions: [{ name: 'f', ...each }],
  }));
  return JSON.stringify({ name: 't', streams: [{ name: 's', functions: [{ name: 'f', ...settings }] }, ...streams] });
}

function keys(from: number, count: number) {
  return Array.from({ length: count }, (_, index) => `{"k":"${String(from + index).padStart(100, 'k')}"}\n`).join('');
}

async function smallEngine(definition: string) {
  const engine = await serveEngine({ env: SMALL_HEAP });
  await engine.client.putSolution('t', definition);
  const send = (body, contentType = 'application/x-ndjson') =>
    engine.client.sendEvents('t', 's', { body, contentType }).catch((problem) => problem);
  return { ...engine, send };
}

describe('with a heap of 128 MiB, and 64 MiB of MEMORY_MB', () => {
  it('refuses input when memory is full, and still restarts, obeys operators and releases its sessions', async () => {
    const { client, send, restart } = await smallEngine(solutionOf(BY_KEY));
    let sessions = 0;
    let answer;
    while ((answer = await send(keys(sessions, 2000))).accepted) {
      sessions += answer.accepted;
    }
    expect(answer.status).toBe(503);
    expect(answer.message).toMatch(/memory is full for this organisation/);

    await restart();
    expect((await client.status()).sessions).toBe(sessions);
    const { activity } = await client.actOnSessions('t', 'delete', { targets: TARGETS });
    await client.call('POST', '/v1/solutions/t/sessions/undo', { json: { activity } });
    expect(await client.actOnSessions('t', 'flush', { targets: TARGETS })).toMatchObject({ affected: sessions });
    await until(async () => (await send(keys(0, 1))).accepted);
  }, 180_000);

  it('drops a request that would open more sessions than fit, and keeps what it had', async () => {
    const { client, send } = await smallEngine(solutionOf({ filter: true }, ...Array(100).fill(BY_KEY)));
    await send(keys(0, 10));
    const refusal = await send(keys(10, 15_000));
    expect(refusal.status).toBe(413);
    expect(refusal.message).toMatch(/needs more memory than the engine has left/);
    expect(await send(keys(10, 10))).toMatchObject({ accepted: 10 });
    expect((await client.status()).sessions).toBe(2000);
  });

  it('releases the largest buffer that it takes, made of what swells most when it is parsed', async () => {
    const { client, send } = await smallEngine(solutionOf({ window: { type: 'count', size: 1_000_000 } }));
    const event = `{"a":[${Array(50_000).fill('{}')}]}`;
    let answer;
    while ((answer = await send(event)).accepted) {
      continue;
    }
    expect(answer.errors[0].reason).toMatch(/its buffer is full/);
    expect(await client.actOnSessions('t', 'flush', { targets: TARGETS })).toMatchObject({ affected: 1 });
  });

  it('survives the worst bodies that it takes, and refuses larger ones', async () => {
    const { client, send } = await smallEngine(
      solutionOf({ aggregate: { values: { sum: { op: 'sum', field: 'v' } } } })
    );
    const filling = (line) => line.repeat(Math.floor((LARGEST_BODY - 70_000) / line.length));
    const columns = ['v', ...Array.from({ length: 9000 }, (_, index) => `c${index}`)];

    expect(await send(filling(`{"a":[${Array(100_000).fill('{}')}]}\n`))).toMatchObject({ rejected: 0 });
    expect(await send(`${columns}\n${filling(`1${','.repeat(9000)}\n`)}`, 'text/csv')).toMatchObject({ rejected: 0 });
    expect(await send('x\n'.repeat(60_000))).toMatchObject({ rejected: 60_000 });
    expect(await send('x\n'.repeat(499_000))).toMatchObject({ status: 413 });
    expect(await send(`{"v":${'9'.repeat(900_000)}}\n{"v":1e999999999}`)).toMatchObject({ rejected: 2 });
    expect(await send(`${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`)).toMatchObject({ rejected: 1 });

    const bomb = await client.request({
      method: 'POST',
      path: '/v1/solutions/t/streams/s/events',
      headers: { 'content-type': 'application/json', 'content-encoding': 'gzip' },
      body: Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(10 * MIB, ' ')))),
    });
    expect((await bomb.body.toArray()).join()).toMatch(/larger than 2048 KiB/);
    expect(await send('{"v":1}')).toMatchObject({ accepted: 1 });
  });

  it('refuses definitions that are made to swell', async () => {
    const { client } = await smallEngine(solutionOf(BY_KEY));
    const aliases = Array.from(
      { length: 20 },
      (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`
    );
    for (const text of [
      ']'.repeat(500_000),
      '['.repeat(500_000),
      `a: [${'0,'.repeat(250_000)}]`,
      `a: [${'0,'.repeat(49_000)}]`,
      ']'.repeat(149_000),
      '- a\nb: c\n'.repeat(55_000),
      ['l0: &l0 x', ...aliases].join('\n'),
      solutionOf({ filter: `${'('.repeat(4900)}1${')'.repeat(4900)}` }),
    ]) {
      await expect(client.putSolution('t', text)).rejects.toMatchObject({ status: 400 });
    }
  });

  it('stops `weir run` with a clear message when its sessions do not fit', async () => {
    const cwd = tempFolder({ 't.json': solutionOf(BY_KEY) });
    const { code, stderr } = await weir(['run', 't.json', '-'], { cwd, env: SMALL_HEAP, input: keys(0, 400_000) });
    expect(stderr).toMatch(/^The open sessions do not fit in memory/);
    expect(code).toBe(1);
  });
});
