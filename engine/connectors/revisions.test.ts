import { ON_EVENT_TIME, S, TestEngine, at, solutionOf } from '../testing/test-engine';
import { add } from '../values/arithmetic';
import { parseJson } from '../values/json';
import { asNumeric, numberText } from '../values/numbers';

import { startReceiver } from './testing/receiver';
import { settled } from './testing/states';

const REFUSED = '/streams/s/outputs/difference/refused';

function functionsWith(units = 'units') {
  return [
    { aggregate: { groupBy: 'k', period: 'day', values: { [units]: { op: 'sum', field: 'v' } } } },
    { filter: `${units} > 0` },
    { map: { fee: `49 + ${units} * 0.1` } },
  ];
}

async function start() {
  const [whole, difference] = [await startReceiver(), await startReceiver()];
  const outputs = [
    { name: 'whole', webhook: { url: whole.url } },
    { name: 'difference', send: 'difference', webhook: { url: difference.url } },
  ];
  const stream = { ...ON_EVENT_TIME, outputs };
  const engine = await TestEngine.running(functionsWith(), stream);
  const release = async (...values) => {
    for (const v of values) {
      await engine.send({ k: 7, v, t: at(0) });
      await engine.act('flush', { function: 'f0' });
    }
    await Promise.all(outputs.map(({ name }) => settled(engine, name)));
  };
  return { engine, stream, whole, difference, release };
}

const shown = ({ taken }) => taken.map(({ k, units, fee, meta }) => [k, units, fee, meta.count]);

test('each revision is sent whole or as a difference, through a withdrawal and back', async () => {
  const { whole, difference, release } = await start();
  await release(1, 2, -3, 5);
  expect(shown(whole)).toEqual([
    [7, 1, 49.1, 1],
    [7, 3, 49.3, 2],
    [7, null, null, 0],
    [7, 5, 49.5, 4],
  ]);
  expect(shown(difference)).toEqual([
    [7, 1, 49.1, 1],
    [7, 2, 0.2, 1],
    [7, -3, -49.3, -2],
    [7, 5, 49.5, 4],
  ]);
  expect(new Set(difference.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(4);
});

test('a refused difference is sent again after later ones, under the name that its value has by then', async () => {
  const { engine, stream, difference, release } = await start();
  difference.answer = ({ meta }) => [meta.revision === 2 ? 400 : 204];
  await release(1, 2, 4);
  await engine.ok('PUT', S, solutionOf(functionsWith('used'), stream));
  const resent = { k: 7, used: 2, fee: 0.2, meta: { revision: 2, previous: { used: 1 } } };
  expect(await engine.items(REFUSED)).toMatchObject([{ result: resent }]);

  difference.answer = () => [204];
  await engine.ok('POST', `${S}${REFUSED}/redeliver`, {});
  await release(8);
  expect(difference.taken).toMatchObject([{ units: 1 }, { units: 4 }, resent, { used: 8, fee: 0.8 }]);
});

test('an Editor may leave out "send" where nothing is ever revised, and is told what to write where it is', async () => {
  const engine = await TestEngine.start();
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'editor', role: 'Editor' });
  const output = { name: 'out', webhook: { url: 'http://127.0.0.1:9/', tokenSecret: 'absent' } };
  const answers = [];
  for (const functions of [[], functionsWith()]) {
    await engine.ok('PUT', S, solutionOf(functions, { outputs: [{ ...output, send: 'difference' }] }));
    for (const outputs of [[{ ...output, send: 'whole' }], [output]]) {
      answers.push(
        (await engine.call('PUT', S, solutionOf(functions, { outputs }), { authorization: `Bearer ${token}` })).status
      );
    }
  }
  expect(answers).toEqual([403, 200, 403, 409]);
});

test('the differences of filled periods add up when a late reading moves growth between them', async () => {
  const receiver = await startReceiver();
  const outputs = [{ name: 'difference', send: 'difference', webhook: { url: receiver.url } }];
  const values = { grown: { op: 'increase', field: 'v' }, area: { op: 'integral', field: 'v', per: 'hour' } };
  const aggregate = { groupBy: 'k', period: 'hour', fill: { for: '90m' }, values };
  const engine = await TestEngine.running([{ aggregate }], { ...ON_EVENT_TIME, outputs });
  for (const [hour, v] of [
    [-9, 10],
    [-6, 50],
    [-8, 30],
  ]) {
    await engine.send({ k: 7, v, t: at(3600 * hour) });
    await engine.act('flush');
  }
  await settled(engine, 'difference');
  const sumOf = (read) => receiver.taken.reduce((sum, result) => sum + read(result), 0);
  expect([sumOf(({ grown }) => grown), sumOf(({ area }) => area), sumOf(({ meta }) => meta.count)]).toEqual([
    40, 130, 3,
  ]);
  expect(new Set(receiver.taken.map(({ meta }) => meta.id)).size).toBe(receiver.taken.length);
  expect(receiver.taken.filter(({ meta }) => meta.revision > 1).length).toBeGreaterThan(1);
});

test('the differences of long numbers add up, through a withdrawal and back, and a long id stays', async () => {
  const receiver = await startReceiver();
  const outputs = [{ name: 'difference', send: 'difference', webhook: { url: receiver.url } }];
  const of = (op: string, field = 'v') => ({ op, field });
  const picked = { first: of('first'), last: of('last'), mode: of('mode'), sim: of('last', 'sim') };
  const values = { ...picked, grown: of('increase'), rate: of('rate'), avg: of('avg'), n: { op: 'count' } };
  const functions = [
    { aggregate: { groupBy: 'k', period: 'day', values } },
    { filter: 'n != 3' },
    { map: { sim: 'text(sim)' } },
  ];
  const engine = await TestEngine.running(functions, { ...ON_EVENT_TIME, outputs });
  const sim = '89014103211118510721';
  for (const [second, grown] of [0n, 2n, 4n, 12n].entries()) {
    await engine.send({ k: 7, sim, v: String(18446744073709551000n + grown), t: at(second) });
    await engine.act('flush', { function: 'f0' });
  }
  await settled(engine, 'difference');
  const sent = receiver.requests.map(({ body }) => parseJson(body));
  const totalOf = (name: string) => numberText(sent.reduce((sum, each) => add(sum, asNumeric(each[name]) ?? 0), 0));
  expect(['first', 'last', 'avg', 'grown', 'rate'].map(totalOf)).toEqual([
    '18446744073709551000',
    '18446744073709551012',
    '18446744073709551004.5',
    '12',
    '4',
  ]);
  expect(totalOf('mode')).toBe((await engine.results())[0].mode);
  expect(sent.map((each) => each.sim)).toEqual([sim, sim, sim, sim]);
});
