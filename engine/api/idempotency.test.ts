import { readFileSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';

import { ADMIN_TOKEN, S, TestEngine, solutionOf, summing } from '../testing/test-engine';

const KEY = { 'idempotency-key': 'one press' };
const ALL = { targets: [{ stream: 's', function: 'f' }] };
const DELETE = `${S}/sessions/delete`;
const TOKEN = { name: 'meter', role: 'Ingest' };

async function withSessions() {
  const engine = await TestEngine.running([summing()]);
  await engine.send({ k: 'a', v: 1 }, { k: 'b', v: 2 });
  return engine;
}

const isAnswer = (write) => write.type === 'putReceipt' && write.key.endsWith('answer');

/** Leaves the store as a kill before the answer's commit would. */
function loseAnswers(engine) {
  const { store } = engine.runtime.context;
  const commit = store.commit.bind(store);
  jest.spyOn(store, 'commit').mockImplementation((writes) => commit(writes.filter((write) => !isAnswer(write))));
}

test('a repeated deletion gets the first answer, spares newer sessions, and can be undone', async () => {
  const engine = await withSessions();
  const first = await engine.call('POST', DELETE, ALL, KEY);
  await engine.send({ k: 'c', v: 3 });
  await engine.restart();
  const second = await engine.call('POST', DELETE, ALL, KEY);

  expect([first, second].map(({ headers }) => headers.get('idempotency-replayed'))).toEqual([null, 'true']);
  expect(second.body).toEqual({ affected: 2, activity: first.body.activity });
  expect(await engine.sessions()).toHaveLength(1);
  expect(await engine.ok('POST', `${S}/sessions/undo`, { activity: second.body.activity })).toEqual({ affected: 2 });
});

test('a repeat has the status, ETag and body of the first answer, where it would have been refused', async () => {
  const engine = await TestEngine.start();
  const requests = [
    ['PUT', S, solutionOf([summing()]), { ...KEY, 'if-none-match': '*' }],
    ['PUT', S, solutionOf([summing({ groupBy: 'other' })]), { 'idempotency-key': 'edit', 'if-match': '"1"' }],
    ['DELETE', S, undefined, KEY],
  ];
  const seen = ({ status, headers, text }) => [status, headers.get('etag'), headers.get('content-type'), text];
  const statuses = [];
  for (const each of requests) {
    const first = await engine.call(...each);
    expect(seen(await engine.call(...each))).toEqual(seen(first));
    statuses.push(first.status);
  }
  expect(statuses).toEqual([201, 200, 204]);
});

test('copies that arrive together make one token, whose secret is not in the data folder', async () => {
  const engine = await TestEngine.start();
  const made = await Promise.all([1, 2, 3].map(() => engine.ok('POST', '/v1/tokens', TOKEN, KEY)));

  expect(made).toEqual([made[0], made[0], made[0]]);
  expect((await engine.ok('GET', '/v1/tokens')).items).toHaveLength(1);
  for (const file of readdirSync(engine.dataDir)) {
    expect(readFileSync(join(engine.dataDir, file)).includes(made[0].token)).toBe(false);
  }
});

test('the answer is kept for a caller that has hung up', async () => {
  const engine = await TestEngine.running([summing()]);
  const { store } = engine.runtime.context;
  const commit = store.commit.bind(store);
  const call = request(engine.url + S, {
    method: 'DELETE',
    headers: { ...KEY, authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  const hungUp = new Promise((resolve) => call.on('error', resolve));
  jest.spyOn(store, 'commit').mockImplementation(async (writes) => {
    if (writes.some(({ type }) => type === 'putReceipt')) {
      call.destroy();
      await hungUp;
    }
    return commit(writes);
  });
  call.end();
  await hungUp;

  const { status, headers } = await engine.call('DELETE', S, undefined, KEY);
  expect([status, headers.get('idempotency-replayed')]).toEqual([204, 'true']);
});

test('a key belongs to its caller and to its request', async () => {
  const engine = await TestEngine.start();
  const as = (user) => ({ ...KEY, 'x-weir-user': user });
  const own = await engine.ok('POST', '/v1/tokens', TOKEN, as('ann'));

  expect((await engine.ok('POST', '/v1/tokens', TOKEN, as('bob'))).token).not.toBe(own.token);
  expect((await engine.call('POST', '/v1/tokens', TOKEN, { ...as('ann'), 'x-weir-role': 'Editor' })).status).toBe(403);
  expect((await engine.call('POST', '/v1/tokens', { ...TOKEN, role: 'Admin' }, as('ann'))).status).toBe(422);
  expect((await engine.call('POST', '/v1/tokens', TOKEN, { 'idempotency-key': 'k'.repeat(256) })).status).toBe(400);
});

test('a refusal leaves the key free', async () => {
  const engine = await withSessions();
  const refused = await engine.call('DELETE', S, undefined, KEY);
  expect([refused.status, refused.body.outcome]).toEqual([409, undefined]);
  await engine.act('delete');
  expect((await engine.call('DELETE', S, undefined, KEY)).status).toBe(204);
});

describe('after an interruption', () => {
  test('a POST is not run again, and its outcome is said to be unknown', async () => {
    const engine = await TestEngine.start();
    loseAnswers(engine);
    await engine.ok('POST', '/v1/tokens', TOKEN, KEY);
    await engine.restart();

    expect((await engine.call('POST', '/v1/tokens', TOKEN, KEY)).body).toMatchObject({
      status: 409,
      outcome: 'unknown',
    });
    expect((await engine.ok('GET', '/v1/tokens')).items).toHaveLength(1);
  });

  test('a PUT or DELETE is run again, and is not called failed if its first copy is in its way', async () => {
    const engine = await TestEngine.running([summing()]);
    const put = ['PUT', '/v1/secrets/key', { value: 'x', hosts: ['example.com:443'] }, KEY];
    loseAnswers(engine);
    await engine.ok(...put);
    await engine.ok('DELETE', S, undefined, KEY);
    await engine.restart();

    expect((await engine.call(...put)).status).toBe(200);
    expect((await engine.call('DELETE', S, undefined, KEY)).body).toMatchObject({ status: 409, outcome: 'unknown' });
  });

  test('a deletion of sessions that ends after the next start has its answer', async () => {
    const engine = await withSessions();
    const { store } = engine.runtime.context;
    const commit = store.commit.bind(store);
    let stopping;
    jest.spyOn(store, 'commit').mockImplementation((writes) => {
      if (writes.some(({ type }) => type === 'appendLog')) {
        stopping ??= engine.stop();
      }
      return commit(writes);
    });
    expect((await engine.call('POST', DELETE, ALL, KEY)).body).toMatchObject({ status: 503, outcome: 'unknown' });
    await stopping;
    await engine.restart();
    await engine.runtime.settle();

    const [{ id }] = await engine.items('/activity');
    expect(await engine.ok('POST', DELETE, ALL, KEY)).toEqual({ affected: 2, activity: id });
  });
});
