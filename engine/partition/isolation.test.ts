import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../testing/test-engine';

import { perSolution } from './tasks/background-task';

const OTHER = '/v1/solutions/other';
const SCOPE = { org: 1, solution: 'test' };

async function twoSolutions(functions, stream = {}, options = {}) {
  const engine = await TestEngine.running(functions, stream, options);
  await engine.ok('PUT', OTHER, { ...solutionOf([summing({ close: { idle: '1m' } })], stream), name: 'other' });
  return engine;
}

const sendToOther = (engine, ...events) => engine.ok('POST', `${OTHER}/streams/s/events`, events);

/** Counts an event, as a request that is half done has, and then fails. */
function failHalfway(transaction) {
  const hosted = transaction.state.hosted(1, 'test');
  transaction.touch(hosted);
  hosted.solution.stream('s').record.received += 1000;
  throw new Error('a fault');
}

/** Each batch that reaches the function takes this long by the engine's clock, and then `onBatch` is called. */
async function slowDown(engine, ms, onBatch) {
  const [aggregator] = (await engine.runtime.hosted(1, 'test')).solution.aggregators;
  const process = aggregator.process.bind(aggregator);
  aggregator.process = (batch, ...rest) => {
    engine.clock.timeMs += ms * batch.rows.length;
    process(batch, ...rest);
    onBatch();
  };
}

it('rolls back only the solution of a failed command, and fails no command that shared its commit', async () => {
  const engine = await twoSolutions([summing()]);
  const { runtime } = engine;
  await engine.send({ k: 'a', v: 1 });
  const other = await runtime.hosted(1, 'other');
  const countOne = (solution) => {
    const command = (transaction) => {
      const hosted = transaction.state.hosted(1, solution);
      transaction.touch(hosted);
      return ++hosted.solution.stream('s').record.received;
    };
    return runtime.run(command, { scope: { org: 1, solution } });
  };
  const outcomes = await Promise.allSettled([
    countOne('test'),
    countOne('other'),
    runtime.run(failHalfway, { scope: SCOPE }),
    countOne('test'),
  ]);
  expect(outcomes.map(({ value, reason }) => value ?? reason.message)).toEqual([
    2,
    1,
    expect.stringContaining('a fault'),
    3,
  ]);
  expect(await runtime.hosted(1, 'other')).toBe(other);
  expect(await engine.sessions()).toMatchObject([{ values: { sum: 1 } }]);
  expect((await engine.call('GET', '/readyz')).status).toBe(200);
});

it('moves no timeout with a rollback, neither of its own solution nor of another', async () => {
  const engine = await twoSolutions([summing({ close: { idle: '1m' } })], ON_EVENT_TIME);
  await engine.send({ k: 'a', v: 1, t: at(0) });
  await sendToOther(engine, { k: 'a', v: 1, t: at(0) });
  const timeouts = async () => [
    (await engine.sessions())[0].timeoutAt,
    (await engine.ok('GET', `${OTHER}/streams/s/functions/f/sessions`)).items[0].timeoutAt,
  ];
  const before = await timeouts();
  engine.clock.timeMs = Date.parse(before[0]) - 2000;
  await expect(engine.runtime.run(failHalfway, { scope: SCOPE })).rejects.toMatchObject({ status: 503 });
  expect(await timeouts()).toEqual(before);
  await engine.pass('2s');
  expect((await engine.ok('GET', '/v1/status')).sessions).toBe(0);
});

it.each(['before', 'after'])('finds out what the store holds when a commit fails %s it took effect', async (when) => {
  const engine = await twoSolutions([summing()]);
  const { store } = engine.runtime.context;
  const commit = store.commit.bind(store);
  const failingOnce = async (...request) => {
    await engine.runtime.settle();
    jest.spyOn(store, 'commit').mockImplementationOnce(async (writes) => {
      await (when === 'after' && commit(writes));
      throw new Error('the disk failed');
    });
    expect((await engine.call(...request)).status).toBe(503);
  };
  await failingOnce('POST', `${S}/streams/s/events`, [{ k: 'a', v: 1 }]);
  await failingOnce('DELETE', OTHER);
  await failingOnce('PUT', '/v1/solutions/new', { ...solutionOf([summing()]), name: 'new' });
  await failingOnce('POST', '/v1/tokens', { name: 'producer', role: 'Ingest' });

  const names = async (path) => (await engine.ok('GET', path)).items.map(({ name }) => name);
  expect([(await engine.sessions()).length, await names('/v1/solutions'), await names('/v1/tokens')]).toEqual(
    when === 'after' ? [1, ['new', 'test'], ['producer']] : [0, ['other', 'test'], []]
  );
});

it('answers for other solutions while the store cannot give back the one that is rolled back', async () => {
  const engine = await twoSolutions([summing()]);
  await engine.send({ k: 'a', v: 1 });
  const broken = jest.spyOn(engine.runtime.context.store, 'log').mockImplementation(() => {
    throw new Error('unreadable');
  });
  await engine.runtime.run(failHalfway, { scope: SCOPE }).catch(() => undefined);
  expect((await engine.call('GET', `${S}/streams`)).body.detail).toBe('The engine cannot read its store: unreadable');
  expect(await sendToOther(engine, { k: 'a', v: 1 })).toMatchObject({ accepted: 1 });

  broken.mockRestore();
  await engine.pass('30s');
  expect(await engine.sessions()).toMatchObject([{ values: { sum: 1 } }]);
});

describe.each([
  ['request', (engine, events) => engine.send(...events)],
  ['re-send', (engine) => engine.ok('POST', `${S}/streams/s/rejected/resend`, {})],
])('during a long %s', (kind, take) => {
  it('commits for other solutions, and shows nothing of it until it is whole', async () => {
    const engine = await twoSolutions([summing({ values: { sum: { op: 'sum', field: 'bad' } } })]);
    const events = Array(600).fill({ k: 'a', v: 1, bad: 'x' });
    await (kind === 're-send' && engine.send(...events));
    await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([summing()]));
    const { runtime } = engine;
    const countOf = ({ solution }) => solution.aggregators[0].table.events;
    const before = countOf(await runtime.hosted(1, 'test'));
    let seen;
    await slowDown(engine, 2, () => {
      const halfway = runtime.latestState.hosted(1, 'test');
      const touchOther = (transaction) => void transaction.touch(transaction.state.hosted(1, 'other'));
      seen ??= Promise.all([
        runtime.run(touchOther, { scope: { org: 1, solution: 'other' } }).then(() => countOf(halfway) - before),
        runtime.hosted(1, 'test').then((hosted) => countOf(hosted) - before),
      ]);
    });
    expect(await take(engine, events)).toMatchObject({ accepted: 600 });
    const [whenOtherWasAnswered, whenItWasRead] = await seen;
    expect(whenOtherWasAnswered).toBeLessThan(200);
    expect(whenItWasRead).toBe(600);
  });
});

it('asks no idle solution what is due because of a request for another', async () => {
  const engine = await twoSolutions([summing()]);
  const asked = new Set();
  const dueMsOf = ({ record }) => (asked.add(record.name), Infinity);
  engine.runtime.addTasks(perSolution(dueMsOf, () => undefined));
  await engine.runtime.settle();
  asked.clear();
  await engine.send({ k: 'a', v: 1 });
  expect([...asked]).toEqual(['test']);
});

it('lets a solution whose background tasks keep failing rest, says so, and goes on with the others', async () => {
  const engine = await twoSolutions([summing()]);
  await sendToOther(engine, { k: 'a', v: 1 });
  engine.runtime.addTasks(perSolution(({ record }) => (record.name === 'test' ? -Infinity : Infinity), failHalfway));
  await engine.pass('1m');
  const { sessions, warnings } = await engine.ok('GET', '/v1/status');
  expect([sessions, warnings]).toEqual([0, ['The timeouts and actions of "test" are failing: a fault']]);
});

it('keeps places in the queue for another organisation', async () => {
  const { runtime } = await TestEngine.start({ settings: { maxQueuedRequests: 32 } });
  const input = (org) =>
    runtime.run(() => 200, { scope: { org, solution: 'test' }, bytes: 1 }).catch(({ status }) => status);
  const statuses = await Promise.all([...Array(32).fill(1), 2].map(input));
  expect(statuses).toEqual([...Array(30).fill(200), 429, 429, 200]);
});

it('gets out of a full memory by itself once the sessions downstream time out', async () => {
  const engine = await TestEngine.start({ settings: { memoryMb: 16 } });
  const branches = ['a', 'b', 'c'].map((name) => ({
    name,
    from: 's',
    retention: '0s',
    functions: [{ name: 'f', ...summing({ close: { idle: '1h' } }) }],
  }));
  await engine.ok('PUT', S, solutionOf([summing({ close: { idle: '1m' } })], { retention: '0s' }, ...branches));
  const status = () => engine.ok('GET', '/v1/status');
  let sent = 0;
  for (let now = await status(); now.memory.usedBytes < now.memory.limitBytes / 2; now = await status()) {
    await engine.send(...Array.from({ length: 1000 }, () => ({ k: String(sent++).padStart(300, 'k'), v: 1 })));
  }
  await engine.pass('1m');
  expect((await status()).warnings).toContainEqual(expect.stringMatching(/^The sessions of test\/s\/f stay open/));

  for (let hours = 0; hours < 20; hours++) {
    await engine.pass('1h');
  }
  expect(await status()).toMatchObject({ sessions: 0, warnings: [] });
  expect((await engine.items('/streams')).map(({ functions }) => functions[0].events.released)).toEqual(
    Array(4).fill(sent)
  );
});
