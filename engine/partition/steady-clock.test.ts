import { durationMs } from '../model/duration';
import { ManualClock } from '../testing/manual-clock';
import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../testing/test-engine';

import { SteadyClock } from './steady-clock';

const YEARS = '3650d';

async function started() {
  return TestEngine.running([{ deduplicate: { by: 'id', within: '7d' } }, summing()], { retention: '7d' });
}

/** Leaves a key, an id, a result and a deletion behind. Returns the function that says which of them are left. */
async function leaveTraces(engine: TestEngine, id: string) {
  const send = () => engine.call('POST', `${S}/streams/s/events`, { id, k: id, v: 1 }, { 'idempotency-key': id });
  await send();
  await engine.act('flush');
  await engine.send({ id: `${id} deleted`, k: 'deleted', v: 1 });
  const { activity } = await engine.act('delete');
  return async () => {
    const result = (await engine.results()).some(({ k }) => k === id);
    const before = (await engine.account('f0')).duplicate;
    await engine.send({ id: `${id} deleted`, k: 'again', v: 1 });
    return {
      result,
      id: (await engine.account('f0')).duplicate > before,
      key: (await send()).headers.has('idempotency-replayed'),
      trash: (await engine.call('POST', `${S}/sessions/undo`, { activity })).status === 200,
    };
  };
}

const ALL = { result: true, id: true, key: true, trash: true };
const NONE = { result: false, id: false, key: false, trash: false };

/** The engine is stopped while the wall clock moves; it cannot tell whether real time passed. */
async function restartAfter(engine: TestEngine, byMs: number) {
  await engine.stop();
  engine.clock.jump(byMs);
  await engine.restart();
  await engine.runtime.settle();
}

describe.each([1, -1])('a wall clock that is wrong by %i decades', (sign) => {
  const wrongMs = sign * durationMs(YEARS);
  const whileRunning = async (engine: TestEngine, byMs: number) => {
    engine.clock.jump(byMs);
    await engine.runtime.settle();
  };

  describe.each([
    ['while the engine runs', whileRunning, whileRunning],
    ['at a start', restartAfter, whileRunning],
    ['at a stop', whileRunning, restartAfter],
    ['from one start to the next', restartAfter, restartAfter],
  ])('%s', (_, goWrong, goRight) => {
    async function throughIt() {
      const engine = await started();
      const before = await leaveTraces(engine, 'before');
      await goWrong(engine, wrongMs);
      await engine.pass('10m');
      const during = await leaveTraces(engine, 'during');
      await goRight(engine, -wrongMs);
      await engine.pass('3h');
      return { engine, before, during };
    }

    it('expires nothing, and holds up no later expiry', async () => {
      const { engine, before, during } = await throughIt();
      expect([await before(), await during()]).toEqual([ALL, ALL]);
      const after = await leaveTraces(engine, 'after');
      await engine.pass('7d');
      expect([await during(), await after()]).toEqual([NONE, NONE]);
    });
  });
});

test('a downtime ages what came before it, an hour later, and nothing that came after it', async () => {
  const engine = await started();
  const before = await leaveTraces(engine, 'before');
  await restartAfter(engine, durationMs('8d'));
  const after = await leaveTraces(engine, 'after');
  await engine.pass('40m');
  await engine.restart();
  await engine.pass('40m');
  expect([await before(), await after()]).toEqual([NONE, ALL]);
});

test('a downtime counts for as long as it was, also if the clock is wrong at first', async () => {
  const engine = await started();
  await leaveTraces(engine, 'before');
  await restartAfter(engine, durationMs(YEARS) + durationMs('5d'));
  await engine.jump(`-${YEARS}`);
  await engine.pass('47h');
  expect(await engine.results()).toHaveLength(1);
  await engine.pass('2h');
  expect(await engine.results()).toEqual([]);
});

test('a clock that was wrong from the first start may be set right', async () => {
  const engine = await started();
  const traces = await leaveTraces(engine, 'early');
  await engine.jump(YEARS);
  await engine.restart();
  await engine.pass('3h');
  expect(await traces()).toEqual(ALL);
});

test('a start with the clock years ahead holds no session for years', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute' })], ON_EVENT_TIME);
  await engine.send({ k: 'A', v: 1, t: at(0) });
  await restartAfter(engine, durationMs(YEARS));
  await engine.jump(`-${YEARS}`);
  expect(await engine.results()).toEqual([]);
  await engine.pass('2m');
  expect(await engine.results()).toMatchObject([{ sum: 1 }]);
});

test('a backfill lapses after a day of silence, and not on a jump', async () => {
  const engine = await TestEngine.running([summing({ period: 'hour' })]);
  await engine.ok('POST', `${S}/streams/s/events?backfill=b`, { k: 'A', v: 1 });
  await engine.jump('2d');
  expect(await engine.sessions()).toMatchObject([{ held: true }]);
  await engine.pass('1d');
  expect(await engine.results()).toMatchObject([{ sum: 1 }]);
});

test.each([1, -1])("a cluster's other runtimes keep home's time, on a clock wrong by %i decades too", async (sign) => {
  const home = await started();
  await home.pass('10s');
  const stampMs = home.runtime.steady.nowMs();
  await restartAfter(home, durationMs('8d'));
  const { store } = home.runtime.context;
  const clock = new ManualClock(home.clock.timeMs + sign * durationMs(YEARS));
  const follower = await SteadyClock.open(clock, undefined, store);
  for (const duration of ['10s', '2h']) {
    clock.timeMs += durationMs(duration);
    await home.pass(duration);
    expect(await follower.update()).toEqual([]);
    expect(Math.abs(follower.ageOf(stampMs) - home.runtime.steady.ageOf(stampMs))).toBeLessThanOrEqual(30_000);
  }
  expect(follower.ageOf(stampMs)).toBeGreaterThan(durationMs('8d'));
});
