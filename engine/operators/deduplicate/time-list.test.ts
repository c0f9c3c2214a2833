import fc from 'fast-check';

import { TimeList, areWithin } from './time-list';

const SPACING = { withinMs: 80, lifeMs: 1000 };

function passing([first, ...others], nowMsOf = (_) => 0) {
  const timeList = new TimeList(first, 0, nowMsOf(first));
  return { timeList, passed: [first, ...others.filter((ms) => !timeList.add(ms, 0, nowMsOf(ms), SPACING))] };
}

/** In order of time, each that is `within` past the last one that passed. */
function inOrder(times) {
  let last = -Infinity;
  return times.toSorted((a, b) => a - b).filter((ms) => ms - last >= SPACING.withinMs && ((last = ms), true));
}

test.each([
  ['a short time list', fc.array(fc.nat(600), { minLength: 1, maxLength: 100 })],
  [
    'a long one',
    fc.array(
      fc.nat(1500).map((step) => 10 * step),
      { minLength: 400, maxLength: 600 }
    ),
  ],
])('%s lets as many pass in any order as in order of time', (_, times) => {
  const property = fc.property(times, (each) => {
    expect(passing(each).passed).toHaveLength(inOrder(each).length);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('an id that never stops passes once in each `within`, and takes bounded room', () => {
  const times = Array.from({ length: 50_000 }, (_, ms) => ms);
  const { timeList, passed } = passing(times, (ms) => ms);
  expect(passed).toEqual(inOrder(times));
  expect(timeList.length).toBeLessThan(300);
  expect(passing(times.toReversed()).passed).toHaveLength(passed.length);
});

test('a long time list that comes newest first keeps its times in order', () => {
  const times = Array.from({ length: 5000 }, (_, at) => 50 * (at ^ 3));
  const { timeList, passed } = passing(times.toReversed());
  const kept = [];
  timeList.forEach((ms) => kept.push(ms));
  expect(kept).toEqual(times.toSorted((a, b) => a - b));
  expect(passed).toHaveLength(2500);
});

test('a nanosecond decides', () => {
  expect([areWithin(0, 5, 3, 4, 3), areWithin(0, 5, 3, 5, 3), areWithin(3, 4, 0, 5, 3)]).toEqual([true, false, true]);
});
