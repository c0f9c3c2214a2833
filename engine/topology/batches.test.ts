import fc from 'fast-check';

import { batchOf, type TimedBatch } from '../batch/batch';
import { Faults } from '../batch/faults';
import { Times } from '../batch/times';
import { eventsFromLines } from '../decode/json/kept';
import { msToNanos } from '../time/instant';
import type { Fields } from '../values/value';

import { Rig, type Source } from './testing/rig';

const SOURCE: Source = {
  stream: 's',
  staleAfter: '1m',
  levels: [
    { name: 'leaf', key: 'id', label: 'title', removeWhen: 'gone > 0' },
    { name: 'sub', key: 'sub' },
    { name: 'region', key: ['region', 'at.zone'] },
    { name: 'all' },
  ],
  kpis: [
    { name: 'sum', op: 'sum', field: 'v', ignoreValues: [-1, 'none'] },
    { name: 'most', op: 'max', field: 'v', ignoreValues: ['none'], allowValues: [{ field: 'kind', value: 'a' }] },
    { name: 'kinds', op: 'distinct', field: 'kind' },
    { name: 'down', op: 'pct', where: 'stale or v == 0', ignoreValues: [{ field: 'v', value: 'none' }] },
  ],
};

const data = fc.record(
  {
    id: fc.constantFrom(1, '1', 2, 3, 'ü', 'u\u0308', 'a"b', true, '', [1]),
    sub: fc.constantFrom('A', 'A', 'B', 7, '7', null, ['A', 'B'], { no: 1 }),
    region: fc.constantFrom('R', 'Q'),
    at: fc.constantFrom({ zone: 1 }, { zone: 'z' }, 5),
    v: fc.constantFrom(0, 1, 2.5, '2.50', -1, 'none', 'bad', null, '9007199254740993'),
    kind: fc.constantFrom('a', 'a', 'b'),
    title: fc.constantFrom('One', 'Zwölf'),
    gone: fc.constantFrom(0, 0, 0, 0, 1, 'what'),
  },
  { requiredKeys: ['id'] }
);
const results = fc.array(fc.record({ data, ageMs: fc.integer({ min: -2, max: 5 }) }), { minLength: 1, maxLength: 30 });

test('a batch of columns, taken and rolled up at once, gives what its results give one at a time', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ results, waitMs: fc.constantFrom(1, 40_000) }), { maxLength: 5 }), (rounds) => {
      const [single, batched] = [new Rig(SOURCE), new Rig(SOURCE)];
      for (const round of rounds) {
        const nowMs = (batched.nowMs = single.nowMs += round.waitMs);
        const times = new Times(round.results.length);
        const reasons = round.results.map(({ data, ageMs }, row) => {
          times.set(row, msToNanos(nowMs - ageMs));
          try {
            single.take('s', [{ data: { ...data } as Fields, time: times.get(row) }]);
            return single.settle();
          } catch (error) {
            return (error as Error).message;
          }
        });
        const texts = round.results.map((result) => JSON.stringify(result.data));
        const batch = batchOf(
          eventsFromLines(Buffer.from(texts.join('\n')), texts.length, batched.topology.fieldsOf('s')),
          times
        ) as TimedBatch;
        const faults = new Faults();
        batched.topology.take('s', batch, { nowMs, steadyMs: nowMs }, faults);
        expect(reasons.map((_, row) => faults.reasonFor(row))).toEqual(reasons);
        expect(batched.nodes).toEqual(single.nodes);
      }
      batched.restart();
      expect(batched.nodes).toEqual(single.nodes);
    }),
    { seed: 1, numRuns: 100 }
  );
});
