import fc from 'fast-check';

import { MAX_SERIES } from '../../model/query/limits';
import { ALL } from '../../model/query/parts';
import { at, ON_EVENT_TIME, S, solutionOf, summing, TestEngine } from '../../testing/test-engine';
import { ask, between, notices, numbers, points, refusal } from '../testing/asking';

const series = { queryType: 'resultValues' };
const total = { ...series, mode: 'total' };

const VALUES = {
  avg: { op: 'avg', field: 'v' },
  users: { op: 'distinct', field: 'u' },
  max: { op: 'max', field: 'v' },
  half: { formula: 'sum / 2' },
};

function byMinute(...later) {
  return TestEngine.running([{ name: 'f', ...summing({ period: 'minute', values: VALUES }) }, ...later], ON_EVENT_TIME);
}

async function release(engine, ...events) {
  await engine.send(...events);
  await engine.act('flush');
}

test('each group and value is a series with labels of its own, and an empty range is no data', async () => {
  const engine = await byMinute();
  await release(engine, { t: at(-60), k: 'A', v: 1 }, { t: at(-50), k: 'A', v: 2 }, { t: at(-50), k: 'B', v: 5 });
  const query = { ...series, values: ['sum', 'max'] };

  expect(await points(engine, query)).toEqual({
    'A sum': [[at(-60), 3]],
    'A max': [[at(-60), 2]],
    'B sum': [[at(-60), 5]],
    'B max': [[at(-60), 5]],
  });
  expect(await ask(engine, query, between(at(-600), at(-60)))).toEqual([
    { name: '', type: 'timeseries-multi', notices: [], fields: [] },
  ]);
});

test('a variable with one, several or all values picks exactly those groups', async () => {
  const engine = await byMinute();
  await release(engine, ...Object.entries({ a: 1, b: 2, 'a,b': 4, '007': 8 }).map(([k, v]) => ({ t: at(-60), k, v })));
  const sumOf = async (values, exclude = false) =>
    (await numbers(engine, { ...total, values: ['sum'], groupBy: [], filters: [{ field: 'k', values, exclude }] }))[''];

  expect(await sumOf(['a'])).toBe(1);
  expect(await sumOf(['a', 'b'])).toBe(3);
  expect(await sumOf(['a,b'])).toBe(4);
  expect(await sumOf(['007'])).toBe(8);
  expect(await sumOf([7])).toBeUndefined();
  expect(await sumOf([ALL])).toBe(15);
  expect(await sumOf(['a', 'b'], true)).toBe(12);
});

test('a late event joins its period before any reducer, map or filter sees it', async () => {
  const engine = await byMinute({ name: 'priced', map: { over: 'max(sum - 10, 0)' } });
  await release(engine, { t: at(-120), k: 'A', v: 1, u: 'x' }, { t: at(-60), k: 'A', v: 3 });
  await release(engine, { t: at(-110), k: 'A', v: 16, u: 'x' });

  expect(
    await points(engine, { ...series, values: ['sum', 'avg', 'users', 'half', 'over'] }, between(at(-120), at(-60)))
  ).toEqual({
    'A sum': [[at(-120), 17]],
    'A avg': [[at(-120), 8.5]],
    'A users': [[at(-120), 1]],
    'A half': [[at(-120), 8.5]],
    'A over': [[at(-120), 7]],
  });
  const reduced = async (reducer) => (await numbers(engine, { ...total, values: ['sum'], reducer })).A;
  expect(await Promise.all(['sum', 'avg', 'min', 'max', 'count', 'last'].map(reduced))).toEqual([20, 10, 3, 17, 2, 3]);
  expect(await numbers(engine, { ...total, values: ['sum'], filters: [{ field: 'over', values: [7] }] })).toEqual({
    A: 17,
  });
});

test('parts are joined before a reducer, also once the rule that cut them is gone', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute', close: { count: 1 } })], ON_EVENT_TIME);
  await engine.send({ t: at(-60), k: 'A', v: 1 }, { t: at(-50), k: 'A', v: 2 });
  const highest = { ...total, values: ['sum'], reducer: 'max' };
  expect(await numbers(engine, highest)).toEqual({ A: 3 });

  await engine.ok('PUT', S, solutionOf([summing({ period: 'minute' })], ON_EVENT_TIME));
  await release(engine, { t: at(-40), k: 'A', v: 4 });
  expect(await numbers(engine, highest)).toEqual({ A: 7 });
});

test('over several groups, averages are not averaged and distinct counts are not added', async () => {
  const engine = await byMinute();
  const events = [
    ['A', 10, 'u1'],
    ['A', 10, 'u2'],
    ['A', 10, 'u2'],
    ['B', 50, 'u2'],
    ['B', null, 'u3'],
  ];
  await release(engine, ...events.map(([k, v, u]) => ({ t: at(-60), k, v, u })));

  expect(await numbers(engine, { ...total, values: ['avg', 'users', 'meta.count'], groupBy: [] })).toEqual({
    avg: 20,
    users: 3,
    'meta.count': 5,
  });
});

test('a formula over several groups needs a reducer, since it may be a ratio or a price', async () => {
  const engine = await TestEngine.running([
    summing({ period: 'minute', values: { over: { formula: 'max(sum - 10, 0)' } } }),
  ]);
  await release(engine, { k: 'A', v: 12 }, { k: 'B', v: 9 });
  const query = { ...total, values: ['over'], groupBy: [] };

  expect(await refusal(engine, query)).toMatch(/^422 Several values of "over" .* Choose a reducer/);
  expect(await numbers(engine, { ...query, reducer: 'sum' })).toEqual({ '': 2 });
  expect(await numbers(engine, { ...query, reducer: 'merge' })).toEqual({ '': 11 });
});

test('without a period, sums add up exactly and averages are refused', async () => {
  const engine = await TestEngine.running([summing({ close: { count: 1 }, values: VALUES })]);
  await engine.send({ k: 'A', v: 0.1 }, { k: 'A', v: 0.2 });

  expect(await numbers(engine, { ...total, values: ['sum', 'max'] })).toEqual({ 'A sum': 0.3, 'A max': 0.2 });
  expect(await refusal(engine, { ...total, values: ['avg'] })).toMatch(
    /^422 .*only the results of an aggregate with a period/
  );
});

test('plain events are averaged, the last of a batch is the last, and text is left out with a notice', async () => {
  const engine = await TestEngine.running([]);
  await engine.send({ v: 9 }, { v: 'NA' }, { v: '4' }, { v: 'high' }, { v: 2 });

  expect(await numbers(engine, { ...total, values: ['v'] })).toEqual({ '': 5 });
  expect(await numbers(engine, { ...total, values: ['v'], reducer: 'last' })).toEqual({ '': 2 });
  expect(await notices(engine, { ...total, values: ['v'] })).toEqual([expect.stringMatching(/left out: 1.*"high"/)]);
  expect(await refusal(engine, total)).toMatch(/^400 Choose a value/);
});

test('results from before an edit still merge, and a value that only some of them have is null', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute', values: { avg: VALUES.avg } })], ON_EVENT_TIME);
  await release(engine, { t: at(-120), k: 'A', v: 1, u: 'x' }, { t: at(-120), k: 'A', v: 2, u: 'x' });
  const values = { users: VALUES.users, avg: VALUES.avg };
  await engine.ok('PUT', S, solutionOf([summing({ period: 'minute', values })], ON_EVENT_TIME));
  await release(engine, { t: at(-60), k: 'A', v: 9, u: 'y' });

  expect(await numbers(engine, { ...total, values: ['avg', 'users'] })).toEqual({ 'A avg': 4, 'A users': null });
});

test('however events are cut into parts, each point equals a count made from the events', async () => {
  const event = fc.record({
    second: fc.nat(599),
    k: fc.constantFrom('A', 'B'),
    v: fc.integer({ min: -9, max: 9 }),
    u: fc.nat(3),
  });
  const samples = fc.sample(fc.array(fc.array(event, { minLength: 1 }), { minLength: 3, maxLength: 6 }), {
    seed: 1,
    numRuns: 4,
  });
  for (const batches of samples) {
    const engine = await byMinute();
    for (const batch of batches) {
      await release(engine, ...batch.map(({ second, ...rest }) => ({ t: at(second - 600), ...rest })));
    }
    const steps = [0, 1].map((step) => ({
      time: at(step * 300 - 600),
      events: batches.flat().filter(({ second }) => Math.floor(second / 300) === step),
    }));
    const expected = (measure) =>
      steps.filter(({ events }) => events.length).map(({ time, events }) => [time, measure(events)]);
    const sum = (events) => events.reduce((all, { v }) => all + v, 0);

    expect(
      await points(engine, { ...series, values: ['sum', 'avg', 'users'], groupBy: [] }, { intervalMs: 300_000 })
    ).toEqual({
      sum: expected(sum),
      avg: expected((events) => expect.closeTo(sum(events) / events.length, 10)),
      users: expected((events) => new Set(events.map(({ u }) => u)).size),
    });
  }
});

describe('points', () => {
  test('hold equally many periods, and number at most maxDataPoints', async () => {
    const engine = await byMinute();
    await release(engine, ...Array.from({ length: 60 }, (_, minute) => ({ t: at(60 * minute - 3600), k: 'A', v: 1 })));
    const sums = async (request) =>
      (await points(engine, { ...series, values: ['sum'] }, { ...between(at(-3600), at(0)), ...request })).A.map(
        ([, sum]) => sum
      );

    expect(await sums({ intervalMs: 90_000 })).toEqual(Array(30).fill(2));
    expect(await sums({ maxDataPoints: 7 })).toEqual(Array(6).fill(10));
    expect(await sums({ maxDataPoints: 1 })).toEqual([60]);
  });

  test("of a day follow the stream's zone, across a change of its clocks", async () => {
    const engine = await TestEngine.running([summing({ period: 'hour' })], {
      time: { field: 't', zone: 'Europe/Berlin' },
    });
    const events = { '2024-03-30T23:30Z': 1, '2024-03-31T21:30Z': 2, '2024-03-31T22:30Z': 4 };
    await release(engine, ...Object.entries(events).map(([t, v]) => ({ t, k: 'A', v })));

    expect(await points(engine, series, { ...between('2024-03-29', '2024-04-03'), intervalMs: 86_400_000 })).toEqual({
      'A sum': [
        ['2024-03-30T23:00:00.000Z', 3],
        ['2024-03-31T22:00:00.000Z', 4],
      ],
    });
  });
});

test('too many series fail the query, unless it says which ones it wants', async () => {
  const engine = await TestEngine.running([summing({ close: { count: 1 } })]);
  await engine.send(...Array.from({ length: MAX_SERIES + 1 }, (_, v) => ({ k: `k${v}`, v })));
  const query = { ...total, values: ['sum'] };

  expect(await refusal(engine, query)).toMatch(/^422 The answer has more than 5,000 series/);
  expect(await numbers(engine, { ...query, above: MAX_SERIES - 2 })).toEqual({ k4999: 4999, k5000: 5000 });
  expect(await numbers(engine, { ...query, above: 0, below: 2 })).toEqual({ k1: 1 });
  expect(await numbers(engine, { ...query, top: 2, order: 'lowest' })).toEqual({ k0: 0, k1: 1 });
  expect(await notices(engine, { ...query, top: 2 })).toEqual(['Showing the highest 2 of 5,001 series of sum.']);
});

test('a misspelt name is an error, and not a quiet alert', async () => {
  const engine = await byMinute();

  expect(await refusal(engine, { ...series, values: ['summ'] })).toBe(
    '404 There is no field "summ"; did you mean "sum"?'
  );
  expect(await refusal(engine, { ...series, filters: [{ field: 'key', values: ['A'] }] })).toMatch(/^404 .*"key"/);
  expect(await refusal(engine, { ...series, groupBy: ['customer'] })).toMatch(/^404 .*"customer"/);
  expect(await refusal(engine, { ...series, stream: 'other' })).toMatch(/^404 .*no stream "other"/);
  expect(await refusal(engine, { ...series, solution: '' })).toBe('400 query.solution: choose a solution');
});

test("a series has its unit, its legend, and a link in which a group's text stays text", async () => {
  const aggregate = { groupBy: 'value', close: { count: 1 }, values: { a: { op: 'count' }, b: { op: 'count' } } };
  const engine = await TestEngine.running([{ aggregate }]);
  await engine.send({ value: '${x}&y' });

  const [{ fields }] = await ask(engine, { ...total, unit: 'kwatth', legend: '{{ value }} has {{value_}}' });
  expect(fields[0]).toMatchObject({
    labels: { value: '${x}&y', value_: 'a' },
    config: { unit: 'kwatth', displayNameFromDS: '${x}&y has a' },
  });
  expect(fields[0].config.links[0].url).toBe(
    '/a/weir-aggregation-app/solutions/test/results?stream=s&group=%7B%22value%22%3A%22%24%7Bx%7D%26y%22%7D&from=${__from}&to=${__to}'
  );
});
