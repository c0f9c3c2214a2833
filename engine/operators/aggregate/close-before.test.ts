import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const START = { before: 'type == "start"' };

/** Each has a `v` of its own bit, so a sum says which events a session holds. */
const event = (type) => (second) => ({ k: 'a', type, t: at(second - 100), v: 2 ** second });
const [start, more] = [event('start'), event('more')];

const running = (close, settings = {}) => TestEngine.running([summing({ close, ...settings })], ON_EVENT_TIME);
const sumsOf = async (engine) => (await engine.results('combine=false')).map(({ sum }) => sum).sort((a, b) => a - b);

async function flushed(engine) {
  await engine.act('flush');
  return sumsOf(engine);
}

test.each(['type == "start"', 'event.type == "start"'])('an event that passes %s begins the next', async (before) => {
  const engine = await running({ before });
  await engine.send(start(0), more(1), { ...start(5), k: 'b' }, start(2), more(3));
  expect(await engine.results()).toMatchObject([{ sum: 3, meta: { reason: 'condition', count: 2 } }]);
  expect(await flushed(engine)).toEqual([3, 12, 32]);
  expect(await engine.account()).toMatchObject({ in: 5, released: 5 });
});

test.each([
  ['the first event is no start', [more(0), start(1), start(2)], [1, 2, 4]],
  ['an event overtakes the first start', [more(1), start(0), start(2), more(3)], [3, 12]],
  ['a start is late', [start(2), start(0), more(1), more(3)], [3, 12]],
  ['all come backwards', [more(3), start(2), more(1), start(0)], [3, 12]],
  ['an event is late for a session that has left', [start(0), start(2), more(1), more(3)], [1, 2, 12]],
])('%s', async (_, events, sums) => {
  const engine = await running(START);
  for (const each of events) {
    await engine.send(each);
    await engine.restart();
  }
  expect(await flushed(engine)).toEqual(sums);
});

test('a start also ends the sessions that late events have opened', async () => {
  const engine = await running(START);
  await engine.send(start(2), more(1), start(3));
  expect(await sumsOf(engine)).toEqual([2, 4]);
});

test('an event bridges two sessions only if the later has no start', async () => {
  const engine = await running({ ...START, idle: '3s' });
  await engine.send(more(4), start(0), more(2), more(-1), start(8), more(6));
  expect(await flushed(engine)).toEqual([0.5, 1 + 4 + 16 + 64, 256]);
});

test('a start ends a pinned session, and a late one does not join that', async () => {
  const engine = await running({ ...START, idle: '1s' });
  await engine.send(start(2));
  await engine.act('timeout', {}, { timeoutAt: at(3600) });
  await engine.send(start(0), more(5), start(9));
  expect(await sumsOf(engine)).toEqual([36]);
  expect(await flushed(engine)).toEqual([1, 36, 512]);
});

test('a deleted session comes back with its start, and loses that with the rule', async () => {
  const engine = await running(START);
  await engine.send(start(2));
  const { activity } = await engine.act('delete');
  await engine.send(start(3));
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  await engine.send(more(1));
  expect(await flushed(engine)).toEqual([2, 4, 8]);
  await engine.send(start(5));
  await engine.ok('PUT', S, solutionOf([summing()], ON_EVENT_TIME));
  await engine.send(more(4));
  expect(await flushed(engine)).toEqual([2, 4, 8, 48]);
});

test("it can compare the event with the session's values", async () => {
  const engine = await running({ before: 'sum + event.v > 7' });
  await engine.send(more(1), more(0), more(2), more(3), more(-1));
  expect(await flushed(engine)).toEqual([0.5, 7, 8]);
});

test("a value's name is not taken for a field of the event", async () => {
  await expect(running({ before: 'sum > 7' })).rejects.toThrow('close.when');
  await running({ before: 'type == "start"' }, { values: { type: { op: 'last', field: 'type' } } });
});

test('an event that is rejected closes nothing', async () => {
  const engine = await running({ before: 'level > 5' });
  const { rejected } = await engine.send(more(0), { ...more(1), level: 'high' }, { ...more(2), level: 9, v: 'x' });
  expect([rejected, await sumsOf(engine)]).toEqual([2, []]);
});
