import { serveEngine } from '../processes/testing/engine';

import { Cluster, type Engine, PATIENCE_MS } from './testing/cluster';
import { basket, both, refusalOf, shopAt } from './testing/shop';

const ON_EVENT_TIME = { time: { field: 't' } };
const MOVED = { name: 'moved', changes: { by: 'customer', field: 'price' } };
const CUSTOMERS = Array.from({ length: 8 }, (_, customer) => customer);

const ordersAt = (hour: number, price: number) =>
  CUSTOMERS.map((customer) => ({ customer, product: `p${hour}`, price, t: `2024-05-01T1${hour}:00Z` }));

let engine: Engine;
let single: Awaited<ReturnType<typeof serveEngine>>;

beforeAll(async () => {
  const cluster = await Cluster.start({ WEIR_PARTITIONS: '4', WEIR_FAILOVER_AFTER: '30s', WEIR_SPILL_ABOVE_KB: '0' });
  [engine, single] = await Promise.all([cluster.join(), serveEngine()]);
  await cluster.settled();
}, 2 * PATIENCE_MS);

test('late readings revise an aggregate in other partitions, and re-sent events can still be withdrawn', async () => {
  const shops = { spread: shopAt(engine, 'moves'), alone: shopAt(single, 'moves') };
  const define = (limit: number) =>
    both(shops, async (shop) => {
      await shop.define([MOVED, { name: 'sane', require: `price < ${limit}` }, basket()], ON_EVENT_TIME);
    });
  const totalsAfter = (act) =>
    both(shops, async (shop) => {
      await act(shop);
      await shop.act('flush');
      return (await shop.results()).map(({ total }) => total);
    });
  const send = (hour: number, price: number) => totalsAfter((shop) => shop.send(ordersAt(hour, price)));
  const each = (total: number) => CUSTOMERS.map(() => total);

  await define(100);
  expect(await send(5, 1)).toEqual(each(1));
  expect(await send(1, 1)).toEqual(each(1));
  expect(await send(3, 200)).toEqual(each(2));
  await define(1000);
  expect(await totalsAfter((shop) => shop.post('streams/orders/rejected/resend', { fromStart: true }))).toEqual(
    each(202)
  );
  expect(await send(2, 200)).toEqual(each(202));

  const [account] = await both(shops, async (shop) =>
    (await shop.get('streams')).items[0].functions.map(({ events }) => events)
  );
  expect(account).toMatchObject({ in: 32, passed: 24, filtered: 8 });
  const refusal = await refusalOf(shops.spread.define([basket()], ON_EVENT_TIME));
  expect(refusal).toMatchObject({ status: 409, message: expect.stringContaining('8 last values of orders/moved') });
});
