import { PRICE, branch, engineWith, uploadPrices, waiting } from '../../testing/rejected';
import { S, TestEngine, solutionOf, summing } from '../../testing/test-engine';

const SECRET = /77|secret|prize/;
const TABLE = 'k,price\na,7700\nb,secret';

async function sendAsIngest(engine, events, headers = {}) {
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'producer', role: 'Ingest' });
  return engine.ok('POST', `${S}/streams/s/events`, events, { ...headers, authorization: `Bearer ${token}` });
}

describe('an Ingest token learns nothing from a table', () => {
  const script = { script: { code: 'function onEvent(event) { throw new Error("costs " + event.price); }' } };
  const chained = { lookup: { table: 'prices', by: 'k', fields: ['price'], optional: false } };

  test.each([
    ['a requirement', [{ require: 'v * price <= 10' }], 'a'],
    ['a value that a map has derived', [{ map: { cost: 'v * price' } }, { require: 'cost < 0' }], 'a'],
    ['an expression', [{ map: { cost: 'v * price' } }], 'b'],
    ['a filter', [{ filter: 'price > 1' }], 'b'],
    ['an aggregate', [{ map: { v: 'price' } }, summing()], 'b'],
    ['a script', [script], 'a'],
    ['another lookup', [{ map: { k: 'price' } }, chained], 'b'],
  ])('through %s, though the list tells a Viewer', async (_, functions, k) => {
    const engine = await engineWith([PRICE, ...functions]);
    await uploadPrices(engine, TABLE);
    const answer = await sendAsIngest(engine, { k, v: 1 });
    expect(answer.rejected).toBe(1);
    expect(JSON.stringify(answer)).not.toMatch(SECRET);
    expect((await waiting(engine))[0].reason).toMatch(SECRET);
  });

  test('through a branch, its time, or a topology', async () => {
    const engine = await TestEngine.start();
    const topology = {
      name: 't',
      stream: 's',
      levels: [{ name: 'l', key: 'k' }],
      kpis: [{ name: 'all', op: 'sum', field: 'price' }],
    };
    const branches = [branch('b', { name: 'f', require: 'price == 1' }), { ...branch('c'), time: { field: 'price' } }];
    await engine.ok('PUT', S, { ...solutionOf([PRICE], {}, ...branches), topologies: [topology] });
    await uploadPrices(engine, TABLE);
    const { errors } = await sendAsIngest(engine, { k: 'b' });
    expect(errors).toHaveLength(3);
    expect(JSON.stringify(errors)).not.toMatch(SECRET);
  });

  test('through a table that does not fit its lookup', async () => {
    const engine = await engineWith([]);
    await uploadPrices(engine, 'k,prize\na,1');
    await engine.ok('PUT', S, solutionOf([PRICE]));
    expect((await sendAsIngest(engine, { k: 'a' })).errors[0].reason).toBe(
      'the table "prices" does not fit this lookup'
    );
  });

  test("through the replay of an Admin's request", async () => {
    const engine = await engineWith([PRICE, { require: 'v * price <= 10' }]);
    await uploadPrices(engine, TABLE);
    const request = [{ k: 'a', v: 5 }, { 'idempotency-key': 'one' }] as const;
    const first = await engine.ok('POST', `${S}/streams/s/events`, ...request);
    await engine.restart();
    expect(first).toMatchObject({
      accepted: 0,
      rejected: 1,
      errors: [{ index: 0, function: 'f', reason: 'fails the requirement v * price <= 10 (v is 5, price is 7700)' }],
    });
    expect(await sendAsIngest(engine, ...request)).toEqual({
      ...first,
      errors: [{ ...first.errors[0], reason: 'fails the requirement v * price <= 10 (v is 5)' }],
    });
  });

  test('but is told what is wrong with the fields that it sent', async () => {
    const engine = await engineWith([
      PRICE,
      { require: 'n >= 0' },
      summing({ values: { paid: { op: 'sum', field: 'price' } } }),
    ]);
    await uploadPrices(engine, TABLE);
    const { errors } = await sendAsIngest(engine, [
      { k: 'z' },
      { k: 'a', n: 'one' },
      { k: 'a', n: -1 },
      { k: 'a', n: 1, v: 'lots' },
    ]);
    expect(errors.map(({ reason }) => reason)).toEqual((await waiting(engine)).map(({ reason }) => reason).reverse());
  });
});
