import { numbers } from '../../../query/testing/asking';
import { flushing, orders } from '../../../testing/arrivals';
import { correcting } from '../../../testing/corrections';
import { type Json, ON_EVENT_TIME, S, TestEngine, at, solutionOf } from '../../../testing/test-engine';

/** So many minutes from the clock's start. Its hours begin `anchor` minutes past the hour. */
const reading = (minutes: number, anchor: number, v: number, k = 'a') => ({
  k,
  v,
  t: at(60 * minutes),
  since: at(60 * anchor),
});
const VALUES = { grown: { op: 'increase', field: 'v' }, area: { op: 'integral', field: 'v', per: 'minute' } };
const hourly = (rest: Json = {}) => ({
  aggregate: { groupBy: 'k', period: 'hour', anchor: 'since', fill: { for: '2h' }, values: VALUES, ...rest },
});

/** As `start:grown:area`, with the start in minutes. */
async function shown(engine: TestEngine, k = 'a') {
  const minuteOf = ({ meta }: Json) => (Date.parse(meta.start) - Date.parse(at(0))) / 60_000;
  return (await engine.results('limit=1000'))
    .filter((result) => result.k === k && !result.meta.withdrawn)
    .sort((one, other) => minuteOf(one) - minuteOf(other))
    .map((result) => `${minuteOf(result)}:${result.grown}:${result.area}`)
    .join(' ');
}

it.each([{}, { spillAboveKb: 0 }])(
  'takes the readings of all anchors as one series, in any order: %j',
  async (settings) => {
    const engine = await TestEngine.running([hourly()], ON_EVENT_TIME, { settings });
    const all = orders([
      [-600, 0, 1],
      [-560, 30, 3],
      [-550, 0, 6],
      [-520, 30, 10],
    ]);
    for (const turn of [0, 1, 2, 3]) {
      await flushing(engine, ...all.map((order, group) => reading(...order[turn], `group ${group}`)));
      await engine.restart();
    }
    for (const group of all.keys()) {
      expect(await shown(engine, `group ${group}`)).toBe(
        '-600:3:100 -570:6:130 -540:null:120 -510:null:600 -450:null:500'
      );
    }
  }
);

it("knows a group's anchors after restarts that find its sessions open", async () => {
  const engine = await TestEngine.running([hourly()], ON_EVENT_TIME, { settings: { spillAboveKb: 0 } });
  await engine.send(reading(-600, 0, 1), reading(-560, 30, 3));
  for (const other of ['b', 'c']) {
    await engine.restart();
    await engine.send(reading(0, 0, 1, other));
  }
  await engine.act('flush');
  await engine.restart();
  await flushing(engine, reading(-580, 0, 2));
  expect(await shown(engine)).toBe('-600:1:60 -570:1:150 -510:null:180 -450:null:30');
});

it('ends a level at a reading whose session is still open, and gives it back if that is deleted', async () => {
  const engine = await TestEngine.running([hourly()], ON_EVENT_TIME);
  await engine.send(reading(0, 0, 2));
  await engine.pass('40m');
  await engine.send(reading(40, 30, 5));
  await engine.pass('10m');
  expect((await engine.sessions()).map(({ values }) => values)).toEqual([
    { grown: null, area: 80 },
    { grown: 3, area: 50 },
  ]);
  await engine.pass('15m');
  expect(await shown(engine)).toBe('0:null:80');
  expect(await engine.sessions()).toMatchObject([{ count: 1 }]);
  expect(await numbers(engine, { queryType: 'periodSoFar' })).toEqual({ 'a grown': 3, 'a area': 125 });

  await engine.act('delete');
  await engine.pass('3h');
  expect(await shown(engine)).toBe('0:null:120 60:null:120 120:null:null');
});

it('follows the retraction of a reading with a wrong anchor', async () => {
  const { engine, release, apply } = await correcting([hourly()]);
  await release(reading(-600, 0, 1), reading(-560, 30, 3), reading(-300, 0, 4));
  await apply('retract', { where: 'v == 3' });
  expect(await shown(engine)).toBe('-600:null:60 -540:null:60 -480:null:null -300:3:240 -240:null:240 -180:null:null');
});

it('goes on with a counter through edits that add the anchor and take it away', async () => {
  const counting = (anchor?: string) => hourly({ anchor, fill: undefined, values: { grown: VALUES.grown } });
  const engine = await TestEngine.running([counting()], ON_EVENT_TIME);
  await flushing(engine, reading(-600, 30, 1));
  await engine.ok('PUT', S, solutionOf([counting('since')], ON_EVENT_TIME));
  await flushing(engine, reading(-500, 30, 3));
  await engine.ok('PUT', S, solutionOf([counting()], ON_EVENT_TIME));
  await engine.restart();
  await flushing(engine, reading(-400, 30, 7));
  expect((await engine.results()).map(({ grown }) => grown)).toEqual([null, 2, 4]);
});

it('rejects an event that gives its group one anchor too many', async () => {
  const engine = await TestEngine.running([hourly()], ON_EVENT_TIME);
  await engine.send(...Array.from({ length: 1001 }, (_, second) => ({ ...reading(0, 0, 1), since: at(second + 1) })));
  expect(await engine.account()).toMatchObject({ in: 1001, rejected: 1 });
  expect(await engine.items('/streams/s/rejected')).toMatchObject([
    { reason: expect.stringContaining('limit of 1000 different anchors') },
  ]);
});
