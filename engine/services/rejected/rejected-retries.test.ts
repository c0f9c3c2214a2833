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
import { ON_EVENT_TIME, S, at, solutionOf } from '../../testing/test-engine';

const BY_ORDER = { name: 'by-order', deduplicate: { by: 'order', within: '1h' } };
const BAD = { id: 'a', order: 1, v: '12 kWh' };
const GOOD = { ...BAD, v: 12 };

describe.each([
  ['after a deduplicate', [ONCE, VALID]],
  ['before a deduplicate', [VALID, ONCE]],
  ['by a filter before a deduplicate', [{ name: 'used', filter: 'v > 0' }, ONCE]],
  ['between two', [ONCE, VALID, BY_ORDER]],
  ['after two', [ONCE, BY_ORDER, VALID]],
])('an event that is rejected %s', (_, functions) => {
  test.each(['1s', '3h'])('counts once if it is retried, uncorrected and then corrected, %s apart', async (wait) => {
    const engine = await engineWith(functions);
    for (const [event, listed] of [
      [BAD, 1],
      [BAD, 1],
      [GOOD, 0],
    ]) {
      expect(await engine.send(event)).not.toHaveProperty('duplicates');
      await engine.pass(wait);
      await engine.restart();
      expect(await waiting(engine)).toHaveLength(listed);
    }
    await resend(engine);
    expect(await valuesIn(engine)).toEqual([12]);
    await expectAccountsToAddUp(engine);
  });

  test('counts once if it is mended long after, and then retried', async () => {
    const engine = await engineWith(functions);
    await engine.send(BAD);
    await engine.pass('3h');
    await mend(engine, { v: 12 });
    await engine.restart();
    expect(await engine.send(GOOD)).toMatchObject({ accepted: 1, duplicates: 1 });
    expect(await valuesIn(engine)).toEqual([12]);
    await expectAccountsToAddUp(engine);
  });

  test('counts once if its corrections come in the same request', async () => {
    const engine = await engineWith(functions);
    expect(await engine.send(BAD, BAD, GOOD, GOOD)).toMatchObject({ accepted: 2, rejected: 2, duplicates: 1 });
    expect([await valuesIn(engine), await waiting(engine)]).toEqual([[12], []]);
  });

  test('may be sent again once it has been dismissed', async () => {
    const engine = await engineWith(functions);
    await engine.send(BAD);
    await dismiss(engine);
    await engine.send(GOOD, GOOD);
    expect(await valuesIn(engine)).toEqual([12]);
  });
});

test('a retry with a corrected time settles the copy whose time could not be read', async () => {
  const engine = await engineWith([ONCE], ON_EVENT_TIME);
  await engine.send({ ...GOOD, t: 'noon' });
  await engine.send({ ...GOOD, t: at(0) });
  expect([await valuesIn(engine), await waiting(engine)]).toEqual([[12], []]);
});

test('an event that is re-sent long after renews its id', async () => {
  const engine = await engineWith([ONCE, PRICE]);
  await engine.send({ ...GOOD, k: 'a' });
  await engine.pass('3h');
  await uploadPrices(engine, 'k,price\na,1');
  await resend(engine);
  await engine.send({ ...GOOD, k: 'a' });
  expect(await valuesIn(engine)).toEqual([12]);
});

test('a retry under a new id settles the copy that a later deduplicate knows it by', async () => {
  const engine = await engineWith([ONCE, BY_ORDER, VALID]);
  await engine.send(BAD);
  await engine.send({ ...GOOD, id: 'b' }, GOOD);
  expect([await valuesIn(engine), await waiting(engine)]).toEqual([[12], []]);
});

test('events with one id that a filter would tell apart both wait', async () => {
  const engine = await engineWith([VALID, { filter: 'kind == "end"' }, ONCE]);
  await engine.send({ ...BAD, kind: 'end' }, { ...BAD, kind: 'start' });
  expect(await waiting(engine)).toHaveLength(2);
});

describe('an event that one branch takes and two reject', () => {
  const check = (least) => ({ name: 'check', require: `v >= ${least}` });
  const branches = (least = 10) => [branch('a'), branch('b', check(least)), branch('c', check(100))];
  const counted = (engine) => Promise.all(['s', 'a', 'b', 'c'].map((stream) => valuesIn(engine, stream)));
  const start = async () => {
    const engine = await engineWith([ONCE], {}, ...branches());
    expect(await engine.send({ id: 1, v: 1 })).toMatchObject({
      accepted: 0,
      rejected: 1,
      errors: [
        { index: 0, stream: 'b', function: 'check' },
        { index: 0, stream: 'c', function: 'check' },
      ],
    });
    return engine;
  };

  test.each(['1s', '3h'])('counts once in each when it is retried, %s apart', async (wait) => {
    const engine = await start();
    for (const v of [1, 10, 10, 100]) {
      await engine.pass(wait);
      await engine.restart();
      await engine.send({ id: 1, v });
    }
    await engine.send({ id: 1, v: 100 });
    expect(await counted(engine)).toEqual([[1], [1], [10], [100]]);
    expect([await waiting(engine, 'b'), await waiting(engine, 'c')]).toEqual([[], []]);
    await expectAccountsToAddUp(engine);
  });

  test('counts once in each when it is re-sent in one and retried for the other', async () => {
    const engine = await start();
    await engine.pass('3h');
    await engine.ok('PUT', S, solutionOf([ONCE], {}, ...branches(0)));
    await resend(engine, {}, 'b');
    await engine.send({ id: 1, v: 100 });
    expect(await counted(engine)).toEqual([[1], [1], [1], [100]]);
  });

  test.each([1, 'another'])('counts once in each when it is mended in both, to the id %s', async (id) => {
    const engine = await start();
    await engine.pass('3h');
    await mend(engine, { id, v: 10 }, 'b');
    await mend(engine, { id, v: 100 }, 'c');
    expect(await engine.send({ id, v: 100 })).toMatchObject({ duplicates: 1 });
    expect(await counted(engine)).toEqual([[1], [1], [10], [100]]);
    expect(await engine.items('/streams')).toMatchObject(Array(4).fill({ received: expect.any(Number), results: 1 }));
    await expectAccountsToAddUp(engine);
  });

  test('counts once in each when a mend is rejected in the stream above, and mended again', async () => {
    const engine = await start();
    expect(await mend(engine, { id: null }, 'b')).toMatchObject({ errors: [{ stream: 's', function: 'once' }] });
    await mend(engine, { id: 1, v: 10 });
    expect(await counted(engine)).toEqual([[1], [1], [10], []]);
  });

  test('adds one seen id when it is mended to another', async () => {
    const engine = await start();
    await mend(engine, { id: 2, v: 10 }, 'b');
    const { loses } = await engine.ok('PUT', `${S}?dryRun=true`, solutionOf([], {}, ...branches()));
    expect(loses).toMatchObject([{ count: 2 }]);
  });

  test('counts where it was dismissed when it is retried', async () => {
    const engine = await start();
    await dismiss(engine, {}, 'b');
    await engine.send({ id: 1, v: 100 }, { id: 1, v: 100 });
    expect(await counted(engine)).toEqual([[1], [1], [100], [100]]);
  });
});

test('a retry that one branch takes, and that is rejected on its way to another, is owed to that one alone', async () => {
  const check = (least) => ({ name: `from-${least}`, require: `v >= ${least}` });
  const inner = { ...branch('inner', check(100)), from: 'outer' };
  const engine = await engineWith(
    [ONCE],
    {},
    branch('side', check(2)),
    branch('outer', { name: 'not-2', require: 'v != 2' }),
    inner
  );
  await engine.send(...[1, 2, 100].map((v) => ({ id: 1, v })));
  expect(await Promise.all(['side', 'outer', 'inner'].map((stream) => valuesIn(engine, stream)))).toEqual([
    [2],
    [1],
    [100],
  ]);
});

test('a retry for one branch passes a window of the stream above without counting there again', async () => {
  const functions = [ONCE, { name: 'pairs', window: { type: 'count', size: 2 } }, { filter: 'v != 0' }];
  const engine = await engineWith(functions, {}, branch('b', VALID));
  await engine.send({ id: 1, v: -1 }, { id: 2, v: 2 }, { id: 1, v: 1 });
  await engine.restart();
  await engine.send({ id: 3, v: 3 });
  expect([await valuesIn(engine), await valuesIn(engine, 'b'), await waiting(engine, 'b')]).toEqual([
    [-1, 2, 3],
    [2, 1, 3],
    [],
  ]);
});
