import { text } from 'node:stream/consumers';

import { until } from '../processes/testing/command';

import { Cluster, type Engine, PATIENCE_MS, persistently } from './testing/cluster';
import { basket, ordersOf, refusalOf, shopAt } from './testing/shop';

const EDGE = ['edge/0', 'edge/1'];
const LIMITS = { WEIR_MAX_WAITING_EVENTS: '100', WEIR_MAX_SESSIONS: '50' };

jest.setTimeout(2 * PATIENCE_MS);

/** One story: the collection "edge" has no engine, gets one, loses it and gets another. */
describe('an aggregator in a collection of its own', () => {
  let cluster: Cluster;
  let front: Engine;
  let edge: Engine;
  let shop: ReturnType<typeof shopAt>;

  async function joinEdge(): Promise<void> {
    edge = await cluster.join(['--collection', 'edge']);
    await cluster.settled([edge], 'edge');
  }

  beforeAll(async () => {
    cluster = await Cluster.start({ WEIR_PARTITIONS: '2', WEIR_FAILOVER_AFTER: '8s', ...LIMITS });
    front = await cluster.join();
    await cluster.settled();
    shop = shopAt(front, 'shop');
    await shop.define([basket({ collection: 'edge' })]);
  }, 2 * PATIENCE_MS);

  const missingPartitions = () =>
    shop.query({ queryType: 'metrics', solutions: ['shop'], metrics: ['missingPartitions'] });

  it('is shown to have no engine, and its input waits, up to a limit', async () => {
    expect(await shop.send(ordersOf(40))).toMatchObject({ accepted: 120 });
    expect(await shop.aggregator()).toMatchObject({
      sessions: 0,
      cluster: { collection: 'edge', missing: EDGE, waiting: 120 },
    });
    expect((await front.client.status()).warnings).toEqual([
      expect.stringMatching(/^120 events of this solution are waiting for their partitions/),
      'No engine runs the collection "edge". The input waits: 120 events so far.',
    ]);
    const metrics = await text((await front.client.request({ method: 'GET', path: '/metrics' })).body);
    expect(metrics).toContain('weir_partitions_missing{collection="edge"} 2');
    expect(metrics).toContain('weir_events_waiting{collection="edge"} 120');
    expect(await missingPartitions()).toMatchObject([{ fields: [{ labels: { solution: 'shop' }, values: [2] }] }]);
    expect(await refusalOf(shop.send(ordersOf(1)))).toMatchObject({ status: 429 });
  });

  it('cannot be deleted or flushed while its input waits', async () => {
    expect(await refusalOf(shop.remove())).toMatchObject({
      status: 409,
      message: expect.stringContaining('edge/0, edge/1'),
    });
    expect(await refusalOf(shop.act('flush'))).toMatchObject({ status: 503, missing: EDGE });
  });

  it('takes what has waited once an engine joins', async () => {
    await joinEdge();
    await until(async () => (await shop.aggregator()).sessions === 40);
    expect((await front.client.status()).warnings).toEqual([]);
    expect(await missingPartitions()).toMatchObject([{ fields: [{ values: [0] }] }]);
  });

  it('has its oldest session measured against its healthy age', async () => {
    const aged = shopAt(front, 'aged');
    const share = async () =>
      (await aged.query({ queryType: 'metrics', solutions: ['aged'], metrics: ['oldestSessionAgeShare'] }))[0].fields[0]
        .values[0];
    await aged.define([basket()], { collection: 'edge' });
    await aged.send([{ customer: 'c', price: 1 }]);
    await until(async () => (await aged.aggregator()).sessions === 1);
    expect(await share()).toBeLessThan(1);

    await aged.define([basket({ alertAfter: '1ms' })], { collection: 'edge' });
    expect(await share()).toBeGreaterThan(1);
    await aged.act('delete');
    await until(async () => (await share()) === 0);
  });

  it('names its partitions when that engine is gone, and never reads them as empty', async () => {
    const late = shopAt(front, 'late');
    await late.define([basket({ period: 'day' })], {
      collection: 'edge',
      time: { field: 'at', grace: '20s', maxWait: '1s' },
    });
    await late.send([{ customer: 'c', price: 1, at: '2020-01-01T00:00:00Z' }]);
    await until(async () => (await late.aggregator()).sessions === 1);
    const idle = shopAt(front, 'idle');
    await idle.define([basket({ period: undefined, close: { idle: '8s' } })], { collection: 'edge' });
    await idle.send([{ customer: 'c', price: 1 }]);
    await until(async () => (await idle.aggregator()).sessions === 1);
    await shop.define([basket({ collection: 'edge', alertAfter: '1ms' })]);
    await edge.stop('SIGKILL');
    await idle.send([{ customer: 'c', price: 2 }]);

    expect(await refusalOf(shop.sessions())).toMatchObject({ status: 503, missing: EDGE });
    expect(await refusalOf(shop.query({ queryType: 'periodSoFar' }))).toMatchObject({ status: 503, missing: EDGE });
    expect(await refusalOf(shop.remove())).toMatchObject({ status: 409, aggregators: [{ sessions: 40 }] });
    const frames = await shop.query({
      queryType: 'metrics',
      mode: 'current',
      solutions: ['shop'],
      metrics: ['activeSessions', 'overdueSessions', 'oldestSessionAgeShare'],
    });
    expect(frames.map(({ fields }) => fields[0].values)).toEqual([[40], [null], [expect.any(Number)]]);
    expect(frames[2].fields[0].values[0]).toBeGreaterThan(1);
    await until(async () => (await shop.aggregator()).cluster.missing.length === 2);
  });

  it('goes through the edits that it missed, and holds sessions on event time, after a takeover', async () => {
    const { total, products } = basket().aggregate.values;
    const streams = [{ name: 'orders', functions: [basket({ collection: 'edge', values: { total } })] }];
    await front.client.call('PUT', `/v1/solutions/${shop.name}?allowLoss=true`, { json: { name: shop.name, streams } });
    await shop.define([basket({ collection: 'edge', values: { products: { ...products, op: 'count' }, total } })]);
    const startedAtMs = Date.now();
    await joinEdge();

    const { items } = await shop.sessions({ group: '{"customer":"c0"}' });
    expect(items).toMatchObject([{ values: { total: 12.3, products: null } }]);
    const [held] = (await shopAt(front, 'late').sessions()).items;
    expect(Date.parse(held.timeoutAt)).toBeGreaterThanOrEqual(startedAtMs + 30_000);
  });

  it('lets an event that waited join its session, though that was due to time out meanwhile', async () => {
    const idle = shopAt(front, 'idle');
    await until(async () => (await idle.aggregator()).sessions === 0);
    expect(await idle.results()).toMatchObject([{ total: 3, meta: { reason: 'timeout' } }]);
  });

  it('stops the input at every engine once a partition is full', async () => {
    await persistently(() => shop.send(ordersOf(200).slice(0, 200)));
    const refused = await until(() =>
      shop.send([]).then(
        () => undefined,
        (problem) => problem.status === 503 && problem
      )
    );
    expect(refused.message).toContain('limit of 50 open sessions');
  });

  it('finishes an action whose home is killed halfway', async () => {
    await until(async () => (await shop.aggregator()).sessions === 200);
    const database = await cluster.connect();
    // The lock keeps the partitions from committing, and so from carrying out their orders.
    await database.query("BEGIN; SELECT FROM weir.spaces WHERE name LIKE 'edge/%' FOR UPDATE");
    const flushing = refusalOf(shop.act('flush'));
    await until(
      async () => (await database.query("SELECT FROM weir.parcels WHERE destination LIKE 'edge/%'")).rowCount === 2
    );
    await front.stop('SIGKILL');
    await Promise.all([flushing, database.end()]);

    const survivor = shopAt(edge, 'shop');
    const newest = async () => (await persistently(() => survivor.get('activity'))).items[0];
    await until(async () => (await newest()).action === 'flush', PATIENCE_MS);
    expect(await newest()).toMatchObject({ aggregators: [{ sessions: 200 }] });
    expect(await survivor.results()).toHaveLength(200);
  });
});
