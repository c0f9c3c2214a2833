import { asDecoded } from '../../batch/events';
import { solutionSchema } from '../../model/definition/solution';
import { loadSandbox } from '../../sandbox/quickjs';
import { OfflineRun } from '../../solution/offline';
import { S, TestEngine, solutionOf } from '../../testing/test-engine';

import { ScriptStates } from './script-state';

/** Running out of memory counts as running out of time does, and is quicker. */
const script = (overrun = 'new ArrayBuffer(1e9)') => ({
  script: {
    groupBy: 'k',
    code: `function onEvent(event, session) {
      if (event.poison) ${overrun};
      session.data = event;
      session.setTimeout(1000);
    }
    function onTimeout(session) {
      if (session.data.bad) ${overrun};
      session.flush({ shaped: true });
    }`,
  },
});

const groups = (count, name, rest = {}) => Array.from({ length: count }, (_, index) => ({ k: name + index, ...rest }));
const EVENTS = [...groups(5, 'bad', { bad: true }), ...groups(100, 'good')];
const shapedIn = async (engine) => (await engine.results('limit=1000')).filter(({ shaped }) => shaped).length;

async function paused() {
  const engine = await TestEngine.running([script()]);
  await engine.send(...EVENTS);
  await engine.pass('1s');
  expect(await engine.results()).toEqual([]);
  return engine;
}

test.each([
  ['its end', () => undefined],
  ['a restart', (engine) => engine.restart()],
])('a paused onTimeout delays healthy sessions until %s', async (_, meanwhile) => {
  const engine = await paused();
  await meanwhile(engine);
  await engine.pass('5s');
  expect(await shapedIn(engine)).toBe(100);
  expect(await engine.sessions()).toMatchObject(Array(5).fill({ script: { error: expect.stringMatching(/memory/) } }));
});

test('a flush during a pause gives raw data only for a session that fails itself, and says so', async () => {
  const engine = await paused();
  await engine.act('flush');
  expect(await shapedIn(engine)).toBe(100);
  expect((await engine.results('limit=1000')).filter(({ meta }) => meta.error)).toMatchObject(EVENTS.slice(0, 5));
});

test("so does a backfill's end", async () => {
  const engine = await TestEngine.running([script()]);
  await engine.ok('POST', `${S}/streams/s/events?backfill=b`, EVENTS);
  await engine.pass('1s');
  await engine.ok('POST', `${S}/backfills/b/end`, {});
  expect(await shapedIn(engine)).toBe(100);
});

test('so does the end of a run with no engine', async () => {
  const results = [];
  const run = new OfflineRun(solutionSchema.parse(solutionOf([script()])), {
    sandbox: await loadSandbox(),
    tables: new Map(),
    nowMs: 0,
    onResult: (_, { data }) => results.push(data),
  });
  run.send('s', asDecoded(EVENTS));
  run.end();
  expect(results.filter(({ shaped }) => shaped)).toHaveLength(100);
});

test('a group that is paused by itself holds up no other, and has its timeout later', async () => {
  const engine = await TestEngine.running([script()]);
  for (const bad of [true, true, true, false]) {
    await engine.send({ k: 'A', bad }, { k: 'B' });
    await engine.pass('1s');
  }
  expect(await shapedIn(engine)).toBe(4);
  await engine.pass('30s');
  expect([await shapedIn(engine), await engine.sessions()]).toEqual([5, []]);
});

test('mended code is tried on the sessions whose timeout failed', async () => {
  const engine = await paused();
  await engine.ok('PUT', S, solutionOf([script('session.data.mended = true')]));
  await engine.restart();
  await engine.runtime.settle();
  expect(await shapedIn(engine)).toBe(105);
});

test('the events of healthy groups pass while onEvent is paused', async () => {
  const engine = await TestEngine.running([script()]);
  const poisoned = groups(5, 'bad', { poison: true });
  const answer = await engine.send(
    ...Array(10)
      .fill([...poisoned, ...groups(10, 'good')])
      .flat()
  );
  expect(answer).toMatchObject({ accepted: 100, rejected: 50 });
});

test('a session that format 1 stored as failed for a pause is due again', () => {
  const error = 'onTimeout is paused for 5 s after repeated failures: it ran past its time limit of 250 ms';
  const states = new ScriptStates();
  states.load(0, ['{}', null, error, 0]);
  expect(states.at(0)).toMatchObject({ timeoutMs: -Infinity, error: null });
});
