import type { EngineClient } from '../../../engine/client/client';

const BASKET = { stream: 'orders', function: 'basket' };

export const basket = (settings = {}) => ({
  name: 'basket',
  aggregate: {
    groupBy: 'customer',
    period: 'year',
    values: { total: { op: 'sum', field: 'price' }, products: { op: 'distinct', field: 'product' } },
    ...settings,
  },
});

/** Three orders for each customer, whose totals all differ. */
export function ordersOf(customers: number) {
  return Array.from({ length: 3 * customers }, (_, index) => ({
    customer: `c${index % customers}`,
    product: `p${index % 7}`,
    price: (index + 1) / 10,
  }));
}

/** The routes of one solution whose first stream is "orders", through one engine. */
export function shopAt({ client }: { client: EngineClient }, name: string) {
  const root = `/v1/solutions/${name}`;
  const get = (path: string, query = {}) => client.call('GET', `${root}/${path}`, { query });
  const post = (path: string, json?: unknown, headers = {}) =>
    client.call('POST', `${root}/${path}`, { json, headers });
  return {
    name,
    get,
    post,
    define: (functions: object[], stream = {}, ...others: object[]) =>
      client.call('PUT', root, { json: { name, streams: [{ name: 'orders', functions, ...stream }, ...others] } }),
    remove: () => client.call('DELETE', root),
    send: (events: object[], headers = {}) => post('streams/orders/events', events, headers),
    act: (action: string, filter = {}, rest = {}) =>
      post(`sessions/${action}`, { targets: [{ ...BASKET, ...filter }], ...rest }),
    aggregator: async () => (await get('aggregators')).items[0],
    sessions: (query = {}) => get('streams/orders/functions/basket/sessions', query),
    results: async (stream = 'orders') => (await get(`streams/${stream}/results`, { limit: 10_000 })).items,
    async query(query: object) {
      const json = { query: { solution: name, stream: 'orders', ...query }, from: 0, to: Date.now() + 60_000 };
      return (await client.call('POST', '/v1/query', { json })).frames;
    },
  };
}

/** The Problem that a call is refused with. */
export function refusalOf(call: Promise<unknown>) {
  return call.then(
    (answer) => Promise.reject(new Error(`Not refused: ${JSON.stringify(answer)}`)),
    ({ status, message, extensions }) => ({ status, message, ...extensions })
  );
}

/** Asks the same of a cluster and of a single engine, and expects the same answer. */
export async function both(shops, ask) {
  const [found, expected] = await Promise.all([ask(shops.spread), ask(shops.alone)]);
  expect(found).toEqual(expected);
  return found;
}
