import { once } from 'node:events';
import { request } from 'node:http';

import { ADMIN_TOKEN, S, TestEngine, summing } from '../testing/test-engine';

const EVENTS = `${S}/streams/s/events`;
const MIB = 1024 * 1024;

/** Each call takes some milliseconds. */
const SLOW = 'for (let count = 0; count < 50000; count++);';

it('takes no input at the session limit, and still restarts, obeys operators and releases', async () => {
  const engine = await TestEngine.running([summing({ close: { idle: '1m' } })], {}, { settings: { maxSessions: 2 } });
  await engine.send({ k: 'a', v: 1 }, { k: 'b', v: 2 });
  await engine.restart();
  const { status, body, headers } = await engine.call('POST', EVENTS, [{ k: 'c' }]);
  expect([status, headers.get('retry-after')]).toEqual([503, '5']);
  expect(body.detail).toMatch(/limit of 2 open sessions/);

  await engine.act('flush', { group: { k: 'a' } });
  await engine.send({ k: 'c', v: 4 });
  await engine.pass('1m');
  expect((await engine.results()).map(({ sum }) => sum)).toEqual([1, 2, 4]);
});

it('answers 429 with Retry-After when the queue is full, and lets an operator queue', async () => {
  const engine = await TestEngine.running([summing()], {}, { settings: { maxQueuedRequests: 0 } });
  const { status, headers } = await engine.call('POST', EVENTS, [{ k: 'a' }]);
  expect([status, headers.get('retry-after')]).toEqual([429, '1']);
  expect(await engine.act('flush')).toMatchObject({ affected: 0 });
});

it('bounds the bodies that are being received, and takes more once their senders have gone', async () => {
  const engine = await TestEngine.running([summing()], {}, { settings: { memoryMb: 128 } });
  const part = Buffer.alloc(15 * MIB, ' ');
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
  const uploads = Array.from({ length: 4 }, () => request(engine.url + EVENTS, { method: 'POST', headers }));
  uploads.forEach((upload) => upload.write(part));
  const [{ statusCode }] = await Promise.any(uploads.map((upload) => once(upload, 'response')));
  expect(statusCode).toBe(429);

  uploads.forEach((upload) => upload.on('error', () => undefined).destroy());
  let answer;
  do {
    answer = await engine.call('POST', EVENTS, `[{"k":"a"}${part}]`).catch(() => ({ status: 429 }));
  } while (answer.status === 429);
  expect(answer.body).toMatchObject({ accepted: 1 });
});

it('drops the whole of a request that holds the engine too long, and takes it in parts', async () => {
  const script = { groupBy: 'k', code: `function onEvent() { ${SLOW} }` };
  const engine = await TestEngine.running([{ script }], {}, { settings: { maxRequestTime: 50 } });
  const { status, body } = await engine.call('POST', EVENTS, Array(50_000).fill({ k: 'a' }));
  expect([status, body.detail]).toEqual([413, expect.stringMatching(/holds the engine for more than 0.05 s/)]);
  expect((await engine.call('GET', '/readyz')).status).toBe(200);

  await engine.send({ k: 'a' });
  expect(await engine.account()).toMatchObject({ in: 1, open: 1 });
});

it.each([
  ['a mass timeout', (engine) => engine.pass('1m')],
  ['a flush', (engine) => engine.act('flush')],
])('cuts %s into more commits when its releases are slow', async (_, release) => {
  const engine = await TestEngine.running([summing({ close: { idle: '1m' } })]);
  await engine.send(...Array.from({ length: 10 }, (_, k) => ({ k, v: 1 })));
  const [aggregator] = (await engine.runtime.state()).hosted(1, 'test').solution.aggregators;
  const { emit } = aggregator.setup;
  aggregator.setup.emit = (batch, context) => {
    engine.clock.timeMs += 60 * batch.rows.length;
    emit(batch, context);
  };
  const leftAtCommits = new Set();
  engine.runtime.events.on('committed', () => leftAtCommits.add(aggregator.table.census.sessions));
  await release(engine);
  expect([...leftAtCommits]).toEqual(expect.arrayContaining([7, 4, 1, 0]));
});

it('rejects an event that a map would make too long', async () => {
  const map = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`copy${index}`, 'a']));
  const engine = await TestEngine.running([{ map }]);
  const { accepted, errors } = await engine.send({ a: { text: 'x'.repeat(900_000) } }, { a: { text: 'x' } });
  expect([accepted, errors[0].reason]).toEqual([1, 'with "copy3" it would be longer than 4 MiB']);
});

it('stays level on disk under steady load with a set retention', async () => {
  const settings = { compactAboveKb: 16, keepRejected: 200, keepActivity: 10, historyRetention: 3_600_000 };
  const functions = [
    { deduplicate: { by: 'id', within: '12h' } },
    summing({ values: { kinds: { op: 'distinct', field: 'id' } }, close: { maxAge: '9h' } }),
  ];
  const engine = await TestEngine.running(functions, { retention: '1d' }, { settings });
  let sent = 0;
  const bytesAfter = async (days) => {
    for (let step = 0; step < days * 6; step += 1) {
      const events = Array.from({ length: 100 }, (_, k) => ({ id: sent++, k, v: k % 10 === 0 ? 'bad' : k }));
      await engine.ok('POST', EVENTS, events, { 'idempotency-key': `key-${sent}` });
      await engine.act('delete', { search: '1' });
      await engine.pass('4h');
    }
    await engine.restart();
    return (await engine.ok('GET', '/v1/status')).disk.usedBytes;
  };
  // The longest that anything is kept is the 7 days of a key.
  const settled = await bytesAfter(10);
  expect(await bytesAfter(20)).toBeLessThan(settled * 1.15);
});
