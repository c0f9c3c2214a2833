import { at, ON_EVENT_TIME, S, solutionOf, TestEngine } from '../../testing/test-engine';
import { between, columns, notices, numbers, points } from '../testing/asking';

const series = { queryType: 'resultValues' };
const total = { ...series, mode: 'total' };
const soFar = { queryType: 'periodSoFar' };
const MAY = between('2024-05-01', '2024-06-01');

const energy = (settings = {}, field = 'wh', later = []) => [
  {
    name: 'f',
    aggregate: {
      groupBy: 'k',
      period: 'day',
      values: {
        used: { op: 'sum', field },
        n: { op: 'count' },
        volts: { op: 'avg', field: 'u' },
        cost: { formula: 'used * 2' },
        fee: { formula: 'n * 3' },
      },
      ...settings,
    },
  },
  ...later,
];

const running = (functions) => TestEngine.running(functions, ON_EVENT_TIME);
const edit = (engine, functions, stream = ON_EVENT_TIME) => engine.ok('PUT', S, solutionOf(functions, stream));
const may = (day: number, hour = 12) => new Date(Date.UTC(2024, 4, day, hour)).toISOString();

async function release(engine, ...events) {
  await engine.send(...events.map((event) => ({ k: 'A', t: at(0), ...event })));
  await engine.act('flush');
}

describe('after a change of a field', () => {
  const changed = (names: string) =>
    `${names} null where results from before and after an edit meet, in which the field of "used" was changed from "wh" to "kwh". Recompute those periods, or keep the range to one side of the edit.`;

  test.each([
    ['revisions', {}],
    ['parts', { close: { count: 100 } }],
  ])('1,000 Wh and 1 kWh are not added, as %s, and what did not change is whole', async (_, settings) => {
    const engine = await running(energy(settings));
    await release(engine, { wh: 1000, u: 220 }, { k: 'B', wh: 5, u: 1 });
    await edit(engine, energy(settings, 'kwh'));
    await engine.send({ k: 'A', t: at(0), kwh: 1, u: 240 });
    const expected = {
      ...{ 'A used': null, 'A cost': null, 'A n': 2, 'A volts': 230, 'A fee': 6 },
      ...{ 'B used': 5, 'B cost': 10, 'B n': 1, 'B volts': 1, 'B fee': 3 },
    };
    expect(await numbers(engine, soFar)).toEqual(expected);
    expect(await notices(engine, soFar)).toEqual([changed('"used", "cost" are')]);

    await engine.act('flush');
    for (const query of [soFar, total]) {
      expect(await numbers(engine, query)).toEqual(expected);
      expect(await numbers(engine, { ...query, values: ['used', 'n'], groupBy: [] })).toEqual({ used: null, n: 3 });
      expect(await numbers(engine, { ...query, values: ['used', 'n'], groupBy: [], reducer: 'max' })).toEqual({
        used: null,
        n: 2,
      });
      expect(await notices(engine, { ...query, values: ['used'] })).toEqual([changed('"used" is')]);
      expect(await notices(engine, { ...query, values: ['n'] })).toEqual([]);
      expect(await notices(engine, { ...query, filters: [{ field: 'k', values: ['B'] }] })).toEqual([]);
    }
    const table = { queryType: 'results', filters: [{ field: 'k', values: ['A'] }] };
    expect((await columns(engine, table)).used.sort()).toEqual([1, 1000]);
    expect(await notices(engine, table)).toContainEqual(expect.stringMatching(/^"used", "cost" are not whole where/));
  });

  test('each period has its own value, but no step or total takes both kinds', async () => {
    const later = [{ name: 'priced', map: { tax: 'cost / 10', pairs: 'n / 2' } }];
    const engine = await running(energy({}, 'wh', later));
    await release(engine, { t: may(1), wh: 1000 });
    await edit(engine, energy({}, 'kwh', later));
    await release(engine, { t: may(2), kwh: 1 }, { t: may(3), kwh: 2 });
    const used = { ...total, values: ['used'] };

    expect((await points(engine, { ...series, values: ['used'] }, MAY)).A.map(([, value]) => value)).toEqual([
      1000, 1, 2,
    ]);
    expect(await notices(engine, series, MAY)).toEqual([]);
    expect(await numbers(engine, used, MAY)).toEqual({ A: null });
    expect(await numbers(engine, used, between('2024-05-02', '2024-06-01'))).toEqual({ A: 3 });
    expect(await numbers(engine, { ...used, reducer: 'last' }, MAY)).toEqual({ A: 2 });
    expect(await numbers(engine, { ...total, values: ['tax', 'pairs'], reducer: 'sum' }, MAY)).toEqual({
      'A tax': null,
      'A pairs': 1.5,
    });
  });

  test('results with no period are kept apart too, also after a restart and a rename', async () => {
    const bySession = (name, field) =>
      energy({ period: undefined, values: { [name]: { op: 'sum', field }, n: { op: 'count' } } });
    const engine = await running(bySession('used', 'wh'));
    await engine.send({ k: 'A', t: at(-60), wh: 1000 });
    await engine.ok('PUT', `${S}?flush=true`, solutionOf(bySession('used', 'kwh'), ON_EVENT_TIME));
    await release(engine, { kwh: 1 });
    await edit(engine, bySession('energy', 'kwh'));
    await release(engine, { kwh: 2 });
    await engine.restart();

    expect(await numbers(engine, total)).toEqual({ 'A energy': null, 'A n': 3 });
    expect(await numbers(engine, total, between(at(0), at(1)))).toEqual({ 'A energy': 3, 'A n': 2 });
  });
});

test.each([
  [{ op: 'max', field: 'v' }, 'the op of "x" was changed from "avg" to "max"'],
  [{ op: 'avg', field: 'v', weight: 'w' }, 'the weight of "x" was changed from none to "w"'],
  [{ op: 'avg', field: 'v', where: 'w > 0' }, 'the where of "x" was changed from none to "w > 0"'],
])('a value that became %j is null, with the cause', async (x, cause) => {
  const engine = await running(energy({ values: { x: { op: 'avg', field: 'v' } } }));
  await release(engine, { t: may(1), v: 1, w: 1 });
  await edit(engine, energy({ values: { x } }));
  await release(engine, { t: may(2), v: 2, w: 1 });

  expect(await numbers(engine, total, MAY)).toEqual({ 'A x': null });
  expect(await notices(engine, total, MAY)).toEqual([expect.stringContaining(cause)]);
});

test('a rename is no change, and a sum that only later results have is not passed off as the total', async () => {
  const engine = await running(energy({ values: { a: { op: 'sum', field: 'v' } } }));
  await release(engine, { t: may(1), v: 1 });
  await edit(engine, energy({ values: { b: { op: 'sum', field: 'v' } } }));
  await edit(engine, energy({ values: { b: { op: 'sum', field: 'v' }, n: { op: 'count' } } }));
  await release(engine, { t: may(2), v: 2 });

  expect(await numbers(engine, total, MAY)).toEqual({ 'A b': 3, 'A n': null });
  expect(await notices(engine, total, MAY)).toEqual([expect.stringContaining('"n" was added')]);

  await release(engine, { t: may(1), v: 4 });
  expect(await numbers(engine, total, MAY)).toEqual({ 'A b': 7, 'A n': null });
  expect(await notices(engine, total, MAY)).toEqual([expect.stringContaining('before the value was added')]);
});

test.each([{}, { close: { idle: '1h' } }])(
  'a value added to an open session nulls its total, with %j',
  async (settings) => {
    const engine = await running(energy({ ...settings, values: { a: { op: 'sum', field: 'v' } } }));
    await engine.send({ k: 'A', t: at(0), v: 1 });
    await edit(engine, energy({ ...settings, values: { a: { op: 'sum', field: 'v' }, b: { op: 'sum', field: 'v' } } }));
    await engine.send({ k: 'B', t: at(0), v: 2 }, { k: 'C', t: at(0) });
    const expectNull = async (query) => {
      for (const reducer of ['auto', 'sum']) {
        const ofAll = { ...query, groupBy: [], reducer };
        const others = { ...ofAll, values: ['b'], filters: [{ field: 'k', values: ['B', 'C'] }] };
        expect(await numbers(engine, ofAll)).toEqual({ a: 3, b: null });
        expect(Object.values(await numbers(engine, others))).toEqual([2]);
      }
    };

    await expectNull({ queryType: 'sessionValues' });
    await expectNull(soFar);
    await engine.act('flush');
    await expectNull(soFar);
    await expectNull(total);
  }
);

test('a result that had nothing to add up takes nothing from a total', async () => {
  const engine = await running(energy());
  await release(engine, { t: may(1) }, { t: may(2), wh: 2 });

  expect(await numbers(engine, { ...total, values: ['used'] }, MAY)).toEqual({ A: 2 });
});

test('after a change of groupBy, the fields that both have still add up, and no finer group passes for whole', async () => {
  const engine = await running(energy());
  await release(engine, { wh: 10, zone: 'eu' });
  await edit(engine, energy({ groupBy: ['k', 'zone'] }));
  await release(engine, { wh: 1, zone: 'eu' }, { k: 'B', wh: 2, zone: 'eu' });

  for (const query of [total, soFar].map((each) => ({ ...each, values: ['used'] }))) {
    expect(await numbers(engine, query)).toEqual({ 'A ': null, 'A eu': null, 'B eu': 2 });
    expect(await notices(engine, query)).toEqual([expect.stringContaining('groupBy was changed')]);
    expect(await numbers(engine, { ...query, groupBy: ['k'] })).toEqual({ A: 11, B: 2 });
    expect(await notices(engine, { ...query, groupBy: ['k'] })).toEqual([]);
    expect(await numbers(engine, { ...query, groupBy: ['k'], values: ['cost'] })).toEqual({ A: null, B: 4 });
    expect(await numbers(engine, { ...query, groupBy: ['k'], filters: [{ field: 'zone', values: ['eu'] }] })).toEqual({
      A: null,
      B: 2,
    });
  }
});

describe('after a change of the period', () => {
  const used = { ...series, values: ['used'] };

  test('the day of the edit and the month are pieces, in any range, but they add up and later days are whole', async () => {
    const engine = await running(energy({ period: 'month' }));
    await release(engine, { t: may(2), wh: 100 }, { t: may(15, 6), wh: 10 });
    await edit(engine, energy());
    await release(engine, { t: may(15, 18), wh: 1 }, { t: may(16), wh: 2 });

    expect((await points(engine, used, MAY)).A).toEqual([
      [may(1, 0), null],
      [may(15, 0), null],
      [may(16, 0), 2],
    ]);
    expect((await points(engine, used, between('2024-05-10', '2024-05-20'))).A.map(([, value]) => value)).toEqual([
      null,
      2,
    ]);
    expect((await points(engine, used, between('2024-05-01', '2024-05-02'))).A).toEqual([[may(1, 0), null]]);
    expect(await numbers(engine, { ...used, mode: 'total' }, MAY)).toEqual({ A: 113 });
    expect(await numbers(engine, { ...used, mode: 'total' }, { from: -8.64e15, to: 8.64e15 })).toEqual({ A: 113 });
    expect(await numbers(engine, { ...used, mode: 'total', reducer: 'avg' }, MAY)).toEqual({ A: null });
    expect(await notices(engine, used, MAY)).toEqual([expect.stringContaining('the period or the zone was changed')]);
  });

  test.each([
    ['hour', 'day', 11],
    ['month', 'day', null],
  ])('from %s to %s, the period so far is %j', async (before, period, expected) => {
    const engine = await running(energy({ period: before }));
    await release(engine, { wh: 10 });
    await edit(engine, energy({ period }));
    await engine.send({ k: 'A', t: at(0), wh: 1 });

    expect(await numbers(engine, { ...soFar, values: ['used'] })).toEqual({ A: expected });
  });

  test('or of the zone, the days that share events are pieces', async () => {
    const engine = await running(energy());
    await release(engine, { t: may(1), wh: 1 }, { t: may(2), wh: 2 });
    await edit(engine, energy(), { time: { field: 't', zone: 'Europe/Berlin' } });
    await release(engine, { t: may(2, 13), wh: 4 }, { t: may(3), wh: 8 });

    expect((await points(engine, used, MAY)).A.map(([, value]) => value)).toEqual([1, null, null, 8]);
  });
});

test('a partial result with nothing to complete it gives no value', async () => {
  const engine = await TestEngine.running(energy({ period: 'minute' }), { ...ON_EVENT_TIME, retention: '1h' });
  await release(engine, { wh: 100 });
  for (let hour = 0; hour < 4; hour++) {
    await engine.pass('1h');
  }
  await release(engine, { wh: 1 }, { t: at(4 * 3600), wh: 2 });
  const used = { ...series, values: ['used'] };

  expect((await points(engine, used)).A.map(([, value]) => value)).toEqual([null, 2]);
  expect(await notices(engine, used)).toEqual([
    expect.stringMatching(/^"used" is null where a result is partial/),
    'The last point is incomplete: its step is still open.',
  ]);
  expect(await columns(engine, { queryType: 'results' })).toMatchObject({ used: [2, 1], 'meta.partial': [null, true] });
});

test('a period that looks final says while a correction is an open session', async () => {
  const engine = await running(energy());
  await release(engine, { t: may(31), wh: 800 });
  await engine.send({ k: 'A', t: at(0), wh: 5 });
  const range = { from: MAY.from };
  expect(await notices(engine, series, range)).toEqual([]);

  await engine.send({ k: 'A', t: may(31), wh: 99 });
  for (const query of [series, { queryType: 'results' }]) {
    expect(await notices(engine, query, range)).toEqual([
      '1 session of these periods is still open, so these numbers may yet change.',
    ]);
    expect(await notices(engine, { ...query, filters: [{ field: 'k', values: ['B'] }] }, range)).toEqual([]);
  }
  expect(await numbers(engine, { ...total, values: ['used'] }, range)).toEqual({ A: 800 });
});
