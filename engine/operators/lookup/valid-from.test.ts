import { correcting, per } from '../../testing/corrections';
import { ON_EVENT_TIME, S, TestEngine, solutionOf } from '../../testing/test-engine';

const LOOKUP = { lookup: { table: 'prices', by: 'k', fields: 'price', validFrom: 'since' } };
const PRICES = [
  { k: 'a', since: '2024-05-15', price: 2 },
  { k: 'b', since: '2024-01-01', price: 7 },
  { k: 'a', since: '2024-01-01', price: 1 },
];
const COST = { map: { cost: 'v * price' } };
const COSTS = { values: { sum: { op: 'sum', field: 'cost' } } };

async function priced(functions, stream = ON_EVENT_TIME, rows = PRICES) {
  const engine = await TestEngine.running(functions, stream);
  await engine.ok('PUT', `${S}/tables/prices`, rows);
  return engine;
}

const pricesOf = async (engine) => (await engine.results()).map(({ price }) => price);

test('units are priced as of their own time, in any order of arrival', async () => {
  const [before, after] = [
    { k: 'a', t: '2024-05-14T23:59:59.999999999Z', v: 100 },
    { k: 'a', t: '2024-05-15T00:00:00Z', v: 50 },
  ];
  for (const events of [
    [before, after],
    [after, before],
  ]) {
    const engine = await priced([LOOKUP, COST, per('month', COSTS)]);
    for (const event of events) {
      await engine.send(event);
      await engine.act('flush');
    }
    expect(await engine.results()).toMatchObject([{ sum: 200 }]);
  }
});

test('each time finds its own row among many', async () => {
  const days = Array.from({ length: 28 }, (_, at) => ((at * 11) % 28) + 1);
  const dateOf = (day) => `2024-02-${String(day).padStart(2, '0')}`;
  const rows = days.map((day) => ({ since: dateOf(day), price: day }));
  const engine = await priced([{ lookup: { ...LOOKUP.lookup, by: undefined } }], ON_EVENT_TIME, rows);
  await engine.send(...days.map((day) => ({ t: `${dateOf(day)}T12:00Z`, day })));
  expect((await engine.results()).filter(({ day, price }) => day === price)).toHaveLength(28);
});

test('an event before the first row is unmatched, and one with no time is rejected', async () => {
  const early = { k: 'a', t: '2023-12-31T12:00Z' };
  const strict = await priced([LOOKUP]);
  expect((await strict.send(early, { k: 'a' })).errors.map(({ reason }) => reason)).toEqual([
    'the table "prices" has no row where k is "a" that is in force at 2023-12-31T12:00:00.000Z',
    'the time "t" is missing',
  ]);
  const lenient = await priced([{ lookup: { ...LOOKUP.lookup, optional: true } }]);
  await lenient.send(early);
  expect(await lenient.results()).toEqual([early]);
});

test("the table's dates are in the stream's zone, and a map may make the time", async () => {
  const time = { field: 'at', zone: 'Europe/Berlin', writtenIn: 'UTC', format: 'DD.MM.YYYY HH:mm' };
  const engine = await priced([{ map: { at: 'concat(date, " ", clock)' } }, LOOKUP], { time });
  await engine.send(...['21:59', '22:00'].map((clock) => ({ k: 'a', date: '14.05.2024', clock })));
  expect(await pricesOf(engine)).toEqual([1, 2]);
});

test('on arrival time it takes the row in force now', async () => {
  const engine = await priced([LOOKUP], {}, [...PRICES, { k: 'a', since: '2024-06-02', price: 3 }]);
  await engine.send({ k: 'a' });
  await engine.pass('1d');
  await engine.send({ k: 'a' });
  expect(await pricesOf(engine)).toEqual([2, 3]);
});

test.each([
  [{ k: 'a', since: 'May', price: 3 }, 'row 4 of the table "prices" has no usable date: "since" is "May"; write'],
  [{ k: 'a', price: 3 }, 'row 4 of the table "prices" has no usable date: "since" is missing'],
  [{ k: 'a', since: '2024-05-15T02:00+02:00', price: 3 }, 'rows that disagree where k is "a", since is "2024-05-15T'],
])('a table with %j is refused', async (row, message) => {
  const engine = await priced([LOOKUP]);
  const { status, body } = await engine.call('PUT', `${S}/tables/prices`, [...PRICES, row]);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(message)]);
});

test('a lookup needs a key or a date', async () => {
  const engine = await TestEngine.start();
  const { text } = await engine.call('PUT', S, solutionOf([{ lookup: { table: 'prices', fields: 'price' } }]));
  expect(text).toContain('expected at least one field');
});

test('a result is priced as of its start, and keeps that row until it is recomputed', async () => {
  const { release, table, current, apply } = await correcting([per('month'), LOOKUP, { map: { cost: 'sum * price' } }]);
  await table(PRICES);
  await release({ k: 'a', t: '2024-05-20', v: 100 });
  await table([...PRICES, { k: 'a', since: '2024-04-01', price: 5 }]);
  await release({ k: 'a', t: '2024-05-21', v: 1 }, { k: 'a', t: '2024-04-21', v: 1 });
  expect(await current('s', 'cost')).toEqual(['04-01 a 5', '05-01 a 101']);
  await apply('recompute', { from: '2024-05-01', to: '2024-06-01' });
  expect(await current('s', 'cost')).toEqual(['04-01 a 5', '05-01 a 505']);
});

test('a back-dated row re-prices the events that are recomputed', async () => {
  const { release, table, current, apply } = await correcting([LOOKUP, COST, per('month', COSTS)]);
  await table(PRICES);
  await release(...['05', '12', '20'].map((day) => ({ k: 'a', t: `2024-05-${day}`, v: 10 })));
  expect(await current()).toEqual(['05-01 a 40']);
  await table([...PRICES, { k: 'a', since: '2024-05-10', price: 1.5 }]);
  await apply('recompute', { from: '2024-05-01', to: '2024-06-01' });
  expect(await current()).toEqual(['05-01 a 45']);
});

test('a time that marks the end of an interval takes the row of that interval', async () => {
  const engine = await priced([LOOKUP], { time: { field: 't', marks: 'end' } });
  await engine.send({ k: 'a', t: '2024-05-15T00:00' }, { k: 'a', t: '2024-05-15T00:15' });
  expect(await pricesOf(engine)).toEqual([1, 2]);
});
