import fc from 'fast-check';

import { batchOf } from '../batch/batch';
import { Faults } from '../batch/faults';
import { spanEvents } from '../batch/testing/spans';
import { Times } from '../batch/times';
import { missingTest } from '../values/missing';
import { parseNumeric } from '../values/numbers';
import { SEEDED } from '../values/testing/arbitraries';

import { readTimes } from './column-reader';
import { timeReader } from './reader';

const NOW_MS = Date.parse('2025-01-01T00:00:00Z');

const counts = fc.stringMatching(/^[ 0-]?1[0-7](\d{1,2}|\d{8}|\d{11}|\d{14}|\d{17})(\.\d{0,11})?$/);
const isoTexts = fc.stringMatching(
  /^ ?(1[67]|20)2\d-[01]\d-[0-3]\d([T ][0-2]\d:\d\d(:[0-6]\d(\.\d{1,10})?)?(Z|\+0\d:30)?)?$/
);
const dates = fc.stringMatching(/^[0-3]?\d\.1?\d\.202\d ?$/);
const values = fc.oneof(counts, counts.map(parseNumeric), isoTexts, dates, fc.constantFrom(0, '0', '', null, true, []));

it.each([
  {},
  { zone: 'Europe/Berlin' },
  { format: 'X' },
  { format: 'x' },
  { format: 'D.M.YYYY' },
  { format: 'D.M.YYYY ' },
])('reads a column as it reads each event, with %j', (time) => {
  const property = fc.property(fc.array(values), fc.subarray(['0', '17']), (list, missing) => {
    const read = timeReader({ field: 't', zone: 'UTC', maxAhead: '7d', ...time }, missingTest(missing));
    const events = list.map((t) => ({ t }));
    const [times, faults] = [new Times(events.length), new Faults()];
    readTimes(read, batchOf(spanEvents(events)), NOW_MS, times, faults);
    const outcomeOf = (event) => {
      try {
        return read(event, NOW_MS);
      } catch (error) {
        return error.message;
      }
    };
    expect(events.map((_, row) => faults.reasonFor(row) ?? times.get(row))).toEqual(events.map(outcomeOf));
  });
  fc.assert(property, SEEDED);
});
