import { serveEngine } from '../processes/testing/engine';

import { Cluster, type Engine, PATIENCE_MS } from './testing/cluster';
import { basket, both, shopAt } from './testing/shop';

const ONCE = { name: 'once', deduplicate: { by: 'id' } };
const BY_ORDER = { name: 'by-order', deduplicate: { by: 'order' } };
const DOUBLE = { name: 'double', map: { price: 'price * 2' } };
const VALID = { name: 'valid', require: 'price > 0' };
const PICKY = {
  name: 'picky',
  script: {
    groupBy: 'customer',
    code: 'function onEvent(event, session) { if (event.price < 0) throw new Error("negative"); session.push({ price: event.price }); }',
  },
};

const order = (price: number, id = 1) => ({ id, order: id, customer: 'c', product: 'p', price });

let engine: Engine;
let single: Awaited<ReturnType<typeof serveEngine>>;

beforeAll(async () => {
  const cluster = await Cluster.start({ WEIR_PARTITIONS: '4', WEIR_FAILOVER_AFTER: '30s' });
  [engine, single] = await Promise.all([cluster.join(), serveEngine()]);
  await cluster.settled();
}, 2 * PATIENCE_MS);

async function twins(name: string, functions: object[], ...branches: object[]) {
  const shops = { spread: shopAt(engine, name), alone: shopAt(single, name) };
  const each = async (act) => void (await Promise.all(Object.values(shops).map(act)));
  await each((shop) => shop.define(functions, {}, ...branches));
  const waiting = (stream = 'orders') =>
    both(shops, async (shop) =>
      (await shop.get(`streams/${stream}/rejected`)).items.map(({ rejectedAt, ...rejected }) => rejected)
    );
  return {
    shops,
    each,
    waiting,
    send: (...orders) => each((shop) => shop.send(orders)),
    async mend(event, stream = 'orders') {
      const [{ id }] = await waiting(stream);
      await each((shop) => shop.post(`streams/${stream}/rejected/resend`, { ids: [id], event }));
    },
    prices: (stream = 'orders') => both(shops, async (shop) => (await shop.results(stream)).map(({ price }) => price)),
    accounts: () =>
      both(shops, async (shop) =>
        (await shop.get('streams')).items.map(({ received, rejected, results, functions }) => ({
          counts: [received, rejected, results],
          events: functions.map(({ events }) => events),
        }))
      ),
  };
}

test('events are kept as they came, each once, and so is a mended one', async () => {
  const shop = shopAt(engine, 'keeping');
  await shop.define([ONCE, VALID, basket()], { keepEvents: '1d' });
  for (const key of ['first', 'first', 'second']) {
    await shop.send([order(1), order(-1, 2)], { 'idempotency-key': key });
  }
  const [{ id }] = (await shop.get('streams/orders/rejected')).items;
  await shop.post('streams/orders/rejected/resend', { ids: [id], event: order(5, 2) });

  const { items } = await shop.get('events');
  expect(items.map(({ event, fate }) => `${event.price} ${fate}`)).toEqual(
    [1, -1, 1, -1, 5].map((price) => `${price} unknown`)
  );
  const [session] = (await shop.sessions()).items;
  await expect(shop.get('events', { result: session.id })).rejects.toMatchObject({ status: 409 });
});

test('a corrected retry counts once, however soon it follows', async () => {
  const { shops, send, waiting, accounts } = await twins('soon', [ONCE, VALID, basket()]);
  await send(order(-1), order(-2));
  await send(order(12), order(12));
  expect(await waiting()).toEqual([]);
  expect(await both(shops, async (shop) => (await shop.sessions()).items[0].values.total)).toBe(12);
  await accounts();
});

test.each([
  ['early', [VALID, ONCE, DOUBLE]],
  ['chained', [ONCE, DOUBLE, BY_ORDER, VALID]],
  ['scripted', [ONCE, DOUBLE, PICKY]],
])('%s: what another partition rejects is retried, mended and dismissed as in one engine', async (name, functions) => {
  const { each, send, mend, waiting, prices, accounts } = await twins(name, functions);
  await send(order(-1, 1), order(-1, 2), order(-1, 3));
  expect((await waiting()).map(({ event }) => event.price)).toEqual([-1, -1, -1]);
  await send(order(1, 1));
  expect(await prices()).toEqual([2]);
  await mend(order(2, 9));
  expect(await prices()).toEqual([2, 4]);
  await each((shop) => shop.post('streams/orders/rejected/dismiss', {}));
  await send(order(1, 1), order(2, 9), order(3, 2), order(4, 3));
  expect([await prices(), await waiting()]).toEqual([[2, 4, 6, 8], []]);
  await accounts();
});

test('an event that one branch has taken counts once in each', async () => {
  const branch = (name, ...functions) => ({ name, from: 'orders', functions });
  const { send, mend, waiting, prices, accounts } = await twins(
    'branched',
    [ONCE, DOUBLE],
    branch('all'),
    branch('checked', VALID),
    branch('picked', PICKY)
  );
  await send(order(-1));
  await mend(order(2), 'checked');
  expect(await waiting('picked')).toHaveLength(1);
  await send(order(3), order(4));
  expect([await prices(), await prices('all'), await prices('checked'), await prices('picked')]).toEqual([
    [-2],
    [-2],
    [4],
    [6],
  ]);
  await accounts();
});

test('a retry and a re-send that race count once', async () => {
  const shop = shopAt(engine, 'raced');
  const ids = Array.from({ length: 30 }, (_, index) => index + 1);
  await shop.define([ONCE, VALID]);
  await shop.send(ids.map((id) => order(-1, id)));
  await shop.get('streams');
  await Promise.all(
    ids.flatMap((id) => [
      // The retry may have settled it already.
      shop
        .post('streams/orders/rejected/resend', { ids: [id], event: order(1, id) })
        .catch(({ status }) => expect(status).toBe(404)),
      shop.send([order(1, id)]),
    ])
  );
  expect((await shop.results()).map(({ id }) => id).sort((one, other) => one - other)).toEqual(ids);
  expect(await shop.get('streams/orders/rejected')).toMatchObject({ items: [], waiting: 0 });
});

test('items carry their times past a deduplicate on either side, and one is mended alone', async () => {
  const shop = shopAt(engine, 'lists');
  const near = { name: 'near', deduplicate: { by: 'product', within: '3s' } };
  await shop.define([ONCE, { name: 'split', unnest: 'lines' }, near, VALID], { time: { field: 't' } });
  const line = (seconds, price) => ({ product: 'p', t: `2024-05-01T10:00:${seconds}Z`, price });
  const batch = { id: 1, lines: [line(10, 1), line(12, 2), line(20, -3), line(30, 4)] };
  await shop.send([batch, batch]);
  const [{ id, event }] = (await shop.get('streams/orders/rejected')).items;
  await shop.post('streams/orders/rejected/resend', { ids: [id], event: { ...event, price: 3 } });
  await shop.send([{ id: 2, lines: [line(21, 5)] }]);
  expect((await shop.results()).map(({ price }) => price)).toEqual([1, 4, 3]);
});
