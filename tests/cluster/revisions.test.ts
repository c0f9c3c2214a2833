import { serveEngine } from '../processes/testing/engine';

import { Cluster, type Engine, PATIENCE_MS } from './testing/cluster';
import { basket, both, refusalOf, shopAt } from './testing/shop';

const ON_EVENT_TIME = { time: { field: 't' } };
const TIERED = { name: 'tiered', map: { tier: 'total >= 10 ? "high" : "low"' } };
const TIERS = {
  name: 'tiers',
  from: 'orders',
  functions: [
    {
      name: 'yearly',
      aggregate: {
        groupBy: 'tier',
        period: 'year',
        values: { n: { op: 'count' }, top: { op: 'max', field: 'total' } },
      },
    },
  ],
};

const order = (customer: number, price: number) => ({ customer, product: 'p', price, t: '2024-05-01T12:00Z' });
const CUSTOMERS = Array.from({ length: 12 }, (_, customer) => customer);

let engine: Engine;
let single: Awaited<ReturnType<typeof serveEngine>>;

beforeAll(async () => {
  const cluster = await Cluster.start({ WEIR_PARTITIONS: '4', WEIR_FAILOVER_AFTER: '30s', WEIR_SPILL_ABOVE_KB: '0' });
  [engine, single] = await Promise.all([cluster.join(), serveEngine()]);
  await cluster.settled();
}, 2 * PATIENCE_MS);

function twins(name: string) {
  const shops = { spread: shopAt(engine, name), alone: shopAt(single, name) };
  const each = async (act) => void (await Promise.all(Object.values(shops).map(act)));
  return {
    each,
    release: (...orders) =>
      each(async (shop) => {
        await shop.send(orders);
        await shop.act('flush');
        await shop.act('flush', { stream: 'tiers', function: 'yearly' });
      }),
    tiers: () =>
      both(shops, async (shop) =>
        (await shop.results('tiers')).map(({ tier, n, top }) => [tier, n, top].join(' ')).sort()
      ),
    waiting: () => both(shops, async (shop) => (await shop.get('streams/orders/rejected')).waiting),
    accounts: () =>
      both(shops, async (shop) =>
        (await shop.get('streams')).items.map(({ functions }) => functions.map(({ events }) => events))
      ),
  };
}

test('a revision leaves its group in one partition for another, and a maximum falls', async () => {
  const { each, release, tiers, accounts } = twins('moving');
  await each((shop) => shop.define([basket(), TIERED], ON_EVENT_TIME, TIERS));
  await release(...CUSTOMERS.map((customer) => order(customer, customer)));
  expect(await tiers()).toEqual(['high 2 11', 'low 10 9']);

  await release(order(9, 20), order(11, -11), order(8, -3));
  expect(await tiers()).toEqual(['high 2 29', 'low 10 7']);
  await accounts();
});

test('results of all partitions are searched, and paged newest first', async () => {
  const { each, release } = twins('searched');
  await each((shop) => shop.define([basket(), TIERED], ON_EVENT_TIME, TIERS));
  await release(...CUSTOMERS.map((customer) => order(customer, 1)));
  await release(order(10, 5));

  await each(async (shop) => {
    const list = 'streams/orders/results?search=1&order=desc&limit=2';
    const first = await shop.get(list);
    const second = await shop.get(`${list}&cursor=${first.next}`);
    const [newest, ...older] = [...first.items, ...second.items].map(({ customer, total }) => `${customer}: ${total}`);
    expect([newest, older.sort(), second.next]).toEqual(['10: 6', ['11: 1', '1: 1'], null]);
  });
});

test('a rejected revision withdraws the one before, and counts once whether it is re-sent or revised', async () => {
  const { each, release, tiers, waiting } = twins('rejected');
  const define = (limit: number) =>
    each((shop) =>
      shop.define([basket(), TIERED, { name: 'sane', require: `total < ${limit}` }], ON_EVENT_TIME, TIERS)
    );
  await define(100);
  await release(...CUSTOMERS.map((customer) => order(customer, 1)));
  await release(...CUSTOMERS.slice(4).map((customer) => order(customer, 500)));
  expect([await tiers(), await waiting()]).toEqual([['low 4 1'], 8]);

  await define(1000);
  await release(order(11, 100));
  expect(await waiting()).toBe(7);
  await each((shop) => shop.post('streams/orders/rejected/resend', {}));
  await release(order(10, 200));
  expect([await tiers(), await waiting()]).toEqual([['high 8 701', 'low 4 1'], 0]);
});

test('a result that is joined by two ways is two inputs, each revised and withdrawn by itself', async () => {
  const { each, release, tiers, accounts } = twins('joined');
  const small = { name: 'small', from: 'orders', functions: [{ name: 'few', filter: 'total < 5' }] };
  const joined = { ...TIERS, from: ['orders', 'small'] };
  await each((shop) => shop.define([basket(), TIERED], ON_EVENT_TIME, small, joined));
  await release(...CUSTOMERS.map((customer) => order(customer, customer)));
  expect(await tiers()).toEqual(['high 2 11', 'low 15 9']);

  await release(order(4, 20), order(9, -8));
  expect(await tiers()).toEqual(['high 3 24', 'low 14 8']);
  await accounts();
});

test('a deduplicate after a revised aggregate is refused', async () => {
  const refusal = await refusalOf(shopAt(engine, 'copies').define([basket(), { name: 'once', deduplicate: {} }]));
  expect(refusal).toMatchObject({ status: 400, message: expect.stringContaining('taken for a copy') });
});

test('counters, levels and sliding periods follow late readings, and an edit clears their empty sessions', async () => {
  const { each } = twins('sliding');
  const values = { grown: { op: 'increase', field: 'price' }, held: { op: 'integral', field: 'price', per: 'day' } };
  const sliding = (period: string) => [basket({ period, every: 'day', fill: { for: '2d' }, values })];
  const readings = (price: number, t: string) => CUSTOMERS.map((customer) => ({ customer, price, t }));
  const flushing = (events: object[]) =>
    each(async (shop) => {
      await shop.send(events);
      await shop.act('flush');
    });
  await each((shop) => shop.define(sliding('2d'), ON_EVENT_TIME));
  await flushing([...readings(10, '2024-05-01'), ...readings(30, '2024-05-03')]);
  await flushing(readings(40, '2024-05-02'));
  await each(async (shop) => {
    const own = (await shop.results()).filter(({ customer }) => customer === 7);
    expect(own.map(({ meta, grown, held }) => `${meta.start.slice(5, 10)} ${grown} ${held}`).sort()).toEqual([
      '04-30 null 10',
      '05-01 30 50',
      '05-02 60 70',
      '05-03 30 60',
      '05-04 null 30',
      '05-05 null null',
    ]);
  });

  await flushing(readings(50, new Date().toISOString()));
  const shop = shopAt(engine, 'sliding');
  const json = { name: 'sliding', streams: [{ name: 'orders', functions: sliding('3d'), ...ON_EVENT_TIME }] };
  await engine.client.call('PUT', '/v1/solutions/sliding', { json, query: { flush: true } });
  expect((await shop.sessions()).total).toBe(0);
});
