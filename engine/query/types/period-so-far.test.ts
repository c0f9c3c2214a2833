import { at, ON_EVENT_TIME, S, solutionOf, summing, TestEngine } from '../../testing/test-engine';
import { Pacer } from '../pacer';
import { numbers, refusal } from '../testing/asking';

const soFar = { queryType: 'periodSoFar' };

const values = { quota: { op: 'last', field: 'quota' }, share: { formula: 'sum / quota' } };
const monthly = { name: 'f', ...summing({ period: 'month', values }) };

afterEach(() => jest.restoreAllMocks());

test("the share of quota counts this month's open and released parts, and not last month's open session", async () => {
  const engine = await TestEngine.running(
    [monthly, { name: 'rounded', map: { sum: '0', quota: null } }],
    ON_EVENT_TIME
  );
  await engine.send({ t: at(-60), k: 'A', v: 30, quota: 100 }, { t: at(-60), k: 'B', v: 5, quota: 10 });
  await engine.act('flush');
  await engine.send(
    { t: at(-30), k: 'A', v: 45, quota: 100 },
    { t: '2024-05-31T23:59:00Z', k: 'A', v: 1000, quota: 100 },
    { t: at(-30), k: 'C', v: 1, quota: 10 }
  );

  expect(await numbers(engine, { ...soFar, values: ['share'] })).toEqual({ A: 0.75, B: 0.5, C: 0.1 });
  expect(await numbers(engine, { ...soFar, values: ['share'], above: 0.6 })).toEqual({ A: 0.75 });
  expect(await numbers(engine, { ...soFar, values: ['sum'], groupBy: [] })).toEqual({ '': 81 });
  expect(await numbers(engine, { ...soFar, values: ['sum'], reducer: 'count', groupBy: [] })).toEqual({ '': 3 });
});

/** Runs `interrupt` between two of a query's passes, where ingest and operators get their turn. */
function afterPass(pass: number, interrupt: () => Promise<unknown>) {
  const { each } = Pacer.prototype;
  let passes = 0;
  jest.spyOn(Pacer.prototype, 'each').mockImplementation(async function (items, visit) {
    await each.call(this, items, visit);
    if (++passes === pass) {
      await interrupt();
    }
  });
}

const inParts = { name: 'f', ...summing({ period: 'month', close: { count: 100 } }) };

test.each([1, 2, 3, 4].flatMap((pass) => [monthly, inParts].map((aggregate) => [pass, aggregate])))(
  'a session that is released after pass %i of the query counts once',
  async (pass, aggregate) => {
    const engine = await TestEngine.running([aggregate]);
    await engine.send({ k: 'A', v: 1 });
    await engine.act('flush');
    await engine.send({ k: 'A', v: 2 }, { k: 'B', v: 4 });
    afterPass(pass, () => engine.act('flush'));

    expect(await numbers(engine, { ...soFar, values: ['sum'] })).toEqual({ A: 3, B: 4 });
    expect(await engine.sessions()).toEqual([]);
  }
);

test('a query that an edit overtakes starts again', async () => {
  const engine = await TestEngine.running([summing({ period: 'month' })]);
  await engine.send({ k: 'A', v: 5 });
  const edited = { n: { op: 'count' }, sum: { op: 'sum', field: 'v' } };
  afterPass(1, () =>
    engine.ok('PUT', S, solutionOf([{ aggregate: { groupBy: 'k', period: 'month', values: edited } }]))
  );

  expect(await numbers(engine, soFar)).toEqual({ 'A sum': 5, 'A n': null });
});

test.each([
  ['has no period', [summing()], {}, 'no aggregate with a period'],
  ['filters its results', [monthly, { name: 'big', filter: 'sum > 9' }], {}, '"big" may drop the results'],
  ['forgets them too soon', [monthly], { retention: '7d' }, 'retention is shorter than the period'],
])('a stream that %s is refused, since the total could be too low', async (_, functions, stream, cause) => {
  expect(await refusal(await TestEngine.running(functions, stream), soFar)).toContain(cause);
});
