import { at, S, solutionOf, summing, TestEngine } from '../../testing/test-engine';
import { ask, between, numbers, points } from '../testing/asking';

const metrics = (...names) => ({ queryType: 'metrics', metrics: names });
const history = (...names) => ({ ...metrics(...names), mode: 'history' });

async function passMinutes(engine, minutes, each = async () => {}) {
  for (let minute = 0; minute < minutes; minute++) {
    await each();
    await engine.pass('1m');
  }
}

test('ages follow the sessions, and are 0 with none, so that an alert resolves', async () => {
  const engine = await TestEngine.running([summing()]);
  const query = metrics('activeSessions', 'oldestSessionAge', 'newestSessionAge', 'sessionsWithoutTimeout');
  await engine.send({ k: 'A' });
  await engine.pass('100s');
  await engine.send({ k: 'B' });
  await engine.pass('20s');
  await engine.act('timeout', { group: { k: 'B' } }, { timeoutAt: at(500) });
  expect(Object.values(await numbers(engine, query))).toEqual([2, 120, 20, 1]);

  await engine.act('delete');
  expect(await numbers(engine, query)).toEqual(
    Object.fromEntries(query.metrics.map((name) => [`test s f ${name}`, 0]))
  );
});

test('a session whose timeout has passed is overdue until it is released', async () => {
  const engine = await TestEngine.running([summing({ close: { idle: '10s' } })]);
  await engine.send({ k: 'A' });
  await engine.runtime.settle();
  engine.clock.timeMs += 20_000;
  expect(await numbers(engine, metrics('overdueSessions'))).toEqual({ 'test s f': 1 });

  await engine.runtime.settle();
  expect(await numbers(engine, metrics('overdueSessions'))).toEqual({ 'test s f': 0 });
});

test('events are counted for the stream and for each function', async () => {
  const engine = await TestEngine.running([{ deduplicate: { by: 'id' } }, summing()]);
  expect(await numbers(engine, metrics('sinceLastEvent'))).toEqual({
    'test s': null,
    'test s f0': null,
    'test s f': null,
  });
  await engine.send({ id: 1, v: 1 }, { id: 1, v: 1 }, { id: 2, v: 'x' }, 'no event');

  expect(await numbers(engine, metrics('eventsReceived'))).toEqual({ 'test s': 4 });
  expect(await numbers(engine, metrics('eventsIn'))).toEqual({ 'test s f0': 3, 'test s f': 2 });
  expect(await numbers(engine, metrics('eventsRejected'))).toEqual({ 'test s': 1, 'test s f0': 0, 'test s f': 1 });
  expect(await numbers(engine, { ...metrics('eventsDuplicate'), functions: ['f0'] })).toEqual({ 'test s f0': 1 });
  expect((await numbers(engine, metrics('diskUsed')))['']).toBeGreaterThan(0);
});

test('history is recorded unasked, outlasts a restart, and shows the time without an engine as a gap', async () => {
  const engine = await TestEngine.running([summing()]);
  await passMinutes(engine, 2, () => engine.send({ k: engine.clock.timeMs }));
  await engine.stop();
  engine.clock.timeMs += 600_000;
  await engine.restart();
  await engine.pass('0');
  await engine.pass('70s');
  await engine.send({ k: 'now' });

  expect(await points(engine, history('activeSessions'), between(at(0), at(790)))).toEqual({
    'test s f': [
      [at(60), 1],
      [at(120), 2],
      [at(300), null],
      [at(720), 2],
      [at(790), 3],
    ],
  });
  expect((await points(engine, history('diskFree'), between(at(0), at(120))))[''].map(([time]) => time)).toEqual(
    [0, 60, 120].map(at)
  );
});

test('history honours maxDataPoints, and a rise loses nothing by it', async () => {
  const engine = await TestEngine.running([summing()]);
  await passMinutes(engine, 30, () => engine.send({ k: 'A' }, { k: 'A' }, { k: 'A' }));
  const request = { ...between(at(0), at(1800)), maxDataPoints: 4 };
  const valuesOf = async (counters) =>
    (await points(engine, { ...history('eventsIn'), counters }, request))['test s f'].map(([, value]) => value);

  expect(await valuesOf('total')).toEqual([27, 57, 87, 90]);
  expect(await valuesOf('increase')).toEqual([27, 30, 30, 3]);
  expect(await valuesOf('rate')).toEqual([0.05, 0.05, 0.05, 0.05]);
});

test('a wide step of a gauge shows its worst sample, or what the reducer says', async () => {
  const engine = await TestEngine.running([summing()]);
  await passMinutes(engine, 2);
  await engine.send({ k: 'A' }, { k: 'B' }, { k: 'C' });
  await passMinutes(engine, 1);
  await engine.act('delete');
  await passMinutes(engine, 3);
  const request = { ...between(at(0), at(360)), intervalMs: 600_000 };
  const shown = async (reducer) => points(engine, { ...history('activeSessions', 'eventsIn'), reducer }, request);

  expect(await shown('auto')).toEqual({
    'test s f activeSessions': [[at(360), 3]],
    'test s f eventsIn': [[at(360), 3]],
  });
  expect((await shown('avg'))['test s f activeSessions']).toEqual([[at(360), 0.5]]);
  expect((await shown('last'))['test s f activeSessions']).toEqual([[at(360), 0]]);
});

test('rejections count as a rise from the first moment, until they leave the time range', async () => {
  const engine = await TestEngine.running([summing()]);
  const rise = async () => {
    const query = { ...metrics('eventsRejected'), counters: 'increase', functions: ['f'] };
    return (await numbers(engine, query, { from: engine.clock.timeMs - 300_000 }))['test s f'];
  };
  await engine.send({ v: 'x' }, { v: 'y' });
  expect(await rise()).toBe(2);

  await passMinutes(engine, 4);
  await engine.send({ v: 'z' });
  expect(await rise()).toBe(3);
  await passMinutes(engine, 3);
  expect(await rise()).toBe(1);
  await passMinutes(engine, 4);
  expect(await rise()).toBe(0);
});

test('old samples go, and what was counted before them is no rise', async () => {
  const engine = await TestEngine.running([summing()], {}, { settings: { historyRetention: 180_000 } });
  await passMinutes(engine, 10, () => engine.send({ k: 'A' }));
  const request = between(at(0), at(600));

  expect((await points(engine, history('eventsIn'), request))['test s f']).toEqual([
    [at(480), 8],
    [at(540), 9],
    [at(600), 10],
  ]);
  expect(await numbers(engine, { ...metrics('eventsIn'), counters: 'increase' }, request)).toEqual({ 'test s f': 2 });
});

test('a function that was removed has a history but no current value', async () => {
  const engine = await TestEngine.running([{ filter: 'true' }, summing()]);
  await passMinutes(engine, 2);
  await engine.ok('PUT', S, solutionOf([summing()]));

  expect(Object.keys(await points(engine, history('eventsIn')))).toEqual(['test s f0', 'test s f']);
  expect(await numbers(engine, { ...metrics('eventsIn'), counters: 'increase' })).toEqual({ 'test s f': 0 });
});

test('a series has a unit and leads to its sessions', async () => {
  const [{ fields }] = await ask(await TestEngine.running([summing()]), metrics('oldestSessionAge'));

  expect(fields[0].config).toEqual({
    unit: 's',
    displayNameFromDS: 'test / s / f',
    links: [{ title: 'Inspect sessions', url: '/a/weir-aggregation-app/solutions/test/inspect?stream=s&function=f' }],
  });
});
