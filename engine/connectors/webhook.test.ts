import { pino } from 'pino';

import { until } from '../../tests/processes/testing/command';
import { columns, numbers, points } from '../query/testing/asking';
import { S, START, TestEngine, at, solutionOf, summing } from '../testing/test-engine';

import { startReceiver } from './testing/receiver';
import { faulted, settled } from './testing/states';

const hookTo = ({ url }, settings = {}, rest = {}) => ({ name: 'hook', webhook: { url, ...settings }, ...rest });
const values = (results) => results.map(({ v }) => v);

const delivered = (engine, name = 'hook') => settled(engine, name);
const failing = (engine, text = '') => faulted(engine, 'hook', text);

test('results arrive as they are stored, in order, with all digits', async () => {
  const receiver = await startReceiver();
  const outputs = [hookTo({ url: `${receiver.url}?a=1` })];
  const engine = await TestEngine.running([summing({ close: { count: 1 } })], { outputs });
  await engine.ok('POST', `${S}/streams/s/events`, '[{"k":"a","v":12345678901234567890.1},{"k":"b","v":2}]');
  await delivered(engine);

  expect(receiver.taken).toEqual(await engine.results());
  expect(receiver.requests[0]).toMatchObject({
    url: '/hook?a=1',
    headers: { 'content-type': 'application/json', 'idempotency-key': receiver.taken[0].meta.id },
    body: expect.stringContaining('"sum":12345678901234567890.1'),
  });
});

test('a receiver that is down holds up no ingest, and gets all that it is owed, despite retention 0 and a restart', async () => {
  const receiver = await startReceiver();
  const engine = await TestEngine.running([], { retention: 0, outputs: [hookTo(receiver, { batch: 2 })] });
  await engine.send({ v: 1 });
  await delivered(engine);
  receiver.answer = () => [500, {}, 'private words'];
  await engine.send({ v: 2 }, { v: 3 }, { v: 4 });
  await engine.send({ v: 5 });
  await engine.pass('1h');

  const status = await failing(engine);
  expect(status).toMatchObject({ lag: 4, lastError: { message: 'The receiver answered 500 Internal Server Error' } });
  expect(values(await engine.results())).toEqual([2, 3, 4, 5]);
  const refusedIds = JSON.parse(receiver.requests[1].body).map(({ meta }) => meta.id);

  await engine.restart();
  receiver.answer = () => [200];
  await delivered(engine);
  const ids = receiver.taken.map(({ meta }) => meta.id);
  expect(values(receiver.taken)).toEqual([1, 2, 3, 4, 5]);
  expect([new Set(ids).size, ids.slice(1, 3)]).toEqual([5, refusedIds]);
  await engine.pass('1m');
  expect(await engine.results()).toEqual([]);
});

test('Retry-After is kept, and a fault shows in the status, the data source and the metrics', async () => {
  const receiver = await startReceiver();
  receiver.answer = () => [429, { 'retry-after': '120' }];
  const engine = await TestEngine.running([], { outputs: [hookTo(receiver)] });
  await engine.send({ v: 1 }, { v: 2 });
  const message = 'The receiver answered 429 Too Many Requests';

  expect(await failing(engine)).toMatchObject({ retryAt: at(120), lastError: { message, at: START } });
  expect((await engine.ok('GET', '/v1/status')).warnings).toEqual([expect.stringContaining(message)]);
  expect(await columns(engine, { queryType: 'connectors' })).toMatchObject({
    name: ['hook'],
    state: ['failing'],
    lag: [2],
    lastError: [message],
  });
  expect(await numbers(engine, { queryType: 'metrics', metrics: ['connectorUp', 'connectorLag'] })).toEqual({
    'test s hook connectorUp': 0,
    'test s hook connectorLag': 2,
  });
  const { text } = await engine.call('GET', '/metrics');
  expect(text).toContain('weir_connector_up{org="1",solution="test",stream="s",connector="hook"} 0');
  expect(text).toContain('weir_connector_lag{org="1",solution="test",stream="s",connector="hook"} 2');

  await engine.pass('1m');
  engine.clock.timeMs += 60_000;
  const history = { queryType: 'metrics', metrics: ['connectorLag'], mode: 'history' };
  await until(async () => (await points(engine, history))['test s hook'].length > 1);
  expect(receiver.requests).toHaveLength(1);
});

test('a redirect is not followed, and silence ends at the timeout', async () => {
  const [receiver, other] = [await startReceiver(), await startReceiver()];
  receiver.answer = () => [307, { location: other.url }];
  const engine = await TestEngine.running([], { outputs: [hookTo(receiver, { timeout: '1s' })] });
  await engine.send({ v: 1 });
  await failing(engine, '307');
  receiver.answer = () => new Promise(() => undefined);
  await failing(engine, 'No answer came within 1s');
  expect(other.requests).toEqual([]);
});

test('an edit restarts only the outputs that changed, and a new one begins where it is told to', async () => {
  const [waiting, late, whole] = [await startReceiver(), await startReceiver(), await startReceiver()];
  waiting.answer = () => [503, { 'retry-after': '600' }];
  const engine = await TestEngine.running([], { outputs: [hookTo(waiting)] });
  await engine.send({ v: 1 });
  await failing(engine);

  const added = [hookTo(late, {}, { name: 'late' }), hookTo(whole, {}, { name: 'whole', start: 'earliest' })];
  await engine.ok('PUT', S, solutionOf([{ filter: 'v > 0' }], { outputs: [hookTo(waiting), ...added] }));
  await engine.send({ v: 2 });
  await delivered(engine, 'late');
  await delivered(engine, 'whole');
  expect([values(late.taken), values(whole.taken), waiting.requests.length]).toEqual([[2], [1, 2], 1]);

  waiting.answer = () => [200];
  const edited = hookTo(late, { batch: 5 }, { name: 'late' });
  await engine.ok(
    'PUT',
    S,
    solutionOf([], { outputs: [hookTo(waiting, { timeout: '1m' }, { name: 'renamed' }), edited] })
  );
  await engine.send({ v: 3 });
  await delivered(engine, 'renamed');
  expect(await delivered(engine, 'late')).toMatchObject({ lastError: null });
  expect([waiting, late, whole].map(({ taken }) => values(taken))).toEqual([
    [1, 2, 3],
    [2, 3],
    [1, 2],
  ]);
});

test('an output that asks for all results owes none that had expired', async () => {
  const receiver = await startReceiver();
  const engine = await TestEngine.running([], { retention: '1m' });
  await engine.send({ v: 1 });
  await engine.pass('1h');
  await engine.ok('PUT', S, solutionOf([], { outputs: [hookTo(receiver, {}, { start: 'earliest' })] }));
  await delivered(engine);
  expect(receiver.requests).toEqual([]);
});

test('a result whose commit failed is not delivered', async () => {
  const receiver = await startReceiver();
  const engine = await TestEngine.running([], { outputs: [hookTo(receiver)] });
  await delivered(engine);
  jest.spyOn(engine.runtime.context.store, 'commit').mockRejectedValueOnce(new Error('disk full'));
  expect((await engine.call('POST', `${S}/streams/s/events`, [{ v: 1 }])).status).toBe(503);
  await engine.send({ v: 2 });
  await delivered(engine);
  expect(values(receiver.taken)).toEqual([2]);
});

test('a token goes only to the hosts of its secret, and is never shown', async () => {
  const receiver = await startReceiver();
  let shown = '';
  const log = pino({ level: 'trace' }, { write: (line) => (shown += line) });
  const named = hookTo(receiver, { tokenSecret: 'token', header: 'X-Api-Key' }, { name: 'named' });
  const engine = await TestEngine.running(
    [],
    { outputs: [hookTo(receiver, { tokenSecret: 'token' }), named] },
    { log }
  );
  const putToken = (value, host) => engine.ok('PUT', '/v1/secrets/token', { value, hosts: [host] });
  await engine.send({ v: 1 });

  await failing(engine, 'There is no secret "token"');
  await putToken('hunter2', '127.0.0.1:1');
  await failing(engine, `The secret "token" is not for ${receiver.host}`);
  await putToken('hunter2\nmore', receiver.host);
  await failing(engine, 'invalid authorization header');
  expect(receiver.requests).toEqual([]);

  await putToken('hunter2', receiver.host);
  await delivered(engine);
  await delivered(engine, 'named');
  const tokens = receiver.requests.map(({ headers }) => headers.authorization ?? headers['x-api-key']);
  expect(tokens.sort()).toEqual(['Bearer hunter2', 'hunter2']);
  for (const path of [S, `${S}/connectors`, '/v1/status', '/metrics']) {
    shown += (await engine.call('GET', path)).text;
  }
  expect(shown).toContain('A connector has a fault');
  expect(shown).not.toContain('hunter2');
});

test('only an Admin changes connectors, and trying a draft connects to nothing', async () => {
  const [receiver, other] = [await startReceiver(), await startReceiver()];
  const outputs = [hookTo(receiver)];
  const engine = await TestEngine.running([], { outputs });
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'editor', role: 'Editor' });
  const save = async (...solution) =>
    (await engine.call('PUT', S, solutionOf(...solution), { authorization: `Bearer ${token}` })).status;
  const inputs = [{ name: 'in', mqtt: { url: `mqtt://${other.host}`, topic: 't' } }];

  expect(await save([], { outputs: [hookTo(other)] })).toBe(403);
  expect(await save([], {})).toBe(403);
  expect(await save([], { outputs, inputs })).toBe(403);
  expect(await save([{ filter: 'v > 0' }], { outputs })).toBe(200);

  const definition = JSON.stringify(solutionOf([], { outputs: [hookTo(other)] }));
  const trial = await engine.ok('POST', '/v1/try', { definition, stream: 's', sample: '{"v":1}', format: 'json' });
  await engine.send({ v: 2 });
  await delivered(engine);
  expect([trial.accepted, other.requests, values(receiver.taken)]).toEqual([1, [], [2]]);
});
