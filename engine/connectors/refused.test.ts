import { cpSync } from 'node:fs';

import { until } from '../../tests/processes/testing/command';
import { columns, numbers } from '../query/testing/asking';
import { S, START, TestEngine, solutionOf, summing } from '../testing/test-engine';

import { startReceiver } from './testing/receiver';
import { faulted, settled } from './testing/states';

const REFUSED = '/streams/s/outputs/hook/refused';

const hookTo = ({ url }, settings = {}, name = 'hook') => ({ name, webhook: { url, ...settings } });
const values = (results) => results.map(({ v }) => v);
const events = (count) => Array.from({ length: count }, (_, index) => ({ v: index + 1 }));
const listed = async (engine, path = REFUSED) => values((await engine.items(path)).map(({ result }) => result));

/** It answers 400 to any request with one of these values. */
async function startRefusing(...bad: number[]) {
  const receiver = await startReceiver();
  receiver.answer = (body) => [values([body].flat()).some((v) => bad.includes(v)) ? 400 : 204, {}, 'private words'];
  return receiver;
}

test('a refused result is listed and counted, outlasts retention and a restart, and is sent again once', async () => {
  const receiver = await startRefusing(1);
  const engine = await TestEngine.running([], { retention: 0, outputs: [hookTo(receiver)] });
  await engine.send(...events(20));
  expect(await settled(engine, 'hook')).toMatchObject({ refused: 1 });
  expect(values(receiver.taken)).toEqual(values(events(20)).slice(1));

  await engine.pass('1h');
  await engine.restart();
  const result = JSON.parse(receiver.requests[0].body);
  expect(await engine.results()).toEqual([]);
  expect(await engine.items(REFUSED)).toEqual([
    { id: 1, refusedAt: START, reason: 'The receiver answered 400 Bad Request', result },
  ]);
  expect((await engine.ok('GET', '/v1/status')).warnings).toEqual([expect.stringContaining('set aside a result')]);
  expect(await columns(engine, { queryType: 'connectors' })).toMatchObject({ refused: [1] });
  expect(await numbers(engine, { queryType: 'metrics', metrics: ['refusedResults'] })).toEqual({ 'test s hook': 1 });
  expect((await engine.call('GET', '/metrics')).text).toMatch(/^weir_connector_refused_results{.*="hook"} 1$/m);

  receiver.answer = () => [503, { 'retry-after': '600' }];
  expect(await engine.ok('POST', `${S}${REFUSED}/redeliver`, { ids: [1] })).toEqual({ affected: 1 });
  expect((await engine.call('POST', `${S}${REFUSED}/redeliver`, { ids: [1] })).status).toBe(404);
  expect(await faulted(engine, 'hook', '503')).toMatchObject({ lag: 1, refused: 0 });
  receiver.answer = () => [204];
  await engine.restart();
  await settled(engine, 'hook');
  expect(receiver.taken.slice(19)).toEqual([result]);
  expect(receiver.requests.at(-1).headers['idempotency-key']).toBe(result.meta.id);
  expect(await engine.items(REFUSED)).toEqual([]);
  expect((await engine.items('/activity'))[0]).toMatchObject({ action: 'redeliver', subject: 's/hook', count: 1 });
});

test('in batches only the culprits are set aside, and the others arrive once and in order', async () => {
  const receiver = await startRefusing(1, 12, 13, 20);
  const engine = await TestEngine.running([], { outputs: [hookTo(receiver, { batch: 15 })] });
  await engine.send(...events(20));
  await settled(engine, 'hook');
  expect(values(receiver.taken)).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19]);
  expect(await listed(engine)).toEqual([20, 13, 12, 1]);
  const { next } = await engine.ok('GET', `${S}${REFUSED}?limit=3`);
  expect(await listed(engine, `${REFUSED}?cursor=${next}`)).toEqual([1]);

  expect(await engine.ok('POST', `${S}${REFUSED}/discard`, { ids: [2, 99] })).toEqual({ affected: 1 });
  receiver.answer = (body) => [values(body).includes(13) ? 422 : 204];
  expect(await engine.ok('POST', `${S}${REFUSED}/redeliver`, {})).toEqual({ affected: 3 });
  expect(await settled(engine, 'hook')).toMatchObject({ refused: 1 });
  expect(values(receiver.taken).slice(16)).toEqual([1, 20]);
  expect(await engine.items(REFUSED)).toMatchObject([
    { id: 5, result: { v: 13 }, reason: expect.stringContaining('422') },
  ]);
});

test('a batch that is only too large goes in parts', async () => {
  const receiver = await startReceiver();
  receiver.answer = (body) => [body.length > 3 ? 413 : 204];
  const engine = await TestEngine.running([], { outputs: [hookTo(receiver, { batch: 100 })] });
  await engine.send(...events(10));
  expect(await settled(engine, 'hook')).toMatchObject({ refused: 0 });
  expect(values(receiver.taken)).toEqual(values(events(10)));
});

test.each([[401], [403], [404], [405], [408], [410], [415], [429], [500], [409, { 'retry-after': '60' }]])(
  'an answer of %d is about the receiver, and sets nothing aside',
  async (...answer) => {
    const receiver = await startReceiver();
    receiver.answer = () => answer;
    const engine = await TestEngine.running([], { outputs: [hookTo(receiver)] });
    await engine.send(...events(2));
    expect(await faulted(engine, 'hook', `${answer[0]}`)).toMatchObject({ lag: 2, refused: 0 });
  }
);

test('outputs that swap their names each keep their cursor and their list', async () => {
  const [picky, down] = [await startRefusing(1), await startReceiver()];
  down.answer = () => [503, { 'retry-after': '600' }];
  const engine = await TestEngine.running([], { outputs: [hookTo(picky), hookTo(down, {}, 'other')] });
  await engine.send(...events(2));
  await settled(engine, 'hook');
  await engine.ok('PUT', S, solutionOf([], { outputs: [hookTo(down), hookTo(picky, {}, 'other')] }));
  await engine.send({ v: 3 });
  await settled(engine, 'other');
  down.answer = () => [204];
  await engine.restart();
  await settled(engine, 'hook');

  expect([values(picky.taken), values(down.taken)]).toEqual([
    [2, 3],
    [1, 2, 3],
  ]);
  expect([await listed(engine), await listed(engine, '/streams/s/outputs/other/refused')]).toEqual([[], [1]]);
});

test('a result that is on its way while its output is renamed is sent once', async () => {
  const receiver = await startReceiver();
  let acknowledge;
  receiver.answer = () => new Promise((resolve) => (acknowledge = () => resolve([204])));
  const engine = await TestEngine.running([summing({ close: { count: 1 } })], { outputs: [hookTo(receiver)] });
  await engine.send({ k: 'a', v: 1 });
  await until(() => acknowledge);
  const outputs = [hookTo(receiver, {}, 'renamed')];
  await engine.ok('PUT', S, solutionOf([summing({ close: { count: 1 } })], { outputs }));
  await engine.runtime.settle();
  acknowledge();
  await settled(engine, 'renamed');
  expect(receiver.requests).toHaveLength(1);
});

test('a refused result follows a renamed stream, and is sent again with its id and the new name of its value', async () => {
  const receiver = await startReceiver();
  receiver.answer = (body) => ['amount' in body ? 204 : 422];
  const definition = (name, value) => {
    const aggregate = { close: { count: 1 }, values: { [value]: { op: 'sum', field: 'v' } } };
    return solutionOf([{ aggregate }], { name, outputs: [hookTo(receiver)] });
  };
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, definition('s', 'cost'));
  await engine.send({ v: 5 });
  await settled(engine, 'hook');

  await engine.ok('PUT', S, definition('s', 'amount'));
  const { keeps } = await engine.ok('PUT', `${S}?dryRun=true`, definition('usage', 'amount'));
  expect(keeps).toContainEqual({ what: 'undeliveredResults', of: 'usage/hook', count: 1 });
  await engine.ok('PUT', S, definition('usage', 'amount'));
  await engine.restart();
  await engine.ok('POST', `${S}/streams/usage/outputs/hook/refused/redeliver`, {});
  await settled(engine, 'hook');
  expect(receiver.taken).toEqual([{ amount: 5, meta: JSON.parse(receiver.requests[0].body).meta }]);
});

test.each([
  ['output', solutionOf([])],
  ['stream', solutionOf([{ filter: 'x > 0' }], { name: 'other' })],
])('removing the %s needs consent, and then its undelivered results are gone', async (_, without) => {
  const receiver = await startReceiver();
  receiver.answer = ({ v }) => (v === 1 ? [400] : [503, { 'retry-after': '600' }]);
  const outputs = [hookTo(receiver)];
  const engine = await TestEngine.running([], { outputs });
  await engine.send(...events(3));
  await faulted(engine, 'hook', '503');

  const { status, body } = await engine.call('PUT', S, without);
  expect(status).toBe(409);
  expect(body.plan.loses).toContainEqual(expect.objectContaining({ what: 'undeliveredResults', count: 3 }));
  await engine.ok('PUT', `${S}?allowLoss=true`, without);
  await engine.ok('PUT', S, solutionOf([], { outputs }));
  await engine.restart();
  receiver.answer = () => [204];
  await engine.send({ v: 4 });
  expect(await settled(engine, 'hook')).toMatchObject({ refused: 0 });
  expect([await listed(engine), values(receiver.taken)]).toEqual([[], [4]]);
  expect(receiver.taken[0].meta.id).not.toBe(receiver.requests[0].headers['idempotency-key']);
});

test('a Viewer only lists refused results, and a wrong name gets a hint', async () => {
  const engine = await TestEngine.running([], { outputs: [hookTo(await startRefusing())] });
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'viewer', role: 'Viewer' });
  const headers = { authorization: `Bearer ${token}` };
  expect((await engine.call('GET', S + REFUSED, undefined, headers)).status).toBe(200);
  expect((await engine.call('POST', `${S}${REFUSED}/discard`, {}, headers)).status).toBe(403);
  expect(await engine.ok('POST', `${S}${REFUSED}/discard`, {})).toEqual({ affected: 0 });
  expect((await engine.call('GET', `${S}/streams/s/outputs/hok/refused`)).body.detail).toMatch(/no output.*"hook"/);
});

test('copies of one store give an owed result its old id, and new results new ones', async () => {
  const receiver = await startReceiver();
  receiver.answer = () => [503, { 'retry-after': '600' }];
  const original = await TestEngine.running([], { outputs: [hookTo(receiver)] });
  await original.send({ v: 1 });
  await faulted(original, 'hook');
  await original.stop();
  receiver.answer = () => [204];

  for (let round = 0; round < 2; round++) {
    const copy = await TestEngine.start();
    await copy.stop();
    cpSync(original.dataDir, copy.dataDir, { recursive: true });
    await copy.restart();
    await copy.send({ v: 2 });
    await settled(copy, 'hook');
  }
  const idsOf = (v) => new Set(receiver.taken.filter((each) => each.v === v).map(({ meta }) => meta.id));
  expect([...idsOf(1)]).toEqual([receiver.requests[0].headers['idempotency-key']]);
  expect(idsOf(2).size).toBe(2);
});
