import { numbers } from '../../query/testing/asking';
import { correcting } from '../../testing/corrections';
import { ON_EVENT_TIME, S, START, TestEngine, solutionOf, type Json } from '../../testing/test-engine';

const ENDS = { first: { op: 'first', field: 'v' }, last: { op: 'last', field: 'v' } };
const event = (k: string, v: number) => ({ k, v, t: '2024-05-01T00:00:00Z' });

async function release(engine: TestEngine, ...events: Json[]) {
  await engine.send(...events);
  for (const { stream, function: name } of await engine.items('/aggregators')) {
    await engine.ok('POST', `${S}/sessions/flush`, { targets: [{ stream, function: name }] });
  }
}

async function running(...functions: Json[]) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf(functions, ON_EVENT_TIME));
  return engine;
}

const endsOf = async (engine: TestEngine, query = '') =>
  (await engine.results(query)).map(({ first, last }) => [first, last]);

it('takes a correction with the same time for the last, through restarts, late events and a retraction', async () => {
  const { engine, apply } = await correcting([{ aggregate: { groupBy: 'k', period: 'day', values: ENDS } }]);
  await engine.send(event('a', 9));
  await engine.restart();
  await release(engine, event('a', 3));
  expect(await endsOf(engine)).toEqual([[9, 3]]);
  await release(engine, event('a', 20), event('a', 1));
  expect(await endsOf(engine)).toEqual([[9, 1]]);
  await apply('retract', { where: 'v == 1' });
  expect(await endsOf(engine)).toEqual([[9, 20]]);
});

it('joins parts in the order of their release', async () => {
  const engine = await running({ aggregate: { groupBy: 'k', period: 'day', close: { count: 1 }, values: ENDS } });
  await release(engine, event('a', 5), event('a', 9), event('a', 3));
  expect(await endsOf(engine, 'combine=true')).toEqual([[5, 3]]);
});

it.each(['auto', 'max'])(
  'takes an open session for the latest in the period so far, with the reducer %s',
  async (reducer) => {
    const engine = await running({ aggregate: { groupBy: 'k', period: 'day', values: ENDS } });
    await release(engine, { k: 'a', v: 9, t: START });
    await engine.send({ k: 'a', v: 3, t: START });
    expect(await numbers(engine, { queryType: 'periodSoFar', reducer })).toEqual({ 'a first': 9, 'a last': 3 });
  }
);

describe('a later aggregate', () => {
  const start = () =>
    running(
      { aggregate: { groupBy: 'k', period: 'day', values: { v: { op: 'sum', field: 'v' } } } },
      { filter: 'v != 0' },
      { aggregate: { period: 'month', values: ENDS } }
    );

  it('leaves a revision in the place of its input', async () => {
    const engine = await start();
    await release(engine, event('a', 5), event('b', 9));
    await release(engine, event('c', 3));
    await release(engine, event('b', 100), event('a', 10));
    expect(await endsOf(engine)).toEqual([[15, 3]]);
    await release(engine, event('c', 1));
    expect(await endsOf(engine)).toEqual([[15, 4]]);
  });

  it('takes an input that comes back for a new arrival', async () => {
    const engine = await start();
    await release(engine, event('a', 5), event('b', 9), event('c', 3));
    await release(engine, event('a', -5));
    expect(await endsOf(engine)).toEqual([[9, 3]]);
    await release(engine, event('a', 1));
    await release(engine, event('a', 1));
    expect(await endsOf(engine)).toEqual([[9, 2]]);
  });
});
