import { stringifyJson } from '../../engine/values/json';

import { backfilledEngine, shuffledPieces } from './testing/pieces';
import { dataFile, exactSum, throughRun, WAYS } from './testing/ways';

const FLIGHTS = { name: 'flights', solution: 'airline' };
const MILES = '28624672';

/** Worked out apart from Weir, in Python. */
const FEES = '172737.03';

function expectDaysOfCarriers(results) {
  expect(results).toHaveLength(453);
  expect(exactSum(results.map(({ miles }) => miles))).toBe(MILES);
  expect(exactSum(results.map(({ flights }) => flights))).toBe(String(28_834 - 861));
  expect(results.filter(({ carrier, meta }) => carrier === 'UA' && meta.start.startsWith('2013-03-10'))).toMatchObject([
    {
      flights: 154,
      miles: 230_090,
      timed: 153,
      meta: { start: '2013-03-10T05:00:00.000Z', end: '2013-03-11T04:00:00.000Z' },
    },
  ]);
}

describe.each(WAYS)('through %s', (_, through) => {
  test('by carrier and New York day', async () => {
    const { code, stderr, results } = await through({ ...FLIGHTS, stream: 'flights' });

    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('Rejected 861 events') });
    expectDaysOfCarriers(results);
  });

  test('by aircraft, until it has stood for a day', async () => {
    const { results } = await through({ ...FLIGHTS, stream: 'aircraft' });

    expect(results).toHaveLength(14_669);
    expect(exactSum(results.map(({ miles }) => miles))).toBe(MILES);
  });
});

test('the sessions of aircraft are the same in any order of rows', async () => {
  const [shuffled] = shuffledPieces('flights', 1);
  const sessionsOf = async (file) => {
    const { results } = await throughRun({ ...FLIGHTS, stream: 'aircraft', file });
    return results.map(({ tailnum, miles, meta }) => [tailnum, meta.start, meta.end, miles].join()).sort();
  };

  const sessions = await sessionsOf(shuffled);
  expect(sessions).toHaveLength(14_669);
  expect(sessions).toEqual(await sessionsOf(dataFile('flights')));
});

test('shuffled and sent in ten backfills, a default read has each day of each carrier once, and whole', async () => {
  const { rejected, resultsOf } = await backfilledEngine(
    { ...FLIGHTS, stream: 'flights' },
    shuffledPieces('flights', 10)
  );
  const results = await resultsOf('flights');

  expect(rejected).toBe(861);
  expectDaysOfCarriers(results);
  expect(Math.max(...results.map(({ meta }) => meta.revision))).toBe(10);
}, 180_000);

test('in five shuffled pieces, daily fees and their monthly sums are those of weir run', async () => {
  const fees = { name: 'flight-fees', solution: 'fees', stream: 'days' };
  const { resultsOf } = await backfilledEngine(fees, shuffledPieces('flights', 5));
  const { results } = await throughRun({ ...fees, file: dataFile('flights') });
  const contentOf = ({ meta: { count, start, end, firstEventAt, lastEventAt }, ...fields }) =>
    stringifyJson([fields, count, start, end, firstEventAt, lastEventAt]);
  const contentsOf = (some) => some.map(contentOf).sort();

  for (const stream of ['days', 'months']) {
    const read = await resultsOf(stream);
    expect(contentsOf(read)).toEqual(contentsOf(results.filter(({ meta }) => meta.stream === stream)));
    expect(exactSum(read.map(({ miles }) => miles))).toBe(MILES);
    expect(exactSum(read.map(({ fee }) => fee))).toBe(FEES);
  }
}, 180_000);
