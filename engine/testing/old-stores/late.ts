export const LATE = '/v1/solutions/late';

/** What make-late.ts has stored, in a single engine or in a cluster. */
export class LateSolution {
  constructor(
    private readonly ask,
    private readonly path = LATE
  ) {}

  call(method, path, json = undefined) {
    return this.ask(method, this.path + path, json);
  }

  async items(path) {
    return (await this.call('GET', path)).items;
  }

  async results(stream, group, query = '') {
    return (await this.items(`/streams/${stream}/results?${query}`)).filter(({ k }) => k === group);
  }

  send(...events) {
    const json = events.map(([k, v, day = '2024-03-01']) => ({ k, v, t: `${day}T11:00:00Z` }));
    return this.call('POST', '/streams/usage/events', json);
  }

  async flush(...names) {
    for (const [stream, name] of names.map((each) => each.split('/'))) {
      await this.call('POST', '/sessions/flush', { targets: [{ stream, function: name }] });
    }
  }
}

const onFirstDay = (results) => results.filter(({ meta }) => meta.start.startsWith('2024-03-01'));
const unitsAndPartial = (results) => results.map(({ units, meta }) => [units, meta.partial ?? false]);

export async function expectConverted(late: LateSolution) {
  const revisions = onFirstDay(await late.results('billed', 'a', 'combine=false'));
  const { id, key } = revisions[0].meta;
  // The later parts were priced at 0.2, and the last with a base fee of 99.
  expect(revisions).toMatchObject([
    {
      units: 12000,
      sizes: 1,
      price: 0.1,
      fee: 1249,
      meta: { key: expect.stringContaining(id), revision: 1, count: 1 },
    },
    { units: 12500, sizes: 2, price: 0.1, fee: 1299, meta: { key, revision: 2, count: 2, previous: { fee: 1249 } } },
    { units: 12600, sizes: 3, price: 0.1, fee: 1309, meta: { key, revision: 3, count: 3, previous: { fee: 1299 } } },
  ]);
  expect(await late.items('/streams/billed/results')).toHaveLength(5);
  expect(await late.results('billed', 'b')).toMatchObject([{ units: 120, sizes: 1, fee: 169 }]);
  expect(await late.results('large', 'a')).toMatchObject([{ units: 12600, tax: 261.8, meta: { key, revision: 3 } }]);

  const visits = await late.items('/streams/visits/results');
  expect(visits.map(({ meta }) => meta.revision)).toEqual(Array(9).fill(1));
  expect(new Set(visits.map(({ meta }) => meta.key)).size).toBe(9);

  // Its open session held a late part of a day that it had released.
  expect(await late.results('monthly', 'a')).toMatchObject([
    { days: 2, peak: 12600, fee: 1366, meta: { revision: 3 } },
  ]);
}

export async function expectRevised(late: LateSolution) {
  await late.send(['a', 10], ['c', 1], ['d', 1], ['a', 200, '2024-03-09']);
  await late.flush('billed/f', 'monthly/f', 'filtered/f', 'chained/f', 'chained/g');

  const [a] = onFirstDay(await late.results('billed', 'a'));
  expect(a).toMatchObject({ units: 12610, sizes: 4, price: 0.1, fee: 1310 });
  expect(a.meta).toMatchObject({ revision: 4, count: 4, previous: { units: 12600, fee: 1309 }, previousCount: 3 });
  expect(a.meta.partial).toBeUndefined();
  expect(await late.results('billed', 'd')).toMatchObject([{ fee: 110, meta: { revision: 2 } }]);

  // The filter had dropped both parts of b, and the second of c.
  expect(onFirstDay(await late.results('large', 'a'))).toMatchObject([
    { tax: 262, meta: { key: a.meta.key, revision: 4 } },
  ]);
  expect(await late.results('large', 'b')).toMatchObject([{ units: 125, fee: 174, meta: { revision: 1 } }]);
  expect(await late.results('large', 'c')).toMatchObject([
    { units: 561, tax: 122, meta: { previous: { units: 500 } } },
  ]);

  expect(await late.results('monthly', 'a')).toMatchObject([{ days: 3, peak: 12610 }]);
  expect(await late.results('monthly', 'b')).toMatchObject([{ days: 1, peak: 125, fee: 174 }]);
  expect(await late.results('monthly', 'c')).toMatchObject([{ days: 1, peak: 561, fee: 610 }]);
  expect(await late.results('monthly', 'd')).toMatchObject([{ days: 1, peak: 11, fee: 110 }]);

  // Nothing says whose parts this filter has dropped.
  expect(unitsAndPartial(await late.results('filtered', 'c'))).toEqual([[501, true]]);
  expect((await late.results('chained', 'c')).map(({ units }) => units)).toEqual([561]);

  for (const { functions } of await late.items('/streams')) {
    for (const { in: taken, ...outcomes } of functions.map(({ events }) => events)) {
      expect(Object.values<number>(outcomes).reduce((sum, count) => sum + count)).toBe(taken);
    }
  }
}
