import { snappyCompress } from 'hysnappy';

import { EngineClient } from '../../engine/client/client';
import { encodeWrite, headersOf } from '../../engine/decode/protocols/remote-write/testing/encode';
import { until, weir } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

import { startKafka } from './servers/kafka';
import { Cluster, type Engine, PATIENCE_MS, TOKEN, persistently } from './testing/cluster';
import { securedKafka } from './testing/secure';
import { basket, both, ordersOf, refusalOf, shopAt } from './testing/shop';

const secured = securedKafka();

let cluster: Cluster;
let one: Engine;
let other: Engine;
let single: Awaited<ReturnType<typeof serveEngine>>;

beforeAll(async () => {
  const env = { WEIR_PARTITIONS: '4', WEIR_FAILOVER_AFTER: '30s', ...secured.env };
  cluster = await Cluster.start(env, startKafka(secured.settings));
  [one, other, single] = await Promise.all([cluster.join(), cluster.join(), serveEngine()]);
  await cluster.settled();
}, 2 * PATIENCE_MS);

/** The same solution with the same orders, in the cluster and in a single engine. It is sent to one engine and read from the other. */
async function twins(name: string, functions: object[] = [basket()], orders: object[] = ordersOf(40)) {
  const [sender, spread, alone] = [one, other, single].map((engine) => shopAt(engine, name));
  await Promise.all([spread.define(functions), alone.define(functions)]);
  expect(await sender.send(orders)).toEqual(await alone.send(orders));
  return { spread, alone };
}

const bare = (results) =>
  results.map(({ meta, ...values }) => JSON.stringify([values, meta.reason, meta.count])).sort();

describe('answers as a single engine does', () => {
  test('for sessions: sorted, paged, searched and one by one', async () => {
    const shops = await twins('listed');
    const pages = await both(shops, async (shop) => {
      const found = [];
      for (let cursor; cursor !== null;) {
        const { items, total, next } = await shop.sessions({ sort: '-values.total', limit: 15, cursor });
        found.push({ total, items: items.map(({ group, values }) => [group, values]) });
        cursor = next;
      }
      return found;
    });
    expect(pages.map(({ items }) => items.length)).toEqual([15, 15, 10]);
    expect(await both(shops, async (shop) => (await shop.sessions({ search: 'c3' })).total)).toBe(11);
    await both(shops, (shop) => refusalOf(shop.sessions({ sort: 'nothing' })));
    await both(shops, (shop) => refusalOf(shop.get('streams/orders/functions/basket/sessions/none')));

    const { items } = await shops.spread.sessions();
    expect(new Set(items.map(({ id }) => id.slice(-3))).size).toBe(4);
    for (const session of items) {
      expect(await shops.spread.get(`streams/orders/functions/basket/sessions/${session.id}`)).toEqual(session);
    }
    expect(await shops.spread.aggregator()).toMatchObject({ sessions: 40, cluster: { missing: [], waiting: 0 } });
  });

  test('for the sessions that a read of results says are open', async () => {
    const shops = await twins('unfinished');
    const count = (query) =>
      both(shops, async (shop) => (await shop.get('streams/orders/results', query)).openSessions);
    expect(await count({})).toBe(40);
    expect(await count({ from: '2020-01-01', group: '{"customer":"c7"}' })).toBe(1);
    expect(await count({ to: '2020-01-01' })).toBe(0);
  });

  test('for timeouts, flushes, deletions and their undoing, with their activity and accounts', async () => {
    const shops = await twins('steered');
    const timeoutAt = '2200-01-01T00:00:00.000Z';
    await both(shops, (shop) => shop.act('preview', { search: 'c1' }));
    await both(shops, (shop) => shop.act('timeout', { search: 'c1' }, { timeoutAt }));
    await both(
      shops,
      async (shop) => (await shop.sessions()).items.filter((each) => each.timeoutAt === timeoutAt).length
    );
    const { activity } = await both(shops, (shop) => shop.act('delete', { search: 'c2' }));
    expect(await both(shops, (shop) => shop.act('flush'))).toMatchObject({ affected: 29 });
    expect(await both(shops, async (shop) => bare(await shop.results()))).toHaveLength(29);
    expect(await both(shops, (shop) => shop.post('sessions/undo', { activity }))).toEqual({ affected: 11 });
    await both(shops, (shop) => refusalOf(shop.post('sessions/undo', { activity })));
    // Which sessions come first depends on the partitions.
    const entries = await both(shops, async (shop) =>
      (await shop.get('activity')).items.map(({ at, aggregators, ...entry }) => ({
        ...entry,
        aggregators: aggregators.map(({ named, ...rest }) => ({ ...rest, named: named.length })),
      }))
    );
    expect(entries[2]).toMatchObject({ action: 'delete', aggregators: [{ filters: [{ search: 'c2' }], named: 5 }] });
    const [{ named }] = (await shops.spread.get('activity')).items[0].aggregators;
    expect(named.map(({ group }) => group.customer.slice(0, 2))).toEqual(Array(5).fill('c2'));
    await both(shops, async (shop) => (await shop.get('streams')).items[0].functions[0].events);
    await both(shops, (shop) => shop.get('streams/orders/fields'));
  });

  test('for an action that is repeated under its key, at any engine', async () => {
    await twins('repeated');
    const headers = { 'idempotency-key': 'one press' };
    const json = { targets: [{ stream: 'orders', function: 'basket' }] };
    const shops = [one, other, single].map((engine) => shopAt(engine, 'repeated'));
    const deleteEverywhere = () => Promise.all(shops.map((shop) => shop.post('sessions/delete', json, headers)));

    const answers = await deleteEverywhere();
    expect(answers).toEqual(Array(3).fill({ affected: 40, activity: answers[2].activity }));
    expect(await shops[0].post('sessions/undo', { activity: answers[0].activity })).toEqual({ affected: 40 });
    expect(await deleteEverywhere()).toEqual(answers);
    expect(await shops[1].aggregator()).toMatchObject({ sessions: 40 });
  });

  test('for rejected events, which are named in the answer and can be mended', async () => {
    const shops = await twins('mended', [basket()], [...ordersOf(2), { customer: 'c0', price: 'free' }]);
    const [{ id, reason }] = await both(shops, async (shop) =>
      (await shop.get('streams/orders/rejected')).items.map(({ rejectedAt, ...rejected }) => rejected)
    );
    expect(reason).toContain('free');
    await both(shops, (shop) =>
      shop.post('streams/orders/rejected/resend', { ids: [id], event: { customer: 'c0', price: 5 } })
    );
    const account = await both(shops, async (shop) => (await shop.get('streams')).items[0].functions[0].events);
    expect(account).toMatchObject({ in: 7, open: 7, rejected: 0 });
  });

  test('for topologies, whose rejections are listed but not in the answer', async () => {
    const levels = [{ name: 'customer', key: 'customer' }, { name: 'all' }];
    const topology = { name: 'base', stream: 'orders', levels, kpis: [{ name: 'last', op: 'sum', field: 'price' }] };
    const json = { name: 'rolled', streams: [{ name: 'orders', retention: 0 }], topologies: [topology] };
    await Promise.all([one, single].map(({ client }) => client.call('PUT', '/v1/solutions/rolled', { json })));
    const shops = { spread: shopAt(other, 'rolled'), alone: shopAt(single, 'rolled') };
    const orders = [...ordersOf(4), { price: 1 }];
    expect([(await shops.spread.send(orders)).rejected, (await shops.alone.send(orders)).rejected]).toEqual([0, 1]);

    await both(shops, async (shop) =>
      (await shop.get('streams/orders/rejected')).items.map(({ reason, event }) => [reason, event])
    );
    await both(shops, (shop) =>
      shop.post('streams/orders/rejected/resend', { ids: [1], event: { customer: 'new', price: 1 } })
    );
    expect(await both(shops, async (shop) => (await shop.get('topologies/base/nodes')).items[0].kpis)).toEqual({
      last: 5.2,
    });
  });

  test('for a topology that is filled later, and whose leaves are then revised and withdrawn', async () => {
    const levels = [{ name: 'customer', key: 'customer' }, { name: 'all' }];
    const topology = { name: 'base', stream: 'orders', levels, kpis: [{ name: 'total', op: 'sum', field: 'total' }] };
    const streams = [
      { name: 'orders', time: { field: 't' }, functions: [basket(), { name: 'small', filter: 'total < 100' }] },
    ];
    const shops = { spread: shopAt(other, 'filled'), alone: shopAt(single, 'filled') };
    const define = (...topologies) =>
      Promise.all(
        [one, single].map(({ client }) =>
          client.call('PUT', '/v1/solutions/filled', { json: { name: 'filled', streams, topologies } })
        )
      );
    const release = (year: number, price: number) =>
      both(shops, async (shop) => {
        await shop.send([{ customer: 'c', price, t: `${year}-06-01T00:00:00Z` }]);
        await shop.act('flush');
      });
    const total = () => both(shops, async (shop) => (await shop.get('topologies/base/nodes')).items[0].kpis.total);
    await define();
    await release(2020, 1);
    await release(2021, 2);
    await define(topology);
    await both(shops, async (shop) => {
      await shop.post('topologies/base/fill');
      await until(async () => (await shop.get('topologies/base/fill')).state === 'done');
    });
    expect(await total()).toBe(2);
    await release(2021, 4);
    expect(await total()).toBe(6);
    await release(2021, 100);
    expect(await total()).toBe(1);
  });

  test('for a scrape of merged leaves and of running values, through either engine', async () => {
    const kpis = ['price', 'weight'].map((field) => ({ name: field, op: 'sum', field }));
    const levels = [{ name: 'customer', key: 'customer' }, { name: 'all' }];
    const json = {
      name: 'scraped',
      streams: [{ name: 'orders' }, { name: 'baskets', from: 'orders', functions: [basket({ expose: true })] }],
      topologies: [{ name: 'base', stream: 'orders', update: 'merge', levels, kpis, expose: ['customer', 'all'] }],
    };
    for (const engine of [one, single]) {
      await engine.client.call('PUT', '/v1/solutions/scraped', { json });
      await shopAt(engine, 'scraped').send([...ordersOf(12), { customer: 'c1', weight: 5 }]);
    }
    const scrape = async ({ url, token = TOKEN }) => {
      const response = await fetch(`${url}/v1/solutions/scraped/prometheus`, {
        headers: { authorization: `Bearer ${token}` },
      });
      return (await response.text()).split('\n').sort().join('\n');
    };
    const expected = await scrape(single);
    expect(expected.match(/^weir_/gm)).toHaveLength(15 + 12 * 3);
    await until(async () => (await scrape(one)) === expected);
    expect(await scrape(other)).toBe(expected);
  });

  test('for queries of open sessions, of the period so far, of results and of metrics', async () => {
    const shops = await twins('queried');
    await both(shops, (shop) => shop.act('flush', { search: 'c1' }));
    await both(shops, (shop) => shop.send(ordersOf(12)));
    await shops.spread.aggregator();
    const metrics = ['activeSessions', 'eventsIn', 'sessionsReleased', 'sessionsWithoutTimeout', 'overdueSessions'];
    for (const query of [
      { queryType: 'sessionValues', top: 5 },
      { queryType: 'sessionValues', groupBy: [] },
      { queryType: 'sessionValues', filters: [{ field: 'customer', values: ['c3', 'c4'] }] },
      { queryType: 'periodSoFar' },
      { queryType: 'periodSoFar', groupBy: [] },
      { queryType: 'resultValues', mode: 'total' },
      { queryType: 'variable', list: 'groupValues', solutions: ['queried'], field: 'customer' },
      { queryType: 'metrics', mode: 'current', solutions: ['queried'], counters: 'total', metrics },
    ]) {
      expect((await both(shops, (shop) => shop.query(query)))[0].fields).not.toEqual([]);
    }
    await both(shops, async (shop) => {
      const [{ fields }] = await shop.query({ queryType: 'sessions', sort: '-total', limit: 7 });
      return fields.filter(({ name }) => ['customer', 'total', 'products', 'timeoutAt'].includes(name));
    });
  });

  test.each([
    ['counted', { period: 'year' }],
    ['sliding', { period: '30d', every: 'day' }],
  ])('for counters and ties in open sessions and the period so far: %s', async (name, settings) => {
    const values = { grown: { op: 'increase', field: 'price' }, last: { op: 'last', field: 'price' } };
    const shops = await twins(name, [basket({ ...settings, values })], ordersOf(12));
    await both(shops, (shop) => shop.act('flush', { search: 'c1' }));
    await both(shops, (shop) => shop.send(ordersOf(6)));
    await shops.spread.aggregator();
    for (const queryType of ['sessionValues', 'periodSoFar']) {
      await both(shops, (shop) => shop.query({ queryType }));
      const filters = [{ field: 'customer', values: ['c1'] }];
      const frames = await shops.spread.query({ queryType, filters });
      // 0.2, 1.4, 2.6, and after a reset 0.2, 0.8, 1.4.
      expect(frames.map(({ fields }) => fields[0].values)).toEqual([[3.8], [1.4]]);
    }
    await both(shops, async (shop) => {
      const { items } = await shop.sessions({ sort: '-values.grown', limit: 3 });
      return items.map(({ values: { grown } }) => grown);
    });
  });

  test('for the ends of requests and of buffers, and for scripts', async () => {
    const perBatch = {
      name: 'sum',
      aggregate: { groupBy: 'product', close: { batchEnd: true }, values: { orders: { op: 'count' } } },
    };
    const code =
      'function onEvent(event, session) { session.push({ before: session.data.price ?? null }); session.data.price = event.price; }';
    const flows = {
      requests: [{ name: 'once', deduplicate: { by: 'price' } }, perBatch],
      buffers: [{ name: 'pairs', window: { type: 'count', size: 2, partitionBy: 'customer' } }, perBatch],
      scripted: [{ name: 'previous', script: { groupBy: 'customer', code } }],
    };
    for (const [name, functions] of Object.entries(flows)) {
      expect(await both(await twins(name, functions), async (shop) => bare(await shop.results()))).not.toEqual([]);
    }
  });

  test('for edits: those that fit keep every session, and the others are refused', async () => {
    const shops = await twins('edited');
    const values = { ...basket().aggregate.values, most: { op: 'max', field: 'price' } };
    await both(shops, async (shop) => (await shop.define([basket({ values })])).sessions);
    await both(shops, (shop) => shop.send(ordersOf(3)));
    expect(await both(shops, (shop) => refusalOf(shop.remove()))).toMatchObject({
      status: 409,
      aggregators: [{ sessions: 40 }],
    });
    await both(shops, (shop) => refusalOf(shop.define([basket({ groupBy: 'product' })])));
    expect((await refusalOf(shops.spread.define([basket({ values, collection: 'edge' })]))).message).toContain(
      'its collection changed'
    );

    await both(shops, (shop) => shop.act('flush'));
    await both(shops, async (shop) => (await shop.define([basket({ groupBy: 'product' })])).revision);
    await both(shops, (shop) => shop.send(ordersOf(5)));
    await both(shops, (shop) => shop.act('flush'));
    expect(await both(shops, async (shop) => bare(await shop.results()))).toHaveLength(47);
    await both(shops, (shop) => shop.remove());
    expect(await refusalOf(shopAt(one, 'edited').send(ordersOf(1)))).toMatchObject({ status: 404 });
  });

  test('for renames, losses, pauses and rollbacks', async () => {
    const once = { name: 'once', deduplicate: { by: ['price', 'customer'] } };
    const shops = await twins('renamed', [once, basket()]);
    const { total, products } = basket().aggregate.values;
    const renamed = [
      { name: 'unique', deduplicate: { by: ['customer', 'price'] } },
      basket({ values: { amount: total, products } }),
    ];
    await both(shops, async (shop) => (await shop.define(renamed)).revision);
    await Promise.all([shops.spread.send(ordersOf(40)), shops.alone.send(ordersOf(40))]);
    expect(await both(shops, async (shop) => (await shop.sessions({ search: 'c0' })).items[0].values)).toEqual({
      amount: 12.3,
      products: 3,
    });
    expect(await both(shops, (shop) => refusalOf(shop.define([basket({ values: { amount: total } })])))).toMatchObject({
      plan: {
        loses: [
          { what: 'seenIds', count: 120 },
          { what: 'openValues', count: 40 },
        ],
      },
    });

    await both(shops, async (shop) => (await shop.post('streams/orders/pause')).paused);
    await both(shops, async (shop) => (await shop.post('rollback', { to: 1 })).revision);
    for (const engine of [one, other]) {
      expect(await refusalOf(shopAt(engine, 'renamed').send(ordersOf(1)))).toMatchObject({ status: 503 });
    }
    await both(shops, async (shop) => (await shop.post('streams/orders/resume')).paused);
    await Promise.all([shopAt(one, 'renamed').send(ordersOf(40)), shops.alone.send(ordersOf(40))]);
    await both(shops, (shop) => shop.act('flush'));
    expect(
      await both(shops, async (shop) => (await shop.results()).find(({ customer }) => customer === 'c0').total)
    ).toBe(12.3);
  });
});

test('flushes and saves while events keep coming, and loses none', async () => {
  const shop = shopAt(one, 'flushed');
  const later = (period) => ({ name: 'all', aggregate: { period, values: { all: { op: 'sum', field: 'total' } } } });
  await shop.define([basket(), later('year')]);
  await shop.send([{ customer: 'first', price: 1 }]);
  let [sent, isSending] = [1, true];
  const senders = [one, other].map(async (engine, index) => {
    for (let number = 0; isSending; number++, sent++) {
      const headers = { 'idempotency-key': `${index}-${number}` };
      await persistently(() => shopAt(engine, 'flushed').send([{ customer: `c${number}`, price: 1 }], headers));
    }
  });
  const json = {
    name: 'flushed',
    streams: [{ name: 'orders', functions: [basket({ period: 'month' }), later('month')] }],
  };
  await other.client.call('PUT', '/v1/solutions/flushed?flush=true', { json }).finally(() => (isSending = false));
  await Promise.all(senders);

  await shop.act('flush');
  await shop.act('flush', { function: 'all' });
  expect((await shop.results()).reduce((sum, { all }) => sum + all, 0)).toBe(sent);
  expect(await shop.aggregator()).toMatchObject({ period: 'month' });
});

test('keeps the order of requests that go to different engines, and counts a repeated key once', async () => {
  const shops = [one, other].map((engine) => shopAt(engine, 'ordered'));
  await shops[0].define([{ name: 'basket', window: { type: 'count', size: 100, partitionBy: 'customer' } }]);
  const events = Array.from({ length: 20 }, (_, number) => ({ customer: 'c', number }));
  for (const event of events) {
    await shops[event.number % 2].send([event], { 'idempotency-key': `key-${event.number}` });
  }
  await shops[1].send([events[0]], { 'idempotency-key': 'key-0' });
  expect(await refusalOf(shops[1].send([events[1]], { 'idempotency-key': 'key-0' }))).toMatchObject({ status: 422 });

  const [{ id }] = (await shops[0].sessions()).items;
  expect((await shops[1].get(`streams/orders/functions/basket/sessions/${id}/events`)).items).toEqual(events);
});

test('remote write counts once, though copies of a request reach two engines at the same moment', async () => {
  const shop = shopAt(one, 'written');
  const values = { total: { op: 'sum', field: 'value' } };
  await shop.define([{ name: 'wanted', filter: 'name == "sales"' }, basket({ values })], { time: { field: 'time' } });
  const write = async ({ url }, value) => {
    const samples = [{ value, timestamp: Date.parse('2024-03-01') }];
    const all = ['sales', 'other'].map((__name__) => ({ labels: { __name__, customer: 'c' }, samples }));
    const { status } = await fetch(`${url}/v1/solutions/written/streams/orders/prometheus/write`, {
      method: 'POST',
      headers: { ...headersOf(2), authorization: `Basic ${btoa(`prometheus:${TOKEN}`)}` },
      body: snappyCompress(encodeWrite(2, all)),
    });
    expect([204, 503]).toContain(status);
    return status === 204;
  };
  for (let value = 1; value <= 10; value++) {
    await Promise.all([one, other].map((engine) => until(() => write(engine, value))));
  }
  expect((await shop.sessions()).items).toMatchObject([{ values: { total: 55 } }]);
  expect((await shop.get('streams')).items[0].functions[0].events).toMatchObject({ in: 20, filtered: 10 });
});

test('an edit that overtakes a request leaves no event grouped in the old way', async () => {
  const shop = shopAt(one, 'overtaken');
  await shop.define([basket()]);
  await shop.send([], { 'idempotency-key': 'overtaken-first' });
  // A receipt of the same key that is not yet committed stops the request in the middle of its commit.
  const database = await cluster.connect();
  await database.query(`BEGIN; INSERT INTO weir.receipts SELECT owner, 'slow', digest, answer, at_ms
    FROM weir.receipts WHERE key = 'overtaken-first'`);
  const send = () => shop.send(ordersOf(20), { 'idempotency-key': 'slow' });
  const overtaken = refusalOf(send());
  await until(
    async () => (await database.query("SELECT FROM pg_locks WHERE NOT granted AND locktype = 'transactionid'")).rowCount
  );

  await shop.define([basket({ groupBy: 'product' })]);
  await database.end();
  expect(await overtaken).toMatchObject({ status: 503, message: expect.stringContaining('has just been changed') });
  await persistently(send);
  expect(await shop.aggregator()).toMatchObject({ sessions: 7 });
});

test('releases by the clock, with a table as it was last uploaded, into another stream', async () => {
  const shop = shopAt(one, 'timed');
  const lookup = { name: 'named', lookup: { table: 'customers', by: 'customer', fields: ['title'] } };
  await shop.define(
    [basket({ period: undefined, close: { idle: '1s' } }), lookup],
    {},
    { name: 'copies', from: 'orders' }
  );
  for (const title of ['Old', 'New']) {
    await other.client.call('PUT', '/v1/solutions/timed/tables/customers', { json: [{ customer: 'c0', title }] });
  }
  await shop.send(ordersOf(1));
  const [result] = await until(async () => (await shop.results('copies')).length > 0 && shop.results('copies'));
  expect(result).toMatchObject({ total: 0.6, title: 'New', meta: { reason: 'timeout', count: 3 } });
});

test('takes a request that is too large for Kafka to carry', async () => {
  const shop = shopAt(one, 'large');
  await shop.define([basket({ groupBy: [] })]);
  await shop.send(Array.from({ length: 3000 }, () => ({ price: 0.1, note: 'x'.repeat(1000) })));
  await shop.act('flush');
  expect(await shop.results()).toMatchObject([{ total: 300 }]);
});

test('honours a token, and its end, on every engine at once', async () => {
  await shopAt(one, 'guarded').define([basket()]);
  const { id, token } = await one.client.call('POST', '/v1/tokens', { json: { name: 'till', role: 'Ingest' } });
  const admin = await one.client.call('POST', '/v1/tokens', { json: { name: 'admin', role: 'Admin' } });
  const clients = [token, admin.token].flatMap((each) =>
    [one, other].map(({ url }) => new EngineClient({ url, token: each }))
  );
  const tills = clients.slice(0, 2).map((client) => shopAt({ client }, 'guarded'));
  for (const till of tills) {
    expect(await till.send(ordersOf(1))).toMatchObject({ accepted: 3 });
    expect(await refusalOf(till.sessions())).toMatchObject({ status: 403 });
  }
  const json = { partition: 'default/0', name: 'list', args: [] };
  expect(await refusalOf(clients[2].call('POST', '/v1/cluster/calls', { json }))).toMatchObject({ status: 403 });

  await other.client.call('DELETE', `/v1/tokens/${id}`);
  for (const till of tills) {
    expect(await refusalOf(till.send(ordersOf(1)))).toMatchObject({ status: 401 });
  }
  await Promise.all(clients.map((client) => client.close()));
});

test('refuses what it cannot do, and says why', async () => {
  const perBatch = {
    name: 'all',
    aggregate: { groupBy: [], close: { batchEnd: true }, values: { baskets: { op: 'count' } } },
  };
  expect(await refusalOf(shopAt(one, 'unfit').define([basket(), perBatch]))).toMatchObject({
    status: 400,
    message: expect.stringContaining('orders/all cannot close at the end of a batch'),
  });
  expect(await refusalOf(one.client.call('GET', '/v1/backup'))).toMatchObject({
    status: 501,
    message: expect.stringContaining('pg_dump'),
  });
});

test('an engine that cannot join says why, and ends', async () => {
  const [kafka, postgres] = [
    ['--kafka', cluster.kafka.brokers],
    ['--postgres', cluster.postgres.url],
  ];
  const cases = [
    [kafka, {}, 'both --kafka and --postgres'],
    [[...kafka, ...postgres, '--data', 'folder'], {}, 'cannot be used with'],
    [[...kafka, ...postgres], { WEIR_ADMIN_TOKEN: '' }, 'Set WEIR_ADMIN_TOKEN'],
    [[...kafka, ...postgres, '--collection', 'a/b'], {}, '--collection: a name starts'],
    [
      [...kafka, '--postgres', `${cluster.postgres.url}-none`],
      {},
      'The PostgreSQL database cannot be used: database "postgres-none" does not exist',
    ],
    [[...kafka, ...postgres], { WEIR_KAFKA_PASSWORD: 'mistyped' }, 'Kafka cannot be used'],
    [[...kafka, ...postgres], { NODE_EXTRA_CA_CERTS: '' }, 'Kafka cannot be used: self-signed certificate'],
  ];
  for (const [args, env, cause] of cases) {
    const ended = await weir(['serve', '--port', '0', ...args], {
      env: { WEIR_ADMIN_TOKEN: TOKEN, ...secured.env, ...env },
    });
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
});
