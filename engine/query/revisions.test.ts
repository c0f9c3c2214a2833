import { at, ON_EVENT_TIME, S, solutionOf, summing, TestEngine } from '../testing/test-engine';

import { columns, numbers } from './testing/asking';

const total = { queryType: 'resultValues', mode: 'total' };
const since = { queryType: 'sinceLastResult' };

const byMinute = (values = {}) => ({ name: 'f', ...summing({ period: 'minute', values }) });

async function release(engine, ...events) {
  await engine.send(...events.map((event) => ({ k: 'A', ...event })));
  await engine.act('flush');
}

test('a table has each result once, as its current revision', async () => {
  const engine = await TestEngine.running([byMinute()], ON_EVENT_TIME);
  await release(engine, { t: at(-120), v: 1 }, { t: at(-60), v: 2 });
  await release(engine, { t: at(-110), v: 4 });

  for (const combine of [true, false]) {
    const table = { queryType: 'results', combine };
    expect(await columns(engine, table)).toMatchObject({ sum: [2, 5], 'meta.revision': [1, 2] });
    expect((await columns(engine, { ...table, filters: [{ field: 'sum', values: [1] }] })).sum).toEqual([]);
  }
});

test('a withdrawn result counts nowhere, not in what was remembered of it either', async () => {
  const functions = [byMinute({ avg: { op: 'avg', field: 'v' } }), { name: 'small', filter: 'sum < 10' }];
  const engine = await TestEngine.running(functions, ON_EVENT_TIME);
  await release(engine, { t: at(-120), v: 1 }, { t: at(-60), v: 2 }, { k: 'B', t: at(-60), v: 4 });
  expect(await numbers(engine, since)).toEqual({ A: 60, B: 60 });
  await release(engine, { t: at(-50), v: 3 });
  expect(await numbers(engine, since)).toEqual({ A: 50, B: 60 });
  await release(engine, { t: at(-40), v: 100 }, { k: 'B', t: at(-40), v: 100 });

  expect(await numbers(engine, since)).toEqual({ A: 120 });
  for (const reducer of ['auto', 'merge', 'sum', 'avg', 'min', 'max', 'count', 'last']) {
    expect(await numbers(engine, { ...total, values: ['sum', 'avg'], reducer })).toEqual({ 'A sum': 1, 'A avg': 1 });
  }
  expect(await columns(engine, { queryType: 'results' })).toMatchObject({ k: ['A'], sum: [1] });
  expect((await columns(engine, { queryType: 'variable', list: 'groupValues', field: 'k' })).value).toEqual(['A']);
});

test('the period so far is what its next revision will be, by the formulas of the first', async () => {
  const priced = (price) => [
    { name: 'f', ...summing({ period: 'month', values: { cost: { formula: `sum * ${price}` } } }) },
  ];
  const engine = await TestEngine.running(priced(1));
  await release(engine, { v: 100 }, { k: 'B', v: 10 });
  await release(engine, { v: 20 });
  await engine.ok('PUT', S, solutionOf(priced(2)));
  await engine.send({ k: 'A', v: 1 }, { k: 'C', v: 1 });
  const soFar = { queryType: 'periodSoFar', values: ['cost'] };
  const expected = { A: 121, B: 10, C: 2 };

  expect(await numbers(engine, soFar)).toEqual(expected);
  expect(await numbers(engine, { ...soFar, reducer: 'merge' })).toEqual(expected);
  await engine.act('flush');
  expect(await numbers(engine, soFar)).toEqual(expected);
  expect(await numbers(engine, { ...total, values: ['cost'] })).toEqual(expected);
});
