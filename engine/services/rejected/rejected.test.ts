import {
  ONCE,
  PRICE,
  VALID,
  branch,
  dismiss,
  engineWith,
  expectAccountsToAddUp,
  mend,
  resend,
  uploadPrices,
  valuesIn,
  waiting,
} from '../../testing/rejected';
import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const RESEND = `${S}/streams/s/rejected/resend`;
const DOUBLE = { name: 'double', map: { v: 'v * 2' } };

async function blocksOf(engine) {
  const { store } = engine.runtime.context;
  const lasts = [];
  for await (const { last } of store.heads((await engine.runtime.state()).hosted(1, 'test').ledger('rejected/s'))) {
    lasts.push(last);
  }
  return lasts;
}

describe('rejected events', () => {
  test('resume after the last function that they passed, once, and are counted once', async () => {
    const before = [
      { name: 'once', deduplicate: { by: 'id' } },
      { name: 'double', map: { n: 'n * 2' } },
    ];
    const engine = await TestEngine.running([...before, summing()]);
    await engine.send({ id: 1, n: 3, v: 'n/a!' });
    await engine.ok('PUT', S, solutionOf([...before, { name: 'mend', map: { v: 'n' } }, summing()]));
    const answers = await Promise.all([engine.ok('POST', RESEND, {}), engine.ok('POST', RESEND, {})]);
    expect(answers.map(({ accepted }) => accepted).sort()).toEqual([0, 1]);
    await engine.restart();
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 6 } }]);
    expect(await engine.account()).toMatchObject({ in: 1, rejected: 0, open: 1 });
    expect(await engine.items('/streams/s/rejected')).toEqual([]);
  });

  test('stay in the list if they are rejected again, and can be mended by hand', async () => {
    const engine = await TestEngine.running([summing()], ON_EVENT_TIME);
    await engine.send({ v: 1, t: 'yesterday' }, { v: 2 });
    expect(await engine.ok('POST', RESEND, { ids: [1] })).toMatchObject({ accepted: 0, rejected: 1 });
    expect((await engine.items('/streams/s/rejected')).map(({ id }) => id)).toEqual([3, 2]);
    expect((await engine.call('POST', RESEND, { ids: [1] })).status).toBe(404);
    await engine.ok('POST', RESEND, { ids: [3], event: { v: 1, t: at(-9) } });
    expect(await engine.sessions()).toMatchObject([{ start: at(-9) }]);
  });

  test('on arrival time belong to the period in which they first arrived', async () => {
    const engine = await TestEngine.running([{ require: 'v > 9' }, summing({ period: 'hour' })]);
    await engine.send({ v: 1 });
    await engine.pass('5h');
    await engine.ok('PUT', S, solutionOf([summing({ period: 'hour' })]));
    await engine.ok('POST', RESEND, {});
    await engine.runtime.settle();
    expect(await engine.results()).toMatchObject([{ sum: 1, meta: { start: at(0), late: true } }]);
  });

  test('are kept up to a bound that the user sets, with the rest counted, and listed in pages', async () => {
    const engine = await TestEngine.running([{ require: false }], {}, { settings: { keepRejected: 4 } });
    for (const v of [1, 3, 5]) {
      await engine.send({ v }, { v: v + 1 });
    }
    const first = await engine.ok('GET', `${S}/streams/s/rejected?limit=3`);
    const second = await engine.ok('GET', `${S}/streams/s/rejected?limit=3&cursor=${first.next}`);
    expect([...first.items, ...second.items].map(({ event }) => event.v)).toEqual([6, 5, 4, 3]);
    expect(second).toMatchObject({ next: null, waiting: 4, dropped: 2, bound: 4 });
    await expectAccountsToAddUp(engine);
  });
});

test('150,000 events wait for a table row, and are all billed once it is there', async () => {
  const engine = await engineWith([PRICE, summing()]);
  await uploadPrices(engine, 'k,price\nother,1');
  await engine.ok('POST', `${S}/streams/s/events`, `k,v\n${'a,1\n'.repeat(150_000)}`, { 'content-type': 'text/csv' });
  await engine.restart();
  await uploadPrices(engine, 'k,price\na,1');

  expect(await resend(engine)).toEqual({ accepted: 150_000, rejected: 0, errors: [] });
  expect(await engine.sessions()).toMatchObject([{ values: { sum: 150_000 } }]);
  expect(await blocksOf(engine)).toEqual([]);
}, 60_000);

describe('dismissing', () => {
  test('deletes events for good, is counted, and frees the blocks that it empties', async () => {
    const engine = await engineWith([VALID]);
    for (const v of [-1, -3, -5]) {
      await engine.send({ v }, { v: v - 1 });
    }
    expect(await dismiss(engine, { ids: [3, 4, 6, 99] })).toEqual({ dismissed: 3 });
    await engine.restart();
    expect((await waiting(engine)).map(({ event }) => event.v)).toEqual([-5, -2, -1]);
    expect(await blocksOf(engine)).toEqual([2, 6]);
    expect((await engine.call('POST', RESEND, { ids: [3] })).status).toBe(404);
    expect((await engine.items('/activity'))[0]).toMatchObject({ action: 'dismiss', subject: 's', count: 3 });

    expect(await dismiss(engine)).toEqual({ dismissed: 3 });
    expect(await engine.ok('GET', `${S}/streams/s/rejected`)).toMatchObject({ waiting: 0, dismissed: 6, bound: null });
    await expectAccountsToAddUp(engine);
  });

  test('and re-sending make room when the disk is too full for input', async () => {
    const engine = await engineWith([VALID]);
    await engine.send({ v: -1 }, { v: -2 });
    engine.runtime.context.settings.diskReserveMb = 2 ** 40;
    expect(await mend(engine, { v: 2 })).toMatchObject({ accepted: 1 });
    expect(await dismiss(engine)).toEqual({ dismissed: 1 });
  });
});

test('the block of events that retries have replaced is freed', async () => {
  const engine = await engineWith([ONCE, VALID]);
  await engine.send({ id: 1, v: -1 });
  await engine.send({ id: 2, v: -1 });
  await engine.send({ id: 1, v: 1 });
  await engine.send({ id: 2, v: 1 });
  await engine.restart();
  await engine.pass('1m');
  expect(await blocksOf(engine)).toEqual([]);
});

describe('a mended event', () => {
  test('is listed as it was sent, and passes each map once', async () => {
    const engine = await engineWith([ONCE, DOUBLE, VALID]);
    await engine.send({ id: 1, v: -3 });
    expect(await waiting(engine)).toMatchObject([{ event: { v: -3 }, reached: { v: -6 } }]);
    await mend(engine, { v: -4 });
    expect(await waiting(engine)).toMatchObject([{ event: { v: -4 }, reached: { v: -8 } }]);
    await mend(engine, { v: 4 });
    expect(await valuesIn(engine)).toEqual([8]);
    expect(await engine.account('double')).toMatchObject({ in: 1, passed: 1 });
    await expectAccountsToAddUp(engine);
  });

  test('has the time that was typed, in a branch too', async () => {
    const monthly = { name: 'f', ...summing({ period: 'month' }) };
    const engine = await engineWith(
      [ONCE, VALID],
      ON_EVENT_TIME,
      branch('b', { name: 'big', require: 'v > 5' }, monthly)
    );
    await engine.send({ id: 1, v: -1, t: '2022-12-05' }, { id: 2, v: 1, t: '2022-12-05' });
    await mend(engine, { v: 10, t: '2023-12-05' });
    await mend(engine, { v: 20, t: '2023-12-06' }, 'b');
    expect(await engine.items('/streams/b/functions/f/sessions')).toMatchObject([
      { start: '2023-12-01T00:00:00.000Z', values: { sum: 30 } },
    ]);
  });

  test('has the id that was typed, and its old id is free', async () => {
    const engine = await engineWith([ONCE, VALID]);
    await engine.send({ id: 'tmp-9', v: -1 });
    await mend(engine, { id: 'real-9', v: 100 });
    await engine.restart();
    expect(await engine.send({ id: 'real-9', v: 100 }, { id: 'tmp-9', v: 7 })).toMatchObject({ duplicates: 1 });
    expect(await valuesIn(engine)).toEqual([100, 7]);
  });

  test('is a duplicate if the id that was typed has counted', async () => {
    const engine = await engineWith([ONCE, VALID]);
    await engine.send({ id: 'tmp-9', v: -1 }, { id: 'real-9', v: 100 });
    expect(await mend(engine, { id: 'real-9', v: 100 })).toMatchObject({ accepted: 1, duplicates: 1 });
    expect([await valuesIn(engine), await waiting(engine)]).toEqual([[100], []]);
  });

  test('after a window has its typed id and time, and does not enter the window again', async () => {
    const pairs = { name: 'pairs', window: { type: 'count', size: 2 } };
    const engine = await engineWith([ONCE, pairs, VALID, summing({ period: 'day' })], ON_EVENT_TIME);
    await engine.send({ id: 1, v: -1, t: '2020-01-01' });
    await engine.restart();
    expect(await engine.send({ id: 2, v: 1, t: at(0) })).toMatchObject({ rejected: 0, rejectedResults: 1 });
    expect(await mend(engine, { id: 3, v: 10, t: 'soon' })).toMatchObject({ rejected: 1 });
    await mend(engine, { id: 3, v: 10, t: at(0) });
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 11 } }]);
    expect(await engine.send({ id: 3, v: 10, t: at(0) })).toMatchObject({ duplicates: 1 });
    await expectAccountsToAddUp(engine);
  });

  test('that is a result passes the functions after its aggregate, and is not aggregated again', async () => {
    const cents = { name: 'cents', map: { sum: 'sum * 100' } };
    const engine = await engineWith([
      { name: 'sums', ...summing({ close: { count: 1 } }) },
      cents,
      { require: 'sum > 0' },
    ]);
    expect(await engine.send({ k: 'a', v: -2 })).toEqual({
      accepted: 1,
      rejected: 0,
      errors: [],
      rejectedResults: 1,
      warnings: ['1 result that these events released waits among the rejected events of the stream "s"'],
    });
    await mend(engine, { sum: 2 });
    expect(await engine.results()).toMatchObject([{ sum: 200 }]);
    expect(await engine.account('sums')).toMatchObject({ in: 1 });
  });
});

describe('an unmended event is mapped once', () => {
  const CHECK = { name: 'check', require: 'ok' };
  const PASS = { name: 'check', require: 'v > 0' };

  test.each([
    ['the map is renamed', [{ ...DOUBLE, name: 'twice' }, PASS], 6],
    ['the map is renamed and rewritten', [{ name: 'triple', map: { v: 'v * 3' } }, PASS], 9],
    ['the map is moved after the check', [PASS, DOUBLE], 6],
    ['the map is removed', [PASS], 6],
    ['the check is removed', [DOUBLE], 6],
    ['a map is put first', [{ name: 'next', map: { v: 'v + 1' } }, DOUBLE, PASS], 8],
  ])('when %s', async (_, functions, v) => {
    const engine = await engineWith([DOUBLE, CHECK]);
    await engine.send({ v: 3 });
    await engine.ok('PUT', S, solutionOf(functions));
    await resend(engine);
    expect(await valuesIn(engine)).toEqual([v]);
    await expectAccountsToAddUp(engine);
  });

  test('when the map is moved into its branch', async () => {
    const engine = await engineWith([DOUBLE], {}, branch('b', CHECK));
    await engine.send({ v: 3 });
    await engine.ok('PUT', S, solutionOf([], {}, branch('b', PASS, DOUBLE)));
    await resend(engine, {}, 'b');
    expect([await valuesIn(engine), await valuesIn(engine, 'b')]).toEqual([[6], [6]]);
  });

  test('when it is sent from the start, after a wrong price has been put right', async () => {
    const engine = await engineWith([ONCE, DOUBLE, PRICE, { name: 'cost', map: { cost: 'v * price' } }]);
    await uploadPrices(engine, 'k,price\na,cheap');
    await engine.send({ id: 1, k: 'a', v: 3 });
    await uploadPrices(engine, 'k,price\na,5');
    expect(await resend(engine, { fromStart: true })).toMatchObject({ accepted: 1 });
    expect(await engine.results()).toMatchObject([{ cost: 30 }]);
  });
});

describe('an event that a topology has rejected', () => {
  const topology = (name, field) => ({
    name,
    stream: 's',
    levels: [{ name: 'leaf', key: 'k' }],
    kpis: [{ name: 'all', op: 'sum', field }],
  });
  const start = async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, { ...solutionOf([ONCE]), topologies: [topology('ones', 'v'), topology('twos', 'w')] });
    expect(await engine.send({ id: 1, k: 'a', v: 1, w: 'bad' })).toMatchObject({ rejected: 1 });
    return engine;
  };
  const kpiOf = async (engine, name) => (await engine.items(`/topologies/${name}/nodes`))[0]?.kpis.all;

  test.each([
    ['mended', (engine) => mend(engine, { v: 9, w: 2 })],
    ['retried', (engine) => engine.send({ id: 1, k: 'a', v: 9, w: 2 })],
  ])('goes to that topology alone when it is %s', async (_, correct) => {
    const engine = await start();
    await correct(engine);
    await engine.pass('1m');
    expect([await kpiOf(engine, 'ones'), await kpiOf(engine, 'twos'), await valuesIn(engine)]).toEqual([1, 2, [1]]);
    expect(await waiting(engine)).toEqual([]);
  });

  test('stays in the list if the topology is gone', async () => {
    const engine = await start();
    await engine.ok('PUT', `${S}?allowLoss=true`, { ...solutionOf([ONCE]), topologies: [topology('ones', 'v')] });
    expect(await resend(engine)).toMatchObject({ accepted: 0, rejected: 1 });
    expect(await waiting(engine)).toMatchObject([{ reason: expect.stringContaining('no longer reads this stream') }]);
    await expectAccountsToAddUp(engine);
  });
});

describe('through renames', () => {
  test('an event is listed under the names of today, and a retry still settles it', async () => {
    const engine = await engineWith([ONCE, DOUBLE, VALID]);
    await engine.send({ id: 1, v: -1 }, { id: 2, v: -1 });
    const functions = [ONCE, DOUBLE, VALID].map((each) => ({ ...each, name: `${each.name}-2` }));
    await engine.ok('PUT', S, solutionOf(functions, { name: 'usage', renamedFrom: 's' }));
    await engine.restart();
    expect(await waiting(engine, 'usage')).toMatchObject([{ function: 'valid-2' }, { function: 'valid-2' }]);
    await engine.ok('POST', `${S}/streams/usage/events`, { id: 1, v: 1 });
    await mend(engine, { v: 2 }, 'usage');
    expect([await valuesIn(engine, 'usage'), await waiting(engine, 'usage')]).toEqual([[2, 4], []]);
    await expectAccountsToAddUp(engine);
  });

  test('a waiting result has the value names of today', async () => {
    const chain = (value, least) => [
      { name: 'sums', aggregate: { close: { count: 1 }, values: { [value]: { op: 'sum', field: 'v' } } } },
      { name: 'check', require: `${value} > ${least}` },
    ];
    const engine = await engineWith(chain('cost', 9));
    await engine.send({ v: 5 });
    await engine.ok('PUT', S, solutionOf(chain('amount', 0)));
    expect(await waiting(engine)).toMatchObject([{ event: { amount: 5 } }]);
    await resend(engine);
    expect(await engine.results()).toMatchObject([{ amount: 5 }]);
  });

  test('a re-send goes on when its stream is renamed between two slices', async () => {
    const engine = await engineWith([PRICE, summing()]);
    await engine.ok('POST', `${S}/streams/s/events`, `k,v\n${'a,1\n'.repeat(7000)}`, { 'content-type': 'text/csv' });
    await uploadPrices(engine, 'k,price\na,1');
    const run = engine.runtime.run.bind(engine.runtime);
    jest.spyOn(engine.runtime, 'run').mockImplementationOnce(async (...firstSlice) => {
      await run(...firstSlice);
      await engine.ok('PUT', S, solutionOf([PRICE, summing()], { name: 'usage' }));
    });
    expect(await resend(engine)).toMatchObject({ accepted: 7000 });
    expect(await engine.items('/streams/usage/functions/f/sessions')).toMatchObject([{ values: { sum: 7000 } }]);
  });
});
