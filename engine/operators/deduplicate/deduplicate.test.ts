import { readdirSync } from 'node:fs';

import fc from 'fast-check';

import { batchOf } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { spanEvents } from '../../batch/testing/spans';
import { ONCE, VALID, dismiss, mend, valuesIn, waiting } from '../../testing/rejected';
import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';
import { missingTest } from '../../values/missing';

import { IdReader } from './id-reader';
import { SeenIds } from './seen-ids';

const SPILLING = { settings: { spillAboveKb: 1 } };

const eventsOf = (from, to) => Array.from({ length: to - from }, (_, at) => ({ id: `id-${from + at}`, k: 'a', v: 1 }));

test('a column gives the digest, or the refusal, that the whole event gives', () => {
  const spellings = [undefined, null, '', 'NA', 'NULL', 'nothing', -999, '-999.00', 7, '7', 1.5, true, [], '\ud800'];
  const value = fc.oneof(
    fc.constantFrom(...spellings, 'ü', 'u\u0308', 'a"b', 'x'.repeat(44), 'x'.repeat(16_001)),
    fc.string({ unit: 'grapheme', maxLength: 50 })
  );
  const cases = fc.record({
    by: fc.constantFrom([], ['a'], ['a', 'b']),
    missing: fc.constantFrom([], ['nothing', '-999']),
    objects: fc.array(fc.record({ a: value, b: value })),
  });
  const property = fc.property(cases, ({ by, missing, objects }) => {
    const [reader, seen, faults] = [
      new IdReader(by, missingTest(missing)),
      new SeenIds('', by, { onEventTime: false, withinMs: 1, lifeMs: 1 }),
      new Faults(),
    ];
    const digests = reader.read(batchOf(spanEvents(objects)), faults, seen);
    const ofWhole = (data) => {
      try {
        return seen.digestOf(reader.idOf(data)).join();
      } catch (error) {
        return error.message;
      }
    };
    const ofColumns = (row) => faults.reasonFor(row) ?? digests.subarray(4 * row, 4 * row + 4).join();
    expect(objects.map((_, row) => ofColumns(row))).toEqual(objects.map(ofWhole));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a retry takes the place of an event that was rejected earlier in the same request', async () => {
  const engine = await TestEngine.running([ONCE, VALID]);
  const events = [
    ['a', -1],
    ['b', 1],
    ['b', 2],
    ['a', 3],
    ['a', 4],
    ['c', 5],
  ].map(([id, v]) => ({ id, v }));
  expect(await engine.send(...events)).toMatchObject({ rejected: 1, duplicates: 2 });
  expect([await valuesIn(engine), await waiting(engine)]).toEqual([[1, 3, 5], []]);
});

test('a retry counts if an event before it makes a window release the first, which is then rejected', async () => {
  const engine = await TestEngine.running([ONCE, { window: { type: 'count', size: 2 } }, VALID]);
  await engine.send({ id: 'a', v: -1 });
  await engine.send({ id: 'b', v: 1 }, { id: 'a', v: 2 }, { id: 'c', v: 3 });
  expect([await valuesIn(engine), await waiting(engine)]).toEqual([[1, 2, 3], []]);
});

test('cold ids outlast an edit and a restart, expire on time, and leave no file', async () => {
  const engine = await TestEngine.running([ONCE, summing()], {}, SPILLING);
  await engine.send(...eventsOf(0, 2000));
  await engine.pass('40m');
  await engine.ok('PUT', S, solutionOf([ONCE, VALID, summing()]));
  expect(await engine.send(...eventsOf(1000, 3000))).toMatchObject({ duplicates: 1000 });
  expect(readdirSync(engine.dataDir).filter((name) => name.includes('spill'))).toEqual([]);
  await engine.pass('30m');
  await engine.restart();
  expect(await engine.send(...eventsOf(0, 3000))).toMatchObject({ duplicates: 2000 });
  expect(await engine.account('once')).toMatchObject({ passed: 4000, duplicate: 3000 });
});

describe('on event time', () => {
  const NEAR = { name: 'once', deduplicate: { by: 'id', within: '3s' } };
  const event = (seconds, v = 1, id = 'a') => ({ id, v, t: at(seconds) });

  test('only events that are less than `within` apart are copies', async () => {
    const engine = await TestEngine.running([NEAR, summing({ period: 'day' })], ON_EVENT_TIME);
    const times = ['01T10:00:00', '01T10:00:02', '01T10:00:05', '03T10:00:00'];
    await engine.send(...times.map((time) => ({ id: 'a', v: 7, t: `2024-01-${time}Z` })));
    await engine.act('flush');
    expect((await engine.results()).map(({ sum }) => sum)).toEqual([14, 7]);
  });

  test('as many of a chain pass in any order', async () => {
    const engine = await TestEngine.running([NEAR], ON_EVENT_TIME);
    const orders = ['024', '042', '204', '240', '402', '420'];
    for (const order of orders) {
      const answer = await engine.send(...[...order].map((seconds) => event(Number(seconds), 1, order)));
      expect([order, answer.duplicates]).toEqual([order, 1]);
    }
  });

  test('a late copy is caught after a restart, for the longest wait or for `remember`', async () => {
    const long = { name: 'long', deduplicate: { by: 'id', within: '3s', remember: '1d' } };
    const engine = await TestEngine.running([NEAR, long], ON_EVENT_TIME);
    await engine.send(event(0), event(10));
    await engine.pass('59m');
    await engine.restart();
    await engine.send(event(1), event(9));
    await engine.pass('2h');
    await engine.send(event(0));
    expect([(await engine.account('once')).duplicate, (await engine.account('long')).duplicate]).toEqual([2, 1]);
  });

  test('only a near copy takes the place of a rejected event, before or after the function', async () => {
    for (const functions of [
      [NEAR, VALID],
      [VALID, NEAR],
    ]) {
      const engine = await TestEngine.running(functions, ON_EVENT_TIME);
      await engine.send(event(0, -1), event(10, -2), event(20, 3), event(30, -4), event(40, -5));
      await engine.restart();
      await engine.send(event(11, 2));
      expect(await mend(engine, { v: 5, t: at(21) })).toMatchObject({ duplicates: 1 });
      expect((await waiting(engine)).map(({ event }) => event.v)).toEqual([-4, -1]);
      await dismiss(engine);
      await engine.send(event(0, 1), event(0, 6), event(10, 7));
      expect(await valuesIn(engine)).toEqual([3, 2, 1]);
    }
  });

  test('an id that was stored with no event time is still a copy, for `within` of real time', async () => {
    const engine = await TestEngine.running([ONCE]);
    await engine.send(event(-86_400));
    await engine.ok('PUT', S, solutionOf([ONCE], ON_EVENT_TIME));
    await engine.pass('50m');
    expect(await engine.send(event(-86_400), event(0))).toMatchObject({ duplicates: 2 });
    await engine.pass('20m');
    expect(await engine.send(event(-86_400), event(4000))).toMatchObject({ duplicates: 1 });
  });
});
