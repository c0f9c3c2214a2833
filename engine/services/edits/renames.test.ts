import { ON_EVENT_TIME, S, TestEngine, at, solutionOf } from '../../testing/test-engine';

const SUM = { op: 'sum', field: 'v' };
const aggregate = (values, settings = {}) => ({ aggregate: { groupBy: 'k', values, ...settings } });
const planOf = (engine, definition) => engine.ok('PUT', `${S}?dryRun=true`, definition);
const valuesIn = async (engine) => (await engine.sessions()).map(({ values }) => values);

async function queried(engine, query) {
  const request = { query: { solution: 'test', stream: 's', ...query }, from: 0, to: Date.parse(at(86_400)) };
  const { frames } = await engine.ok('POST', '/v1/query', request);
  return frames.flatMap(({ fields }) => fields.filter(({ type }) => type === 'number').flatMap(({ values }) => values));
}

describe('a renamed value', () => {
  test.each([
    [SUM, 1001],
    [{ op: 'distinct', field: 'v' }, 2],
    [{ op: 'percentile', field: 'v', p: 100 }, 1000],
    [{ op: 'first', field: 'v' }, 1000],
  ])('goes on in open sessions: %j', async (value, right) => {
    const engine = await TestEngine.running([aggregate({ cost: value })]);
    await engine.send({ k: 'A', v: 1000 });
    const renamed = solutionOf([aggregate({ amount: value })]);
    expect(await planOf(engine, renamed)).toEqual({
      keeps: [{ what: 'sessions', of: 's/f', count: 1 }],
      renames: [{ kind: 'value', within: 's/f', from: 'cost', to: 'amount' }],
      loses: [],
      blockedBy: [],
    });
    await engine.ok('PUT', S, renamed);
    await engine.restart();
    await engine.send({ k: 'A', v: 1 });
    expect(await valuesIn(engine)).toEqual([{ amount: right }]);
  });

  test('has its new name in stored results, which take later revisions and answer queries', async () => {
    const daily = (name, mean) => aggregate({ [name]: SUM, [mean]: { op: 'avg', field: 'v' } }, { period: 'day' });
    const engine = await TestEngine.running([daily('cost', 'mean')], ON_EVENT_TIME);
    for (const events of [
      [
        { k: 'A', v: 1000 },
        { k: 'B', v: 4 },
      ],
      [{ k: 'B', v: 6 }],
    ]) {
      await engine.send(...events.map((event) => ({ ...event, t: at(0) })));
      await engine.act('flush');
    }
    await engine.ok('PUT', S, solutionOf([daily('amount', 'average')], ON_EVENT_TIME));
    await engine.send({ k: 'A', v: 1, t: at(0) });
    expect(await queried(engine, { queryType: 'periodSoFar', values: ['amount'] })).toEqual([1001, 10]);
    await engine.act('flush');

    expect((await engine.results('combine=false')).map(({ amount }) => amount)).toEqual([1000, 4, 10, 1001]);
    expect((await engine.results('combine=true')).map(({ meta, ...rest }) => rest)).toEqual([
      { k: 'B', amount: 10, average: 5 },
      { k: 'A', amount: 1001, average: 500.5 },
    ]);
    expect(await queried(engine, { queryType: 'resultValues', values: ['amount'] })).toEqual([1001, 10]);
    expect(await queried(engine, { queryType: 'resultValues', values: ['average'] })).toEqual([500.5, 5]);
  });

  test('is not mixed up with another that takes its old name', async () => {
    const engine = await TestEngine.running([aggregate({ a: SUM, b: { op: 'count' } }, { period: 'day' })]);
    await engine.send({ k: 'A', v: 10 });
    await engine.act('flush');
    await engine.send({ k: 'A', v: 20 });
    const values = {
      b: { ...SUM, renamedFrom: 'a' },
      c: { op: 'count', renamedFrom: 'b' },
      a: { op: 'max', field: 'v' },
    };
    const edited = solutionOf([aggregate(values, { period: 'day' })]);
    await engine.ok('PUT', S, edited);
    // `renamedFrom` can stay in the text.
    expect((await planOf(engine, { ...edited, description: 'again' })).renames).toEqual([]);
    await engine.ok('PUT', S, { ...edited, description: 'again' });
    await engine.act('flush');
    expect((await engine.results('combine=false')).map(({ meta, ...rest }) => rest)).toEqual([
      { k: 'A', b: 10, c: 1 },
      { k: 'A', b: 30, c: 2, a: null },
    ]);
    expect(await engine.results('combine=true')).toMatchObject([{ a: null, b: 30, c: 2 }]);
  });

  test.each([[{}], [{ period: 'day' }]])('replaces a removed one whose name it takes: %j', async (settings) => {
    const engine = await TestEngine.running([aggregate({ cost: { op: 'count' }, better: SUM }, settings)]);
    await engine.send({ k: 'A', v: 10 });
    await engine.act('flush');
    await engine.send({ k: 'A', v: 20 });
    const edited = solutionOf([aggregate({ cost: { ...SUM, renamedFrom: 'better' } }, settings)]);
    expect((await planOf(engine, edited)).loses).toMatchObject([{ of: 's/f/cost' }]);
    await engine.ok('PUT', `${S}?allowLoss=true`, edited);
    await engine.act('flush');
    expect((await engine.results('combine=false')).map(({ meta, ...rest }) => rest)).toEqual([
      { k: 'A', cost: 10 },
      { k: 'A', cost: 'period' in settings ? 30 : 20 },
    ]);
    expect(await queried(engine, { queryType: 'resultValues', mode: 'total' })).toEqual([30]);
  });

  const [A, B, C] = [SUM, { op: 'count' }, { op: 'max', field: 'w' }];
  const was = (value, renamedFrom) => ({ ...value, renamedFrom });

  test.each([
    [
      'hands its name on twice',
      [
        { a: A, b: B },
        { b: was(A, 'a'), c: was(B, 'b') },
        { d: A, c: B },
      ],
      [
        { d: 10, c: 1 },
        { d: 10, c: 1 },
        { d: 10, c: 1 },
      ],
    ],
    [
      'is removed after its heir was renamed',
      [{ a: A }, { x: was(A, 'a'), a: B }, { x: A, b: B }, { b: B }],
      [{ a: 10 }, { x: 10, b: 1 }, { x: 10, b: 1 }, { b: 1 }],
    ],
    [
      "takes a removed one's name and leaves its own to a new one",
      [{ a: A, b: B }, { a: A }, { b: was(A, 'a'), c: C }, { b: A, c: C, a: B }],
      [{ b: 10 }, { b: 10 }, { b: 10, c: 7 }, { b: 10, c: 7, a: 1 }],
    ],
  ])('is found in the results of every revision if it %s', async (_, revisions, right) => {
    const engine = await TestEngine.start();
    for (const values of revisions) {
      await engine.ok('PUT', S, solutionOf([aggregate(values, { close: { count: 1 } })]));
      await engine.send({ k: 'A', v: 10, w: 7 });
    }
    await engine.restart();
    expect((await engine.results()).map(({ k, meta, ...values }) => values)).toEqual(right);
  });

  test('cannot swap names with another, at once or in steps', async () => {
    const engine = await TestEngine.running([aggregate({ a: SUM, b: { op: 'count' } })]);
    const save = (values) => engine.call('PUT', S, solutionOf([aggregate(values)]));
    const refusal = { status: 409, text: expect.stringContaining('swapped their names') };
    const a = { op: 'count', renamedFrom: 'b' };
    expect(await save({ a, b: { ...SUM, renamedFrom: 'a' } })).toMatchObject(refusal);
    expect((await save({ a, x: { ...SUM, renamedFrom: 'a' } })).status).toBe(200);
    expect(await save({ a, b: SUM })).toMatchObject(refusal);
  });

  test('goes on in the open sessions of a later aggregate, whose field follows it', async () => {
    const chain = (name) => [
      { name: 'each', ...aggregate({ [name]: SUM }, { close: { count: 1 } }) },
      aggregate({ all: { op: 'sum', field: name, where: `${name} > 0` } }),
    ];
    const engine = await TestEngine.running(chain('cost'));
    for (const name of ['amount', 'cost']) {
      await engine.send({ k: 'A', v: 1 });
      await engine.ok('PUT', S, solutionOf(chain(name)));
    }
    await engine.send({ k: 'A', v: 1 });
    expect(await valuesIn(engine)).toEqual([{ all: 3 }]);
  });

  test('has its new name in what a later window holds, and in deleted sessions that come back', async () => {
    const chain = (name) => [
      { name: 'f', ...aggregate({ [name]: SUM }, { close: { count: 2 } }) },
      { name: 'pairs', window: { type: 'count', size: 2 } },
      { name: 'total', aggregate: { values: { all: { op: 'sum', field: name } }, close: { batchEnd: true } } },
    ];
    const engine = await TestEngine.running(chain('cost'));
    await engine.send({ k: 'A', v: 1 }, { k: 'A', v: 2 }, { k: 'B', v: 4 });
    const { activity } = await engine.act('delete');
    await engine.ok('PUT', S, solutionOf(chain('amount')));
    await engine.ok('POST', `${S}/sessions/undo`, { activity });
    await engine.send({ k: 'B', v: 8 });
    expect(await engine.results()).toMatchObject([{ all: 15 }]);
  });
});

describe('a value that is added', () => {
  test.each([
    { op: 'count' },
    { op: 'distinct', field: 'v' },
    { op: 'percentile', field: 'v', p: 50 },
    { op: 'last', field: 'v' },
  ])('is null in open sessions, with its formulas: %j', async (n) => {
    const engine = await TestEngine.running([aggregate({ u: SUM }, { period: 'day' })]);
    await engine.send(...Array(9).fill({ k: 'A', v: 100 }));
    const values = { u: SUM, n, each: { formula: 'u / n' }, guarded: { formula: 'u / coalesce(n, 1)' } };
    await engine.ok('PUT', S, solutionOf([aggregate(values, { period: 'day' })]));
    await engine.send({ k: 'A', v: 100 }, { k: 'B', v: 1 });
    await engine.restart();
    const right = [
      { u: 1000, n: null, each: null, guarded: null },
      { u: 1, n: 1, each: 1, guarded: 1 },
    ];
    expect(await valuesIn(engine)).toEqual(expect.arrayContaining(right));
    await engine.act('flush');
    await engine.send({ k: 'A', v: 1 });
    await engine.act('flush');
    expect(await engine.results('combine=true')).toMatchObject([right[1], { ...right[0], u: 1001 }]);
  });

  test('is null in a session that an older one is merged with', async () => {
    const idle = { close: { idle: '10s' } };
    const engine = await TestEngine.running([aggregate({ u: SUM }, idle)], ON_EVENT_TIME);
    await engine.send({ k: 'A', v: 1, t: at(0) });
    await engine.ok('PUT', S, solutionOf([aggregate({ u: SUM, n: { op: 'count' } }, idle)], ON_EVENT_TIME));
    await engine.send({ k: 'A', v: 1, t: at(16) }, { k: 'A', v: 1, t: at(8) });
    expect(await valuesIn(engine)).toEqual([{ u: 3, n: null }]);
  });
});

describe('a deduplicate', () => {
  const once = (name, by) => [{ name, deduplicate: { by } }, aggregate({ sum: SUM })];

  test.each([
    ['is renamed', once('unique', ['k', 'id'])],
    ['has its fields in another order', once('once', ['id', 'k'])],
    ['is renamed and reordered', once('unique', ['id', 'k'])],
  ])('still knows its ids when it %s', async (_, edited) => {
    const engine = await TestEngine.running(once('once', ['k', 'id']));
    await engine.send({ k: 'A', id: 1, v: 100 });
    await engine.ok('PUT', S, solutionOf(edited));
    await engine.restart();
    await engine.send({ k: 'A', id: 1, v: 100 });
    expect(await valuesIn(engine)).toEqual([{ sum: 100 }]);
    expect(await engine.account(edited[0].name)).toMatchObject({ in: 2, duplicate: 1 });
  });
});

describe('the order of groupBy', () => {
  test('is no change to sessions, parts or queries', async () => {
    const by = (groupBy) => [aggregate({ sum: SUM }, { groupBy, period: 'day' })];
    const engine = await TestEngine.running(by(['k', 'j']));
    await engine.send({ k: 'A', j: 'B', v: 1 });
    await engine.act('flush');
    await engine.send({ k: 'A', j: 'B', v: 2 });
    await engine.ok('PUT', S, solutionOf(by(['j', 'k'])));
    await engine.restart();
    await engine.send({ k: 'A', j: 'B', v: 4 }, { k: 'B', j: 'A', v: 8 });
    const filters = [{ field: 'k', values: ['A'] }];
    expect(await queried(engine, { queryType: 'periodSoFar', filters })).toEqual([7]);
    const { frames } = await engine.ok('POST', '/v1/query', {
      query: { queryType: 'sessions', solution: 'test', stream: 's', filters },
      from: 0,
      to: 1,
    });
    expect(frames[0].fields.find(({ name }) => name === 'j').values).toEqual(['B']);
    await engine.act('flush');
    expect(await engine.results('combine=true')).toMatchObject([
      { k: 'A', j: 'B', sum: 7 },
      { k: 'B', j: 'A', sum: 8 },
    ]);
  });

  test("is the order of a script's key", async () => {
    const code = 'function onEvent(e, s) { s.data.n = (s.data.n ?? 0) + 1; s.push({ key: s.key, n: s.data.n }) }';
    const engine = await TestEngine.running([{ script: { groupBy: ['k', 'j'], code } }]);
    await engine.send({ k: 'A', j: 'B' });
    await engine.ok('PUT', S, solutionOf([{ script: { groupBy: ['j', 'k'], code } }]));
    await engine.send({ k: 'A', j: 'B' });
    expect((await engine.results())[1]).toMatchObject({ key: ['B', 'A'], n: 2 });
  });
});

describe('a renamed stream', () => {
  const streams = (root, branch, rest = {}) => ({
    name: 'test',
    streams: [
      { name: root, functions: [{ name: 'valid', require: 'v > 0' }], ...rest },
      { name: branch, from: root, functions: [{ name: 'f', ...aggregate({ sum: SUM }) }] },
    ],
  });
  const send = (engine, stream, key, ...events) =>
    engine.ok('POST', `${S}/streams/${stream}/events`, events, { 'idempotency-key': key });

  async function filled() {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, streams('raw', 'sums'));
    await send(engine, 'raw', 'one', { k: 'A', v: 5 }, { k: 'A', v: -1 });
    return engine;
  }

  test('keeps its results, sessions, rejected events, counts and keys, and so does its renamed branch', async () => {
    const engine = await filled();
    await engine.ok('PUT', S, streams('usage', 's'));
    await engine.restart();
    await send(engine, 'usage', 'one', { k: 'A', v: 5 }, { k: 'A', v: -1 });
    await send(engine, 'usage', 'two', { k: 'A', v: 1 });
    expect(await valuesIn(engine)).toEqual([{ sum: 6 }]);
    expect(await engine.results('', 'usage')).toMatchObject([{ v: 5 }, { v: 1 }]);
    expect(await engine.items('/streams/usage/rejected')).toMatchObject([{ event: { v: -1 } }]);
    expect(await engine.items('/streams')).toMatchObject([{ received: 3 }, { received: 2 }]);
  });

  test('leaves nothing to a new stream of its old name', async () => {
    const engine = await filled();
    const edited = streams('usage', 'sums', { renamedFrom: 'raw' });
    await engine.ok('PUT', S, { ...edited, streams: [...edited.streams, { name: 'raw' }] });
    await send(engine, 'raw', 'one', { v: 7 });
    expect(await engine.results('', 'raw')).toMatchObject([{ v: 7 }]);
    expect(await engine.results('', 'usage')).toMatchObject([{ v: 5 }]);
  });

  test('can swap names with another, once', async () => {
    const engine = await filled();
    const swapped = streams('sums', 'raw', { renamedFrom: 'raw' });
    Object.assign(swapped.streams[1], { renamedFrom: 'sums' });
    for (const description of ['swapped', 'the same']) {
      await engine.ok('PUT', S, { ...swapped, description });
      expect(await engine.results('', 'sums')).toMatchObject([{ v: 5 }]);
    }
  });

  test('needs renamedFrom if more changes at once', async () => {
    const engine = await filled();
    const { body } = await engine.call('PUT', S, streams('usage', 'sums', { missing: ['-'] }));
    expect(body).toMatchObject({ status: 409, detail: expect.stringContaining('renamedFrom') });
    await engine.ok('PUT', S, streams('usage', 'sums', { missing: ['-'], renamedFrom: 'raw' }));
    expect(await engine.results('', 'usage')).toHaveLength(1);
  });

  test('is not guessed among several that are equal', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, { name: 'test', streams: [{ name: 's' }, { name: 'west' }] });
    await engine.send({ v: 1 });
    expect(await planOf(engine, { name: 'test', streams: [{ name: 'w' }, { name: 'e' }] })).toMatchObject({
      renames: [],
      loses: [{ what: 'results', of: 's', count: 1 }],
    });
  });
});

test('a renamed aggregator keeps its sessions and their ids', async () => {
  const engine = await TestEngine.running([{ name: 'old', ...aggregate({ sum: SUM }) }]);
  await engine.send({ k: 'A', v: 1 });
  const [{ id }] = await engine.sessions('', 'old');
  await engine.ok('PUT', S, solutionOf([aggregate({ sum: SUM })]));
  await engine.send({ k: 'A', v: 2 });
  await engine.act('flush');
  expect(await engine.results()).toMatchObject([{ sum: 3, meta: { id, function: 'f' } }]);
});

test('a rejected event passes a new function that has the name of a removed one', async () => {
  const engine = await TestEngine.running([{ name: 'scale', map: { u: 1 } }, { require: 'v > 5' }]);
  await engine.send({ v: 1 });
  await engine.ok('PUT', S, solutionOf([{ require: 'v > 5' }]));
  await engine.ok('PUT', S, solutionOf([{ name: 'scale', map: { v: 'v * 10' } }, { require: 'v > 5' }]));
  await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
  expect(await engine.results()).toMatchObject([{ v: 10 }]);
});

test('deleted sessions come back to their aggregator, not to one that has taken its name', async () => {
  const engine = await TestEngine.running([aggregate({ sum: SUM })]);
  await engine.send({ k: 'A', v: 1 });
  const { activity } = await engine.act('delete');
  await engine.ok('PUT', S, solutionOf([{ name: 'g', renamedFrom: 'f', ...aggregate({ sum: SUM }) }, aggregate({})]));
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  expect([await engine.sessions('', 'g'), await engine.sessions()]).toMatchObject([[{ values: { sum: 1 } }], []]);
});
