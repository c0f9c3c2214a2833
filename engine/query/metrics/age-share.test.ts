import { durationMs } from '../../model/duration';
import { at, ON_EVENT_TIME, S, solutionOf, summing, TestEngine } from '../../testing/test-engine';
import { numbers } from '../testing/asking';

const shareIn = async (engine) =>
  (await numbers(engine, { queryType: 'metrics', metrics: ['oldestSessionAgeShare'] }))['test s f'];
const ago = (engine, duration = '0') => new Date(engine.clock.timeMs - durationMs(duration)).toISOString();
const script = (body) => ({
  script: { code: `function onEvent(event, session) { ${body} } function onTimeout(session) { session.discard(); }` },
});

/** The highest share while `each` is done so many times, a step apart. */
async function highestShare(engine, times, step, each = async () => {}) {
  let highest = 0;
  for (let turn = 0; turn < times; turn++) {
    await each(turn);
    await engine.pass(step);
    highest = Math.max(highest, await shareIn(engine));
  }
  return highest;
}

test.each([
  ['a period on arrival time', summing({ period: 'hour' }), {}, '1h1m'],
  ['a period on event time', summing({ period: 'month' }), ON_EVENT_TIME, '31d1h1m30s'],
  ['its own waiting', summing({ period: '15m', grace: '2m', maxWait: '10m' }), ON_EVENT_TIME, '28m'],
  ['sliding periods', summing({ period: '1h', every: '10s' }), {}, '1m10s'],
  ['the shorter of period and maxAge', summing({ period: 'day', close: { maxAge: '1h' } }), {}, '1h1m'],
  ['a schedule with a weekend', summing({ close: { at: '0 6 * * MON-FRI' } }), {}, '3d1m'],
  ['idle alone', summing({ close: { idle: '30m' } }), {}, '31m'],
  ['a time window', { window: { type: 'time', size: 5, unit: 'minutes' } }, {}, '6m'],
  ['a count window', { window: { type: 'count', size: 5 } }, {}, '1d'],
  ['a script', script(''), {}, '1d'],
  ['alertAfter', summing({ period: 'month', alertAfter: '90s' }), {}, '90s'],
  ['alertAfter: never', { window: { type: 'count', size: 5, alertAfter: 'never' } }, {}, null],
  ['a running total', summing(), {}, null],
])('the healthy age of %s', async (_, aggregator, stream, age) => {
  const engine = await TestEngine.running([aggregator], stream);
  expect(await engine.items('/aggregators')).toMatchObject([{ healthyAgeMs: age && durationMs(age) }]);
  expect(await shareIn(engine)).toBe(0);
});

test.each([
  ['a quarter, which is longer than the first', summing({ period: 'quarter' }), '0', 130, '1d'],
  ['a feed that runs hours behind', summing({ period: 'hour' }), '5h', 30, '10m'],
  ['filled periods of such a feed', summing({ period: 'hour', fill: { for: '3h' } }), '5h', 30, '100m'],
  ['a group that stays busy', summing({ close: { idle: '30m' } }), '5h', 30, '10m'],
  ['an age limit', summing({ close: { maxAge: '2h' } }), '20m', 30, '10m'],
  ['a schedule', summing({ close: { at: '0 6 1 1,2,3,4,5,6,7,8,9 *' } }), '0', 50, '5d'],
  ['a buffer that fills slowly', { window: { type: 'count', size: 20 } }, '0', 30, '20h'],
  ['a long delay', { window: { type: 'countWithDelay', size: 1, delaySize: 9, unit: 'days' } }, '0', 6, '2d'],
  ['a script with a far timeout', script('session.setTimeout(9 * 864e5);'), '0', 6, '2d'],
])('%s is healthy', async (_, aggregator, lag, times, step) => {
  const engine = await TestEngine.running([aggregator], ON_EVENT_TIME);
  const send = () => engine.send({ t: ago(engine, lag), v: 1 });
  expect(await highestShare(engine, times, step, send)).toBeLessThanOrEqual(1);
});

test.each([
  ['a buffer that gets only repeats', { window: { type: 'count', size: 2, distinctBy: 'v' } }, 3, '9h'],
  ['a period that is fed by a clock that stands still', summing({ period: 'hour', grace: '20m' }), 16, '10m'],
  ['a session past alertAfter, however busy', summing({ close: { idle: '1h' }, alertAfter: '15m' }), 2, '10m'],
])('%s is stuck, until it is flushed', async (_, aggregator, times, step) => {
  const engine = await TestEngine.running([aggregator], ON_EVENT_TIME);
  expect(await highestShare(engine, times, step, () => engine.send({ t: at(0), v: 1 }))).toBeGreaterThan(1);
  await engine.act('flush');
  expect(await shareIn(engine)).toBe(0);
});

test('a script that has set no timeout is stuck after a day of silence', async () => {
  const engine = await TestEngine.running([script('')]);
  await engine.send({ v: 1 });
  expect(await highestShare(engine, 1, '36h')).toBe(1.5);
});

test('a pinned session is left out, and hides no stuck one behind it', async () => {
  const engine = await TestEngine.running([summing({ close: { count: 5 } })]);
  await engine.send({ k: 'A', v: 1 });
  await engine.act('timeout', {}, { timeoutAt: at(30 * 86_400) });
  expect(await highestShare(engine, 1, '10d')).toBe(0);
  await engine.send({ k: 'B', v: 1 });
  expect(await highestShare(engine, 1, '2d')).toBe(2);
});

test('a session that a backfill holds is left out', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute' })], ON_EVENT_TIME);
  await engine.ok('POST', `${S}/streams/s/events?backfill=b`, { t: '2020-01-01T00:00:00Z', v: 1 });
  expect(await highestShare(engine, 1, '5h')).toBe(0);
  expect(await engine.items('/aggregators')).toMatchObject([{ sessions: 1 }]);
});

test('sessions that wait after a restart are left out', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute' })], ON_EVENT_TIME);
  await engine.send({ t: at(0), v: 1 });
  await engine.stop();
  engine.clock.timeMs += durationMs('5h');
  await engine.restart();
  expect(await engine.items('/aggregators')).toMatchObject([{ sessions: 1 }]);
  expect(await shareIn(engine)).toBe(0);
});

test('alertAfter can be changed under open sessions, and /metrics follows', async () => {
  const engine = await TestEngine.running([summing({ period: 'month' })]);
  await engine.send({ v: 1 });
  await engine.pass('90s');
  await engine.ok('PUT', S, solutionOf([summing({ period: 'month', alertAfter: '1m' })]));

  expect(await shareIn(engine)).toBe(1.5);
  expect((await engine.call('GET', '/metrics')).text).toContain(
    'weir_oldest_session_age_ratio{org="1",solution="test",stream="s",function="f"} 1.5'
  );
});

test.each([0, '0s', 90, 'soon'])('alertAfter: %j is refused', async (alertAfter) => {
  const engine = await TestEngine.start();
  const { status, text } = await engine.call('PUT', S, solutionOf([summing({ alertAfter })]));
  expect([status, text]).toEqual([400, expect.stringContaining('such as 90s or 4h, or never')]);
});
