import fc from 'fast-check';

import { Measures } from '../../../accumulators/measures';
import { isAlwaysMissing } from '../../../values/missing';
import { splitExtent } from '../released-rows';

import { RecentSteps } from './recent-steps';
import { StepTable } from './step-table';

const measures = new Measures(
  { sum: { op: 'sum', field: 'v' }, max: { op: 'max', field: 'v' }, users: { op: 'distinct', field: 'v' } },
  isAlwaysMissing
);

/** No step, a filled one, or one with events. */
const steps = fc.array(fc.option(fc.array(fc.nat(9), { maxLength: 2 })), { maxLength: 40, size: 'max' });

test('each period is that of its events, whatever the blocks and gaps, and its slots are used again', () => {
  const length = fc.integer({ min: 1, max: 8 });
  const property = fc.property(steps, length, length, (drawn, stepsInPeriod, blockLength) => {
    const [table, scratch] = [new StepTable(measures.createTable()), measures.createTable()];
    const recent = new RecentSteps(table, blockLength);
    const eventsAt = (at: number) => (drawn[at] ?? []).map((v, nth) => ({ v, time: BigInt(1e6 * at + nth) }));
    const addUp = (events) => {
      scratch.clear(0);
      events.forEach(({ v, time }) => scratch.add(0, measures.readEvent({ v }), time));
      return splitExtent(events.length, events[0]?.time ?? 0n, events.at(-1)?.time ?? 0n);
    };
    drawn.forEach((values, at) => {
      recent.dropBefore(at - stepsInPeriod + 1);
      if (values) {
        recent.add({ startMs: at, extent: addUp(eventsAt(at)), states: scratch.saveSummary(0) });
      }
      const inPeriod = [...drawn.keys()].slice(Math.max(0, at - stepsInPeriod + 1), at + 1);
      const expected = { ...addUp(inPeriod.flatMap(eventsAt)), ...scratch.results(0) };
      recent.mergeInto(scratch);
      expect({ ...recent.extent, ...scratch.results(0) }).toEqual(expected);
      expect(recent.isEmpty).toBe(inPeriod.every((each) => !drawn[each]));
    });
    recent.release();
    expect(table.open()).toBeLessThanOrEqual(2 * stepsInPeriod);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
