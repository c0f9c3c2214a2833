import { backfilledEngine, shuffledPieces } from './testing/pieces';
import { dataFile, throughRun } from './testing/ways';
import { weatherBySql } from './testing/weather-sql';

const CLIMATE = { name: 'weather-periods', solution: 'climate', stream: 'readings' };

const STREAMS = {
  sliding: { stepHours: 6, length: 4, fillS: 3 * 3600 },
  hours: { station: 'JFK', stepHours: 1, fillS: 2 * 3600 },
  days: { stepHours: 24, fillS: 90 * 60 },
};

function rowsOf(results) {
  return results
    .map(({ meta: { start, end, count }, ...fields }) => ({
      ...fields,
      startMs: Date.parse(start),
      endMs: Date.parse(end),
      count,
    }))
    .sort((one, other) => one.origin.localeCompare(other.origin) || one.startMs - other.startMs);
}

/** DuckDB adds up floats, where Weir is exact. */
function isSame(actual, expected) {
  const isFraction = actual !== null && typeof expected === 'number' && Math.abs(expected) < 1e9;
  return isFraction ? Math.abs(Number(String(actual)) - expected) <= 1e-12 * Math.abs(expected) : actual === expected;
}

function expectSameRows(rows, wanted) {
  const differing = wanted
    .map((expected, at) => ({ expected, actual: rows[at] }))
    .filter(({ expected, actual }) => Object.keys(expected).some((field) => !isSame(actual?.[field], expected[field])));
  expect(differing.slice(0, 3)).toEqual([]);
  expect(rows).toHaveLength(wanted.length);
}

test('weir run gives the sliding, filled and time-weighted results that DuckDB does', async () => {
  const { code, results } = await throughRun({ ...CLIMATE, file: dataFile('weather') });
  const rows = {};

  expect(code).toBe(0);
  for (const [stream, periods] of Object.entries(STREAMS)) {
    rows[stream] = rowsOf(results.filter(({ meta }) => meta.stream === stream));
    expectSameRows(rows[stream], await weatherBySql(periods, { fillsOn: false }));
  }

  // The file has what makes this hard: changes of the clocks, gaps both shorter and longer than the fill, and `NA`s.
  for (const stream of ['sliding', 'days']) {
    const lengths = rows[stream].map(({ startMs, endMs }) => (endMs - startMs) / 3_600_000);
    expect(new Set(lengths)).toEqual(new Set([23, 24, 25]));
  }
  const { hours } = rows;
  expect(hours.some(({ count, pressure }) => count === 0 && pressure !== null)).toBe(true);
  expect(hours.some(({ count, pressure }) => count === 1 && pressure === null)).toBe(true);
  expect(hours.some(({ endMs }, at) => endMs < hours[at + 1]?.startMs)).toBe(true);
});

test('so does an engine that gets the readings shuffled, in three backfills with a kill between', async () => {
  const { rejected, resultsOf } = await backfilledEngine(CLIMATE, shuffledPieces('weather', 3));

  expect(rejected).toBe(0);
  for (const [stream, periods] of Object.entries(STREAMS)) {
    expectSameRows(rowsOf(await resultsOf(stream)), await weatherBySql(periods, { fillsOn: true }));
  }
}, 180_000);
