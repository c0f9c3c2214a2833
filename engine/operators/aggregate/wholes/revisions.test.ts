import { ON_EVENT_TIME, S, TestEngine, solutionOf, summing, type Json } from '../../../testing/test-engine';

const DAY = { period: 'day' };
const may = (day: number, hour = 0) => new Date(Date.UTC(2024, 4, day, hour)).toISOString();
const event = (k: string, v: number | string, day = 1) => ({ k, v, t: may(day) });
const branch = (name: string, functions: Json[], rest: Json = {}) => ({
  name,
  from: 's',
  ...rest,
  functions: functions.map((each, index) => ({ name: `${name}${index}`, ...each })),
});
const monthly = (values: Json, rest: Json = {}) => ({ aggregate: { groupBy: 'k', period: 'month', values, ...rest } });

/** Flushes every aggregator, in stream order. */
async function flush(engine: TestEngine) {
  for (const { stream, function: name } of await engine.items('/aggregators')) {
    await engine.ok('POST', `${S}/sessions/flush`, { targets: [{ stream, function: name }] });
  }
}

async function late(engine: TestEngine, ...events: Json[]) {
  await engine.send(...events);
  await flush(engine);
}

const valuesOf = (results: Json[]) => results.map(({ meta: _meta, ...values }) => values);
const current = async (engine: TestEngine, stream = 's') => valuesOf(await engine.results('', stream));
const all = (engine: TestEngine, stream = 's') => engine.results('combine=false', stream);

async function table(engine: TestEngine, csv: string) {
  await engine.ok('PUT', `${S}/tables/prices`, csv, { 'content-type': 'text/csv' });
}

describe.each([
  ['in its buffer', {}],
  ['in the store', { spillAboveKb: 0 }],
])('with the archive %s', (_, settings) => {
  async function running(functions: Json[], ...others: Json[]) {
    const engine = await TestEngine.start({ settings });
    await engine.ok('PUT', S, solutionOf(functions, ON_EVENT_TIME, ...others));
    return engine;
  }

  it('charges a base fee once, and counts the customer once', async () => {
    const fee = '49 + 0.10 * max(0, min(sum, 10000) - 1000) + 0.05 * max(0, sum - 10000)';
    const total = { aggregate: { period: 'month', values: { n: { op: 'count' }, fees: { op: 'sum', field: 'fee' } } } };
    const engine = await running([summing({ period: 'month' }), { map: { fee } }], branch('b', [total]));
    await late(engine, event('a', 12000));
    await engine.restart();
    await late(engine, event('a', 500));

    const [first, second] = await all(engine);
    expect(first).toMatchObject({ fee: 1049, meta: { revision: 1 } });
    expect(second).toMatchObject({ sum: 12500, fee: 1074, meta: { key: first.meta.key, revision: 2, count: 2 } });
    expect(second.meta.previous).toEqual({ sum: 12000, fee: 1049 });
    expect(second.meta.id).not.toBe(first.meta.id);
    expect(await current(engine, 'b')).toEqual([{ n: 1, fees: 1074 }]);
    expect((await all(engine, 'b'))[1].meta).toMatchObject({ reason: 'revision', previous: { n: 1, fees: 1049 } });
  });

  const MONTH = { days: { op: 'count' }, peak: { op: 'max', field: 'sum' }, fee: { op: 'sum', field: 'fee' } };
  const CHAIN = [summing(DAY), { map: { fee: '10 + max(sum - 100, 0)' } }, monthly(MONTH)];

  it('revises a month that has been released', async () => {
    const engine = await running(CHAIN);
    await late(engine, event('a', 80));
    await late(engine, event('a', 80));
    expect(await current(engine)).toEqual([{ k: 'a', days: 1, peak: 160, fee: 70 }]);
    await late(engine, event('a', 30, 2));
    await late(engine, event('a', -150));
    expect(await current(engine)).toEqual([{ k: 'a', days: 2, peak: 30, fee: 20 }]);
    expect(await engine.account()).toMatchObject({ in: 4, released: 2, replaced: 2, open: 0 });
  });

  it('revises a month that is still open, through a restart', async () => {
    const engine = await running(CHAIN);
    const day = () => engine.act('flush', { function: 'f0' });
    await engine.send(event('a', 80), event('a', 50, 2));
    await day();
    await engine.send(event('a', -70));
    await day();
    await engine.restart();
    expect((await engine.sessions())[0].values).toEqual({ days: 2, peak: 50, fee: 20 });
  });

  it('keeps the first price and formula', async () => {
    const priced = (cost: string, name = 'sum') => [
      { aggregate: { groupBy: 'k', ...DAY, values: { [name]: { op: 'sum', field: 'v' } } } },
      { lookup: { table: 'prices', by: 'k', fields: 'price' } },
      { map: { cost } },
    ];
    const engine = await running(priced('sum * price'));
    await table(engine, 'k,price\na,1\n');
    await late(engine, event('a', 100));
    await table(engine, 'k,price\na,2\n');
    await late(engine, event('a', 1));
    expect(await current(engine)).toEqual([{ k: 'a', sum: 101, price: 1, cost: 101 }]);

    await engine.ok('PUT', S, solutionOf(priced('units * price * 10', 'units'), ON_EVENT_TIME));
    await late(engine, event('a', 1), event('a', 1, 2));
    expect(await current(engine)).toEqual(
      expect.arrayContaining([
        { k: 'a', units: 102, price: 1, cost: 102 },
        { k: 'a', units: 1, price: 2, cost: 20 },
      ])
    );
    expect((await all(engine)).find(({ meta }) => meta.revision === 3).meta.previous).toEqual({
      units: 101,
      price: 1,
      cost: 101,
    });
  });

  it("keeps the aggregate's own first formula", async () => {
    const taxed = (rate: number) => [summing({ ...DAY, values: { tax: { formula: `sum * ${rate}` } } })];
    const engine = await running(taxed(0.1));
    await late(engine, event('a', 100));
    await engine.ok('PUT', S, solutionOf(taxed(0.2), ON_EVENT_TIME));
    await late(engine, event('a', 100));
    expect(await current(engine)).toEqual([{ k: 'a', sum: 200, tax: 20 }]);
  });

  it('lets a filter judge the whole, and withdraws what it then drops', async () => {
    const engine = await running(
      [summing(DAY), { filter: 'sum >= 100' }],
      branch('b', [monthly({ n: { op: 'count' } })])
    );
    for (const v of [500, 60, 60]) {
      await late(engine, event('a', v), event('b', v - 440));
    }
    expect(await current(engine)).toEqual([{ k: 'a', sum: 620 }]);
    await late(engine, event('a', -600), event('b', 900));
    expect(await current(engine)).toEqual([{ k: 'b', sum: 200 }]);
    expect(await current(engine, 'b')).toEqual([{ k: 'b', n: 1 }]);
    const [appeared, withdrawn] = (await all(engine)).slice(-2);
    expect(withdrawn).toMatchObject({
      k: 'a',
      sum: null,
      meta: { revision: 4, withdrawn: true, previous: { sum: 620 } },
    });
    expect(appeared.meta).toMatchObject({ revision: 1, count: 4 });
    expect(appeared.meta.previous).toBeUndefined();
  });

  it('moves a result to the group that its new value puts it in', async () => {
    const byTier = { aggregate: { groupBy: 'tier', ...DAY, values: { who: { op: 'distinct', field: 'k' } } } };
    const engine = await running([summing(DAY), { map: { tier: 'sum > 10 ? "high" : "low"' } }, byTier]);
    await late(engine, event('a', 5), event('b', 5));
    await late(engine, event('a', 50));
    expect(await current(engine)).toEqual([
      { tier: 'low', who: 1 },
      { tier: 'high', who: 1 },
    ]);
    await late(engine, event('b', 50));
    expect(await current(engine)).toEqual([{ tier: 'high', who: 2 }]);
  });

  it('revises the session of a later aggregate that closes by a gap, after a merge too', async () => {
    const bursts = { aggregate: { groupBy: 'k', close: { idle: '3d' }, values: { low: { op: 'min', field: 'sum' } } } };
    const engine = await running([summing(DAY), bursts]);
    await engine.send(event('a', 7, 1), event('a', 3, 5), event('a', 9, 20));
    await engine.act('flush', { function: 'f0' });
    await late(engine, event('a', 8, 3));
    await late(engine, event('a', 20, 5));
    expect((await engine.results()).map(({ low, meta }) => [low, meta.count, meta.revision])).toEqual([
      [9, 1, 1],
      [7, 3, 2],
    ]);
  });

  it('counts a day once when the month that held it is deleted and brought back', async () => {
    const engine = await running(CHAIN);
    await engine.send(event('a', 80), event('a', 5, 2));
    await engine.act('flush', { function: 'f0' });
    const { activity } = await engine.act('delete');
    await engine.send(event('a', 80));
    await engine.act('flush', { function: 'f0' });
    await engine.ok('POST', `${S}/sessions/undo`, { activity });
    await flush(engine);
    expect(await current(engine)).toEqual([{ k: 'a', days: 2, peak: 160, fee: 80 }]);
  });

  const SUM = { sum: { op: 'sum', field: 'sum' } };

  it('loses nothing of a month while its days have a close rule for a time', async () => {
    const closing = (close: Json) => [summing({ ...DAY, close }), monthly(SUM)];
    const engine = await running(closing({}));
    await late(engine, event('a', 100));
    await engine.ok('PUT', S, solutionOf(closing({ count: 5 }), ON_EVENT_TIME));
    await engine.restart();
    await late(engine, event('a', 10));
    await engine.ok('PUT', S, solutionOf(closing({}), ON_EVENT_TIME));
    await late(engine, event('a', 1));
    expect((await all(engine)).map(({ sum, meta }) => [meta.revision, sum])).toEqual([
      [1, 100],
      [2, 110],
      [3, 111],
    ]);
  });

  const DIRECT = [summing(DAY), monthly(SUM)];
  const BY_WEEKS = [summing(DAY), monthly(SUM, { period: 'week' }), monthly(SUM)];

  it.each([
    ['comes', DIRECT, BY_WEEKS],
    ['goes', BY_WEEKS, DIRECT],
  ])('does not add a day to its month again when an aggregate between them %s', async (_name, before, after) => {
    const engine = await running(before);
    await late(engine, event('a', 100, 15));
    await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf(after, ON_EVENT_TIME));
    await late(engine, event('a', 1, 15));
    expect((await all(engine)).map(({ sum, meta }) => [sum, meta.partial])).toEqual([
      [100, undefined],
      [101, true],
    ]);
  });

  it('keeps its price where it has counted, when it is re-sent from the start for a branch', async () => {
    const priced = [summing(DAY), { lookup: { table: 'prices', by: 'k', fields: 'price' } }];
    const engine = await running(priced, branch('b', [{ require: 'sum < 10' }]));
    await table(engine, 'k,price\na,1\n');
    await late(engine, event('a', 100));
    await table(engine, 'k,price\na,2\n');
    await engine.ok('PUT', S, solutionOf(priced, ON_EVENT_TIME, branch('b', [{ require: 'sum < 1000' }])));
    await engine.ok('POST', `${S}/streams/b/rejected/resend`, { fromStart: true });
    await late(engine, event('a', 1));
    expect(await current(engine)).toEqual([{ k: 'a', sum: 101, price: 1 }]);
    expect(await current(engine, 'b')).toEqual([{ k: 'a', sum: 101, price: 1 }]);
  });

  it('never adds values whose meaning has changed', async () => {
    const reading = (field: string) =>
      solutionOf(
        [{ aggregate: { groupBy: 'k', ...DAY, values: { e: { op: 'sum', field } } } }],
        ON_EVENT_TIME,
        branch('b', [monthly({ e: { op: 'sum', field: 'e' } })])
      );
    const engine = await running([]);
    await engine.ok('PUT', S, reading('wh'));
    await late(engine, { k: 'a', wh: 1000, t: may(1) });
    await engine.ok('PUT', S, reading('kwh'));
    await late(engine, { k: 'a', kwh: 1, t: may(1) });
    for (const stream of ['s', 'b']) {
      expect((await engine.results('', stream)).map(({ e, meta }) => [e, meta.partial])).toEqual([
        [1000, undefined],
        [1, true],
      ]);
    }
    await engine.ok('PUT', S, reading('wh'));
    await late(engine, { k: 'a', wh: 5, t: may(1) });
    expect(await current(engine, 'b')).toEqual([
      { k: 'a', e: 1 },
      { k: 'a', e: 1005 },
    ]);
  });

  it('lets a rejected result wait for its table, and the next revision take its place', async () => {
    const engine = await running([summing(DAY), { lookup: { table: 'prices', by: 'k', fields: 'price' } }]);
    await table(engine, 'k,price\nz,1\n');
    await late(engine, event('a', 1), event('b', 1));
    await table(engine, 'k,price\na,2\nb,3\n');
    await late(engine, event('a', 10));
    expect(await engine.items('/streams/s/rejected')).toHaveLength(1);
    await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
    await table(engine, 'k,price\na,20\nb,30\n');
    await late(engine, event('b', 100));
    expect(await current(engine)).toEqual([
      { k: 'a', sum: 11, price: 2 },
      { k: 'b', sum: 101, price: 3 },
    ]);
    expect((await all(engine)).map(({ meta }) => meta.revision)).toEqual([1, 1, 2]);
  });

  it('withdraws a result whose revision is rejected, until that is re-sent', async () => {
    const limited = (limit: number) => [summing(DAY), { require: `sum < ${limit}` }];
    const engine = await running(limited(10));
    await late(engine, event('a', 5));
    await late(engine, event('a', 50));
    expect(await current(engine)).toEqual([]);
    await engine.ok('PUT', S, solutionOf(limited(100), ON_EVENT_TIME));
    await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
    expect(await current(engine)).toEqual([{ k: 'a', sum: 55 }]);
    expect(new Set((await all(engine)).map(({ meta }) => meta.id)).size).toBe(3);
  });

  it('gives a window each revision as an event, and lets it past a deduplicate', async () => {
    const window = branch('w', [{ map: { twice: 'sum * 2' } }, { window: { type: 'count', size: 2 } }]);
    const engine = await running([summing(DAY)], window, branch('d', [{ deduplicate: { by: 'k' } }]));
    for (const v of [1, 2]) {
      await engine.send(event('a', v));
      await engine.act('flush');
    }
    const [{ events }] = await engine.results('', 'w');
    expect(events.map(({ meta }: Json) => meta.previous)).toEqual([undefined, { sum: 1, twice: 2 }]);
    expect(await current(engine, 'd')).toEqual([{ k: 'a', sum: 3 }]);
  });

  it('gives one result for all the buffers of a time window', async () => {
    const window = { window: { type: 'time', size: 1, unit: 'days', partitionBy: 'k' } };
    const engine = await running([window, summing({ groupBy: [], close: { batchEnd: true } })]);
    await late(engine, event('a', 1), event('b', 2), event('c', 3));
    await late(engine, event('a', 4));
    expect(await current(engine)).toEqual([{ sum: 10 }]);
  });

  it('keeps what a revision needs for three periods, and then says that a result is partial', async () => {
    const engine = await TestEngine.running([summing(DAY)], { ...ON_EVENT_TIME, retention: '1h' }, { settings });
    await late(engine, event('a', 1), event('b', 1));
    await engine.pass('3d');
    await late(engine, event('a', 2));
    expect(await engine.results()).toMatchObject([{ sum: 3, meta: { revision: 2 } }]);
    await engine.pass('2d');
    await late(engine, event('b', 2));
    expect(await engine.results()).toMatchObject([{ sum: 2, meta: { revision: 1, partial: true } }]);
  });

  it('works out a percentile again from more inputs than it keeps in memory', async () => {
    const engine = await running([
      summing(DAY),
      { aggregate: { ...DAY, values: { p: { op: 'percentile', p: 99, field: 'sum' } } } },
    ]);
    const events = (v: number, count: number) => Array.from({ length: count }, (_, index) => event(`k${index}`, v));
    await late(engine, ...events(1, 20_101));
    await late(engine, ...events(2, 300));
    expect((await engine.results()).map(({ p, meta }) => [p, meta.count])).toEqual([[3, 20_101]]);
  });
});
