import { correcting } from '../../testing/corrections';
import { type Json, at, solutionOf } from '../../testing/test-engine';

const HOUR = 3600;

/** So many hours after a time 100 hours before the clock's start. */
const hour = (hours: number) => at((hours - 100) * HOUR);
const reading = (hours: number, v: number, k = 'a') => ({ k, v, t: hour(hours) });
const hourly = (values: Json, rest: Json = {}) => ({ aggregate: { groupBy: 'k', period: 'hour', values, ...rest } });
const filled = (length: string) => ({ fill: { for: length } });
const sliding = (period: string, every: string) => ({ period, every });
const COUNTER = { x: { op: 'increase', field: 'v' } };
const LEVEL = { x: { op: 'integral', field: 'v', per: 'hour' } };
const SUM = { x: { op: 'sum', field: 'v' } };
const OTHER = { n: { op: 'count' } };

async function started(functions: Json[], ...events: Json[]) {
  const rig = await correcting(functions);
  const { engine } = rig;
  await rig.release(...events);
  const hourOf = ({ meta }: Json) => (Date.parse(meta.start) - Date.parse(hour(0))) / 1000 / HOUR;
  const results = async () => (await engine.results('limit=10000')).sort((one, other) => hourOf(one) - hourOf(other));
  const listed = (name: string, query = '') =>
    engine
      .items(`/events?result=${name}${query}`)
      .then((all) => all.map(({ event, carried }) => `${carried ? '^' : ''}${event.v}`));
  return {
    ...rig,
    listed,
    /** As `hour:value`. */
    shown: async (value = 'x') => (await results()).map((each) => `${hourOf(each)}:${each[value]}`).join(' '),
    behind: async (hours: number, query = '') =>
      listed((await results()).find((each) => hourOf(each) === hours).meta.key, query),
    keyAt: async (hours: number) => (await results()).find((each) => hourOf(each) === hours).meta.key,
    /** The plan must list just the revisions that follow, one for each result, and time must bring no more. */
    async correct(kind: string, body: Json = {}) {
      const before = (await rig.revisions()).length;
      const plan = await rig.apply(kind, { limit: 10_000, ...body });
      const added = (await rig.revisions()).slice(before);
      const planned = plan.changes.filter(({ open }: Json) => !open);
      expect(new Set(added.map(({ meta }) => meta.key)).size).toBe(added.length);
      expect(added.map(({ k, x = null, meta }) => `${k} ${meta.start} ${meta.end} ${x}`).sort()).toEqual(
        planned.map(({ group, start, end, after }: Json) => `${group.k} ${start} ${end} ${after?.x ?? null}`).sort()
      );
      await engine.pass('10m');
      expect(await rig.revisions()).toHaveLength(before + added.length);
      return plan;
    },
  };
}

describe('retracting a reading and restoring it', () => {
  test('revises a counter in its period and the next, across a gap', async () => {
    const readings = [reading(0, 100), reading(1, 110), reading(1.5, 9999), reading(5, 130), reading(6, 135)];
    const { shown, correct, release } = await started([hourly(COUNTER)], ...readings);
    expect(await shown()).toBe('0:null 1:9899 5:130 6:5');
    expect((await correct('retract', { where: 'v == 9999' })).totals).toMatchObject({ changed: 2 });
    expect(await shown()).toBe('0:null 1:10 5:20 6:5');
    await correct('retract', { where: 'v == 135 or v == 100' });
    await release(reading(8, 140));
    expect(await shown()).toBe('1:null 5:20 8:10');
    await correct('restore', { where: 'v > 0' });
    expect(await shown()).toBe('0:null 1:9899 5:130 6:5 8:5');
  });

  test('withdraws the filled results that are no longer owed, and brings them back', async () => {
    const { shown, correct } = await started([hourly(LEVEL, filled('2h'))], reading(0.5, 10), reading(2.5, 100));
    expect(await shown()).toBe('0:5 1:10 2:55 3:100 4:50');
    expect((await correct('retract', { where: 'v == 100' })).totals).toMatchObject({
      changed: 1,
      withdrawn: 2,
      new: 0,
    });
    expect(await shown()).toBe('0:5 1:10 2:5');
    expect((await correct('restore', { where: 'v == 100' })).totals).toMatchObject({ changed: 1, new: 2 });
    expect(await shown()).toBe('0:5 1:10 2:55 3:100 4:50');
  });

  test('closes the empty session that only it was owed, and opens it again', async () => {
    const { engine, shown, correct } = await started([hourly(LEVEL, filled('5h'))], reading(98, 10));
    expect([await shown(), (await engine.sessions()).length]).toEqual(['98:10 99:10', 1]);
    await correct('retract', { where: 'v == 10' });
    expect([await shown(), await engine.sessions()]).toEqual(['', []]);
    await correct('restore', { where: 'v == 10' });
    await engine.pass('2h');
    expect(await shown()).toMatch(/^98:10 99:10 100:10/);
  });

  test('leaves the filling to go on where an open session loses its only event', async () => {
    const { engine, shown, correct, release } = await started([hourly(LEVEL, filled('5h'))], reading(99, 10));
    await engine.send(reading(100, 50));
    await correct('retract', { where: 'v == 50' });
    await release();
    expect(await shown()).toBe('99:10 100:10');
  });

  test('plans the change of the open session that goes on from it', async () => {
    const { engine, correct } = await started([hourly(COUNTER)], reading(90, 10), reading(91, 20));
    await engine.send(reading(100, 25), reading(100, 1, 'b'));
    const { changes } = await correct('retract', { where: 'v == 20' });
    expect(changes.filter(({ open }: Json) => open)).toMatchObject([{ before: { x: 5 }, after: { x: 15 } }]);
  });

  test('opens no empty session for a period that a flush has released', async () => {
    const { engine, correct } = await started([hourly(SUM, sliding('3h', '1h'))], reading(99, 1), reading(99, 2));
    await correct('retract', { where: 'v == 2' });
    expect(await engine.sessions()).toEqual([]);
  });

  test('revises every sliding period that holds it', async () => {
    const { engine, shown, correct } = await started([hourly(SUM, sliding('3h', '1h'))], reading(3, 1), reading(4, 10));
    await engine.restart();
    await correct('retract', { where: 'v == 10' });
    expect(await shown()).toBe('1:1 2:1 3:1');
    await correct('restore', { where: 'v == 10' });
    expect(await shown()).toBe('1:1 2:11 3:11 4:10');
  });

  test('reaches a counter over the results of another aggregate', async () => {
    const last = { aggregate: { groupBy: 'k', period: '30m', values: { v: { op: 'last', field: 'v' } } } };
    const { shown, correct } = await started(
      [last, hourly(COUNTER, filled('1h'))],
      reading(0, 1),
      reading(2, 50),
      reading(4, 7)
    );
    await correct('retract', { where: 'v == 50' });
    expect(await shown()).toBe('0:null 1:null 4:6 5:null');
    await correct('restore', { where: 'v == 50' });
    await correct('recompute');
    expect(await shown()).toBe('0:null 1:null 2:49 3:null 4:7 5:null');
  });
});

describe('a recomputation', () => {
  const EVENTS = [
    reading(0, 10),
    reading(0.5, 20),
    reading(3.5, 5),
    reading(4, 8),
    reading(7.25, 9),
    reading(2, 1, 'b'),
  ];
  const wrapping = { x: { ...COUNTER.x, wrap: 32 } };
  const perMinute = { x: { ...LEVEL.x, per: 'minute' } };
  const EDITS: Array<[string, Json, Json]> = [
    ['adding fill', hourly(SUM), hourly(SUM, filled('2h'))],
    ['removing fill', hourly(SUM, filled('2h')), hourly(SUM)],
    ['adding a counter', hourly(OTHER), hourly({ ...OTHER, ...COUNTER })],
    ['adding a level', hourly(OTHER), hourly({ ...OTHER, ...LEVEL }, filled('4h'))],
    ['a change of wrap', hourly(COUNTER), hourly(wrapping)],
    ['a change of per', hourly(LEVEL, filled('4h')), hourly(perMinute, filled('4h'))],
    ['a longer fill', hourly(LEVEL, filled('1h')), hourly(LEVEL, filled('3h'))],
    ['a shorter fill', hourly(LEVEL, filled('3h')), hourly(LEVEL, filled('1h'))],
    ['a change of period', hourly(COUNTER), hourly(COUNTER, { period: '2h' })],
    ['adding every', hourly(SUM, { period: '2h' }), hourly(SUM, sliding('2h', '1h'))],
    ['removing every', hourly(SUM, sliding('2h', '1h')), hourly(SUM, { period: '2h' })],
    ['a change of every', hourly(COUNTER, sliding('2h', '1h')), hourly(COUNTER, sliding('2h', '30m'))],
    [
      'a longer sliding period',
      hourly(LEVEL, { ...sliding('2h', '1h'), ...filled('2h') }),
      hourly(LEVEL, { ...sliding('3h', '1h'), ...filled('2h') }),
    ],
  ];

  /** What an offline run gives. A last event of another group makes it fill as far as an engine does. */
  async function offline({ engine }: Json, aggregate: Json, events: Json[]) {
    const sample = JSON.stringify([...events, reading(20, 0, 'end')]);
    const definition = solutionOf([aggregate], { time: { field: 't' } });
    const { streams } = await engine.ok('POST', '/v1/try', {
      definition: JSON.stringify(definition),
      stream: 's',
      sample,
      format: 'json',
    });
    const { outputs, shown } = streams[0].functions[0];
    expect(shown).toHaveLength(outputs);
    return shown.filter(({ k }: Json) => k !== 'end');
  }

  const lines = (results: Json[], isWanted = (_: Json) => true) =>
    results
      .filter(({ meta }) => isWanted(meta))
      .map(({ k, x, meta }) => `${k} ${meta.start} ${meta.end} ${meta.count} ${x}`)
      .sort();

  test.each(EDITS)('after %s gives what a run gives, and late events go on from it', async (_, before, after) => {
    const rig = await started([before], ...EVENTS);
    await rig.define([after]);
    await rig.correct('recompute');
    expect(lines(await rig.engine.results())).toEqual(lines(await offline(rig, after, EVENTS)));
    await rig.engine.restart();
    const late = [reading(3.25, 21), reading(9, 3, 'b')];
    await rig.release(...late);
    expect(lines(await rig.engine.results())).toEqual(lines(await offline(rig, after, [...EVENTS, ...late])));
    expect(await rig.engine.account()).toMatchObject({ in: 8, deleted: 0 });
  });

  test.each(EDITS)('of some periods after %s gives those as a run does', async (_, before, after) => {
    const rig = await started([before], ...EVENTS);
    await rig.define([after]);
    const isInRange = ({ start }: Json) => start >= hour(2) && start < hour(6);
    const earlier = lines(await rig.engine.results(), ({ start }) => start < hour(2));
    const { from } = await rig.correct('recompute', { from: hour(2), to: hour(6) });
    const results = await rig.engine.results();
    expect(lines(results, isInRange)).toEqual(lines(await offline(rig, after, EVENTS), isInRange));
    expect(from === null).toBe('every' in { ...before.aggregate, ...after.aggregate });
    expect(from === null || lines(results, ({ start }) => start < hour(2)).join() === earlier.join()).toBe(true);
    await rig.release(reading(3.75, 6));
    expect(lines(await rig.engine.results(), isInRange)).toEqual(
      lines(await offline(rig, after, [...EVENTS, reading(3.75, 6)]), isInRange)
    );
  });

  test('of some periods with anchors goes on from the reading before each', async () => {
    const since = hour(-0.25);
    const events = [reading(0, 10), reading(25, 20), reading(49, 50), reading(73, 55)].map((each) => ({
      ...each,
      since,
    }));
    const anchored = (values: Json) => hourly(values, { period: '1d', anchor: 'since', ...filled('1h') });
    const { define, correct, shown } = await started([anchored(OTHER)], ...events);
    await define([anchored({ ...OTHER, ...COUNTER })]);
    await correct('recompute', { from: hour(30), to: hour(80) });
    expect(await shown()).toBe('-0.25:undefined 23.75:10 47.75:30 71.75:5');
  });

  test('gives an open session the reading that a new counter goes on from', async () => {
    const { engine, define, correct, release, shown } = await started([hourly(OTHER)], reading(90, 10));
    await engine.send(reading(100, 25));
    await define([hourly({ ...OTHER, ...COUNTER })]);
    await correct('recompute', { from: hour(100) });
    await release();
    expect(await shown()).toBe('90:undefined 100:15');
  });

  test.each([
    [{}, '0:null 1:20 2:10 3:10'],
    [sliding('2h', '1h'), '-1:null 0:10 1:40 2:20 3:10'],
  ])('revises the periods that a carry changes at their own prices: %j', async (settings, expected) => {
    const priced = (least: number, price: number) => [
      { filter: `v != ${least}` },
      { name: 'meter', ...hourly({ grown: COUNTER.x }, settings) },
      { map: { x: `grown * ${price}` } },
    ];
    const readings = [reading(0, 0), reading(1, 10), reading(1.5, 15), reading(2, 20), reading(3, 30)];
    const { define, correct, shown } = await started(priced(-1, 1), ...readings);
    await define(priced(15, 2));
    await correct('recompute', { from: hour(1), to: hour(2) });
    expect(await shown()).toBe(expected);
  });
});

test('a correction keeps the reading that a period goes on from, once the period before has expired', async () => {
  const { engine, release, apply } = await correcting([hourly(COUNTER)], { keepEvents: '1d', retention: '1d' });
  await release(reading(90, 10));
  await engine.pass('2d');
  await release(reading(140, 25), reading(140.5, 99));
  await apply('retract', { where: 'v == 99' });
  await apply('recompute', { from: hour(140) });
  expect(await engine.results()).toMatchObject([{ x: 15 }]);
});

describe('the events behind', () => {
  test('a counter include the reading that it goes on from, which is not retracted with them', async () => {
    const { behind, keyAt, correct, shown } = await started(
      [hourly(COUNTER)],
      reading(0, 1),
      reading(0.5, 2),
      reading(3, 5)
    );
    expect([await behind(0), await behind(3)]).toEqual([
      ['1', '2'],
      ['^2', '5'],
    ]);
    expect((await correct('retract', { result: await keyAt(3) })).events).toBe(1);
    expect(await shown()).toBe('0:1');
  });

  test('a filled result are the level that holds in it, if any', async () => {
    const { behind } = await started([hourly(LEVEL, filled('2h'))], reading(0, 7));
    expect([await behind(1), await behind(2)]).toEqual([['^7'], []]);
  });

  test('a sliding result are those of its steps, but for late ones that still wait', async () => {
    const readings = [reading(0, 1), reading(1, 2), reading(2, 3), reading(3, 4)];
    const { engine, behind, correct } = await started([hourly(COUNTER, sliding('2h', '1h'))], ...readings);
    expect(await behind(1)).toEqual(['^1', '2', '3']);
    await correct('retract', { where: 'v == 2' });
    await engine.send(reading(2.5, 9));
    expect([await behind(1), await behind(1, '&fate=retracted')]).toEqual([['^1', '3'], ['2']]);
  });

  test.each([
    ['of', [hourly({ v: SUM.x }, sliding('2h', '1h')), hourly(SUM, { period: '4h' })], ['1', '2', '3']],
    ['over', [hourly({ v: SUM.x }), hourly(SUM, sliding('2h', '1h'))], ['1', '2']],
  ])('a sum %s sliding periods are each listed once', async (_, functions, expected) => {
    const { behind } = await started(functions, reading(0, 1), reading(1, 2), reading(4, 3), reading(9, 4));
    expect(await behind(0)).toEqual(expected);
  });

  test('an empty or open session include what it will go on from', async () => {
    const { engine, listed } = await started([hourly(LEVEL, filled('5h'))], reading(99, 10));
    const [{ id }] = await engine.sessions();
    expect(await listed(id)).toEqual(['^10']);
    await engine.send(reading(100.5, 20));
    expect(await listed(id)).toEqual(['^10', '20']);
  });
});
