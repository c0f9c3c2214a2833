import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const valuesOf = (results) => results.map(({ events }) => events.map(({ v }) => v));

const TYPES = {
  time: { type: 'time', size: 10, unit: 'seconds' },
  count: { type: 'count', size: 2 },
  countWithDelay: { type: 'countWithDelay', size: 2, delaySize: 10, unit: 'seconds' },
};

const EVENTS = [
  { k: 'A', id: 'x', v: 1 },
  { k: 'B', id: 'x', v: 2 },
  { k: 'A', id: 'x', v: 3 },
  { k: 'B', v: 4 },
  { k: 'A', id: 'y', v: 5 },
  { k: 'A', id: 'x', v: 6 },
];

test.each([
  ['time', false, false, [[1, 2, 3, 4, 5, 6]], 0],
  ['time', false, true, [[1, 4, 5]], 3],
  [
    'time',
    true,
    false,
    [
      [1, 3, 5, 6],
      [2, 4],
    ],
    0,
  ],
  [
    'time',
    true,
    true,
    [
      [1, 5],
      [2, 4],
    ],
    2,
  ],
  [
    'count',
    false,
    false,
    [
      [1, 2],
      [3, 4],
      [5, 6],
    ],
    0,
  ],
  [
    'count',
    false,
    true,
    [
      [1, 4],
      [5, 6],
    ],
    2,
  ],
  [
    'count',
    true,
    false,
    [
      [1, 3],
      [2, 4],
      [5, 6],
    ],
    0,
  ],
  [
    'count',
    true,
    true,
    [
      [2, 4],
      [1, 5],
    ],
    1,
  ],
  [
    'countWithDelay',
    false,
    false,
    [
      [1, 2],
      [3, 4],
      [5, 6],
    ],
    0,
  ],
  [
    'countWithDelay',
    false,
    true,
    [
      [1, 4],
      [5, 6],
    ],
    2,
  ],
  [
    'countWithDelay',
    true,
    false,
    [
      [1, 3],
      [2, 4],
      [5, 6],
    ],
    0,
  ],
  [
    'countWithDelay',
    true,
    true,
    [
      [1, 5],
      [2, 4],
    ],
    1,
  ],
])('%s, partitioned %s, distinct %s', async (type, partitioned, distinct, buffers, duplicate) => {
  const window = { ...TYPES[type], ...(partitioned && { partitionBy: 'k' }), ...(distinct && { distinctBy: 'id' }) };
  const engine = await TestEngine.running([{ window }]);
  await engine.send(...EVENTS.slice(0, 2));
  await engine.restart();
  await engine.send(...EVENTS.slice(2));
  await engine.pass('9999ms');
  expect(await engine.results()).toHaveLength(type === 'count' ? buffers.length : 0);
  await engine.pass('1ms');
  expect(valuesOf(await engine.results())).toEqual(buffers);
  const released = buffers.flat().length;
  expect(await engine.account()).toMatchObject({ in: 6, duplicate, released, open: 6 - duplicate - released });
});

test("a result names its partition and the window's bounds", async () => {
  const engine = await TestEngine.running([{ window: { ...TYPES.time, partitionBy: 'k' } }]);
  await engine.pass('13s');
  await engine.send({ k: 'A', v: 1 });
  await engine.pass('1h');
  expect(await engine.results()).toMatchObject([
    { k: 'A', events: [{ k: 'A', v: 1 }], meta: { start: at(10), end: at(20), count: 1 } },
  ]);
});

test('partitions leave in the order in which they were first received, whatever their own timeouts', async () => {
  const engine = await TestEngine.running([{ window: { ...TYPES.time, partitionBy: 'k' } }], ON_EVENT_TIME);
  await engine.pass('9s');
  await engine.send({ k: 'Z', t: at(9) }, { k: 'M', t: at(9) }, { k: 'A', t: at(9) }, { k: 'Z', t: at(1) });
  expect((await engine.sessions()).map(({ timeoutAt }) => timeoutAt)).toEqual([at(28), at(28), at(28)]);
  await engine.pass('18s');
  expect(await engine.results()).toEqual([]);
  await engine.pass('1s');
  expect((await engine.results()).map(({ k }) => k)).toEqual(['Z', 'M', 'A']);
});

test.each([
  ['days', '2024-06-01T00:00:00.000Z', '2024-06-02T00:00:00.000Z'],
  ['hours', '2024-06-01T11:00:00.000Z', '2024-06-01T12:00:00.000Z'],
  ['minutes', '2024-06-01T11:22:00.000Z', '2024-06-01T11:23:00.000Z'],
  ['seconds', '2024-06-01T11:22:33.000Z', '2024-06-01T11:22:34.000Z'],
  ['milliseconds', '2024-06-01T11:22:33.123Z', '2024-06-01T11:22:33.124Z'],
  ['microseconds', '2024-06-01T11:22:33.123456Z', '2024-06-01T11:22:33.123457Z'],
  ['nanoseconds', '2024-06-01T11:22:33.123456789Z', '2024-06-01T11:22:33.123456790Z'],
])('bounds in %s', async (unit, start, end) => {
  const engine = await TestEngine.running([{ window: { type: 'time', size: 1, unit } }], ON_EVENT_TIME);
  await engine.send({ t: '2024-06-01T11:22:33.123456789Z' });
  expect(await engine.sessions()).toMatchObject([{ start, end }]);
});

test('a distinct buffer waits for ever, shows as the oldest session, and leaves as it is when given a timeout', async () => {
  const engine = await TestEngine.running([{ window: { type: 'count', size: 5, distinctBy: 'id', partitionBy: 'k' } }]);
  await engine.send(...[1, 2, 3, 1, 2, 3].map((id) => ({ k: 'A', id, v: id })));
  await engine.pass('300d');
  await engine.send({ k: 'B', id: 1 });
  expect(await engine.items('/aggregators')).toMatchObject([
    { sessions: 2, oldestCreatedAt: at(0), newestCreatedAt: at(300 * 86_400) },
  ]);
  const [stuck] = await engine.sessions();
  expect(stuck).toMatchObject({ count: 3, timeoutAt: null, buffer: { size: 5, distinct: true, full: false } });

  await engine.act('timeout', { ids: [stuck.id] }, { timeoutAt: at(300 * 86_400 + 1) });
  await engine.pass('1s');
  expect(valuesOf(await engine.results())).toEqual([[1, 2, 3]]);
});

test('a full buffer keeps its delay across a restart, and takes no more events even if pinned', async () => {
  const engine = await TestEngine.running([{ window: TYPES.countWithDelay }], ON_EVENT_TIME);
  await engine.send({ v: 1, t: at(0) }, { v: 2, t: at(0) });
  await engine.pass('4s');
  await engine.restart();
  expect(await engine.sessions()).toMatchObject([{ timeoutAt: at(10), buffer: { full: true } }]);
  await engine.act('timeout', {}, { timeoutAt: at(12) });
  await engine.send({ v: 3, t: at(0) });
  await engine.pass('8s');
  expect(valuesOf(await engine.results())).toEqual([[1, 2]]);
});

test("a buffer's events are listed in pages", async () => {
  const engine = await TestEngine.running([{ window: { type: 'count', size: 9 } }]);
  await engine.send({ v: 1 }, { v: 2 }, { v: 3 });
  const path = `${S}/streams/s/functions/f/sessions/${(await engine.sessions())[0].id}/events?limit=2`;
  const first = await engine.ok('GET', path);
  expect(first.items).toEqual([{ v: 1 }, { v: 2 }]);
  expect(await engine.ok('GET', `${path}&cursor=${first.next}`)).toEqual({ items: [{ v: 3 }], next: null });
});

test('an aggregate that follows gives one result for each buffer', async () => {
  const engine = await TestEngine.running([
    { window: TYPES.count },
    summing({ groupBy: [], close: { batchEnd: true } }),
  ]);
  await engine.send({ v: 1 });
  await engine.send({ v: 2 }, { v: 4 }, { v: 8 }, { v: 16 });
  expect(await engine.results()).toMatchObject([{ sum: 3, meta: { reason: 'batchEnd' } }, { sum: 12 }]);
});

test("an aggregate of a time window's buffer has the window's bounds, and a late buffer revises it", async () => {
  const functions = [{ window: { ...TYPES.time, partitionBy: 'k' } }, summing({ close: { batchEnd: true } })];
  const engine = await TestEngine.running(functions, ON_EVENT_TIME);
  for (const v of [1, 2]) {
    await engine.send({ k: 'A', t: at(3), v });
    await engine.pass('1h');
  }
  const whole = { sum: 3, meta: { start: at(0), end: at(10), revision: 2 } };
  expect(await engine.results('combine=true')).toMatchObject([whole]);
});

test.each([
  [{ ...TYPES.count, unit: 'seconds' }, '"unit" does not apply to a count window'],
  [{ ...TYPES.time, delaySize: 1 }, '"delaySize" does not apply to a time window'],
  [{ type: 'countWithDelay', size: 1, unit: 'days' }, 'needs "delaySize"'],
  [{ type: 'count', size: 3_000_000 }, 'a buffer holds at most'],
])('%j is refused', async (window, message) => {
  const { status, body } = await (await TestEngine.start()).call('PUT', S, solutionOf([{ window }]));
  expect([status, body.detail]).toEqual([400, expect.stringContaining(message)]);
});
