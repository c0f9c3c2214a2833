import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const many = (count) => Array.from({ length: count }, (_, k) => ({ k, v: 1 }));
const post = (engine, action, body) => engine.call('POST', `${S}/sessions/${action}`, body);
const undo = (engine, activity) => post(engine, 'undo', { activity });

describe('edit timeout', () => {
  test('pins the timeout: later events do not move it, and join the session however far off', async () => {
    const engine = await TestEngine.running([summing({ close: { idle: '5s' } })]);
    await engine.send({ k: 'A', v: 1 });
    expect(await engine.act('timeout', {}, { timeoutAt: at(60) })).toMatchObject({ affected: 1 });
    await engine.pass('58s');
    await engine.restart();
    await engine.send({ k: 'A', v: 2 });
    expect(await engine.sessions()).toMatchObject([{ count: 2, pinned: true, timeoutAt: at(60) }]);
    await engine.pass('2s');
    expect(await engine.results()).toMatchObject([{ sum: 3, meta: { reason: 'timeout' } }]);
  });

  test('a stray event joins the nearest pinned session of its own period, and merges nothing', async () => {
    const engine = await TestEngine.running([summing({ period: 'hour', close: { idle: '5s' } })], ON_EVENT_TIME);
    await engine.send({ t: at(0), v: 1 }, { t: at(100), v: 2 });
    await engine.act('timeout', {}, { timeoutAt: at(9000) });
    await engine.send({ t: at(49), v: 4 }, { t: at(76), v: 8 }, { t: at(3600), v: 16 }, { t: at(62), v: 32 });
    expect((await engine.sessions()).map(({ values }) => values.sum)).toEqual([37, 10, 16]);
  });

  test('a merge keeps the later pin', async () => {
    const engine = await TestEngine.running([summing({ close: { idle: '10s' } })], ON_EVENT_TIME);
    await engine.send({ t: at(0), v: 1 }, { t: at(16), v: 2 });
    for (const [index, { id }] of (await engine.sessions()).entries()) {
      await engine.act('timeout', { ids: [id] }, { timeoutAt: at(500 + index) });
    }
    await engine.send({ t: at(8), v: 4 });
    expect(await engine.sessions()).toMatchObject([{ count: 3, timeoutAt: at(501) }]);
  });

  test('the preview counts the sessions that would close before their period ends', async () => {
    const engine = await TestEngine.running([summing({ period: 'hour' })], ON_EVENT_TIME);
    await engine.send({ t: at(-1), v: 1 }, { t: at(0), v: 1 }, { t: at(1), v: 1 });
    expect(await engine.act('preview', {}, { timeoutAt: at(60) })).toEqual({ sessions: 2, events: 3, closingEarly: 1 });
  });
});

describe('targets', () => {
  test.each([
    [{ group: { k: '7' } }, 2],
    [{ group: { k: 7, zone: 'north' } }, 1],
    [{ group: { zone: null } }, 1],
    [{ search: 'NOR' }, 2],
    [{ search: '"' }, 0],
    [{ start: at(-3600) }, 1],
    [{ ids: ['no-such-id'] }, 0],
    [{}, 3],
  ])('%j flushes %d', async (filter, affected) => {
    const engine = await TestEngine.running([summing({ groupBy: ['k', 'zone'], period: 'hour' })], ON_EVENT_TIME);
    await engine.send({ k: 7, zone: 'north', t: at(0) }, { k: 7, t: at(0) }, { k: '007', zone: 'north', t: at(-1) });
    expect(await engine.act('flush', filter)).toMatchObject({ affected });
    expect((await engine.results()).map(({ meta }) => meta.reason)).toEqual(Array(affected).fill('operator'));
  });

  test.each([
    ['delete', { ids: [] }, {}, 400, 'an empty filter is refused'],
    ['delete', { group: {} }, {}, 400, 'an empty filter is refused'],
    ['delete', { search: ' ' }, {}, 400, 'an empty filter is refused'],
    ['delete', { serach: 'A' }, {}, 400, 'serach'],
    ['delete', { group: { kk: 'A' } }, {}, 400, 'did you mean "k"'],
    ['delete', { function: 'g' }, {}, 404, 'no aggregator "g"'],
    ['timeout', {}, {}, 400, '"timeoutAt" is missing'],
    ['timeout', {}, { timeoutAt: at(-1) }, 400, 'flush'],
  ])('%s of %j %j is refused', async (action, filter, rest, status, cause) => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 1 });
    const { body } = await post(engine, action, { targets: [{ stream: 's', function: 'f', ...filter }], ...rest });
    expect(body).toMatchObject({ status, detail: expect.stringContaining(cause) });
    expect(await engine.sessions()).toMatchObject([{ pinned: false }]);
  });
});

test('a bulk action goes on after a restart, and covers only the sessions that existed when it began', async () => {
  const engine = await TestEngine.running([summing()]);
  await engine.send(...many(20_000));
  const { runtime } = engine;
  let commits = 0;
  runtime.events.on('committed', () => ++commits === 2 && void runtime.close());
  expect((await post(engine, 'flush', { targets: [{ stream: 's', function: 'f' }] })).status).toBe(503);
  await engine.restart();
  await engine.send({ k: 'new', v: 1 });
  await engine.runtime.settle();
  expect(await engine.account()).toMatchObject({ released: 20_000, open: 1 });
  expect((await engine.items('/activity'))[0]).toMatchObject({
    action: 'flush',
    actor: 'token admin',
    aggregators: [{ sessions: 20_000 }],
  });
});

describe('undo', () => {
  const values = { users: { op: 'distinct', field: 'u' } };

  test('brings sessions back once, joined with those that opened meanwhile', async () => {
    const engine = await TestEngine.running([summing({ period: 'day', values })]);
    await engine.send({ k: 'A', v: 1, u: 1 }, { k: 'B', v: 2, u: 1 });
    const before = await engine.sessions();
    const { activity } = await engine.act('delete');
    expect(await engine.account()).toMatchObject({ deleted: 2, open: 0 });
    await engine.send({ k: 'A', v: 4, u: 1 }, { k: 'A', v: 8, u: 2 });
    await engine.restart();

    const answers = await Promise.all([undo(engine, activity), undo(engine, activity)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    await engine.restart();
    await engine.send({ k: 'A', v: 16, u: 2 });
    expect(await engine.sessions()).toMatchObject([{ id: before[0].id, values: { sum: 29, users: 2 } }, before[1]]);
    expect(await engine.account()).toMatchObject({ in: 5, deleted: 0, open: 5 });
  });

  test('joins every session that the gap now reaches', async () => {
    const engine = await TestEngine.running([summing({ close: { idle: '4s' } })], ON_EVENT_TIME);
    await engine.send({ t: at(0), v: 1 }, { t: at(10), v: 2 }, { t: at(20), v: 4 });
    const { activity } = await engine.act('delete', { start: at(20) });
    await engine.ok('PUT', S, solutionOf([summing({ close: { idle: '15s' } })], ON_EVENT_TIME));
    await undo(engine, activity);
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 7 } }]);
  });

  test('brings a buffer back whole, beside the one that opened meanwhile', async () => {
    const engine = await TestEngine.running([{ window: { type: 'count', size: 3 } }]);
    await engine.send({ v: 1 }, { v: 2 });
    const { activity } = await engine.act('delete');
    await engine.send({ v: 3 });
    await undo(engine, activity);
    await engine.restart();
    await engine.act('flush');
    expect((await engine.results()).map(({ events }) => events)).toEqual([[{ v: 1 }, { v: 2 }], [{ v: 3 }]]);
  });

  test('works for more sessions than one slice holds', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.send(...many(9000));
    const { activity } = await engine.act('delete');
    expect((await undo(engine, activity)).body).toEqual({ affected: 9000 });
  });

  test('fits sessions to an edited definition, or says why it cannot', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 5 });
    const { activity } = await engine.act('delete');
    await engine.ok('PUT', S, solutionOf([summing({ groupBy: 'u' })]));
    expect((await undo(engine, activity)).body.detail).toContain('its groupBy changed');
    await engine.ok(
      'PUT',
      S,
      solutionOf([{ aggregate: { groupBy: 'k', values: { ...values, sum: { op: 'sum', field: 'v' } } } }])
    );
    await undo(engine, activity);
    expect(await engine.sessions()).toMatchObject([{ values: { users: null, sum: 5 } }]);
  });

  test('is offered for 24 hours', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 5 });
    const { activity } = await engine.act('delete');
    expect((await engine.items('/activity'))[0]).toMatchObject({ id: activity, undoUntil: at(86_400) });
    await engine.pass('24h');
    expect((await engine.items('/activity'))[0].undoUntil).toBeUndefined();
    expect((await undo(engine, activity)).status).toBe(409);
  });
});

describe('a backfill', () => {
  const monthly = { aggregate: { period: 'month', values: { total: { op: 'sum', field: 'sum' } } } };
  const backfill = (engine, ...events) => engine.ok('POST', `${S}/streams/s/events?backfill=b`, events);

  test('holds its past sessions durably, and its end closes them in stream order', async () => {
    const engine = await TestEngine.running([summing({ period: 'day' }), monthly], ON_EVENT_TIME);
    await backfill(engine, { t: '2020-01-02T00:00:00Z', v: 1 }, { t: at(0), v: 100 });
    await engine.pass('5h');
    await engine.restart();
    await engine.pass('5h');
    await backfill(engine, { t: '2020-01-01T00:00:00Z', v: 2 }, { t: '2020-01-02T00:00:00Z', v: 4 });
    expect((await engine.sessions('', 'f0')).map(({ held }) => held)).toEqual([true, false, true]);

    expect(await engine.ok('POST', `${S}/backfills/b/end`)).toEqual({ affected: 3 });
    const [result, ...others] = await engine.results();
    expect([result.total, result.meta.reason, result.meta.late, others]).toEqual([7, 'end', undefined, []]);
    await engine.pass('1d');
    expect(await engine.sessions('', 'f0')).toEqual([]);
  });

  test('lapses after a day of silence', async () => {
    const engine = await TestEngine.running([summing({ period: 'day' })], ON_EVENT_TIME);
    await backfill(engine, { t: '2020-01-02T00:00:00Z', v: 1 });
    await engine.pass('23h');
    expect(await engine.results()).toEqual([]);
    await engine.pass('1h');
    expect(await engine.results()).toMatchObject([{ sum: 1, meta: { reason: 'timeout' } }]);
  });
});
