import { readdirSync } from 'node:fs';

import fc from 'fast-check';

import { batchOf } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { spanEvents } from '../../batch/testing/spans';
import { ONCE, VALID, valuesIn, waiting } from '../../testing/rejected';
import { S, TestEngine, solutionOf, summing } from '../../testing/test-engine';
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
    const [reader, seen, faults] = [new IdReader(by, missingTest(missing)), new SeenIds('', by), new Faults()];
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
