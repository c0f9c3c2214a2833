import { S, TestEngine, summing } from '../testing/test-engine';

const SESSIONS = `${S}/streams/s/functions/f/sessions`;

const EVENTS = Array.from({ length: 23 }, (_, k) => ({ k, v: (k * 7) % 5 }));
const bySum = EVENTS.toSorted((one, other) => one.v - other.v).map(({ k }) => k);
const byAge = EVENTS.map(({ k }) => k);

test.each([
  ['createdAt', byAge],
  ['-createdAt', byAge.toReversed()],
  ['group', byAge],
  ['timeoutAt', byAge],
  ['values.sum', bySum],
  ['-values.sum', bySum.toReversed()],
])('pages sorted by %s hold each session once, though others close meanwhile', async (sort, order) => {
  const engine = await TestEngine.running([summing()]);
  await engine.send(...EVENTS);
  const seen = [];
  for (let page = { next: '' }; page.next !== null;) {
    page = await engine.ok('GET', `${SESSIONS}?limit=4&sort=${sort}${page.next && `&cursor=${page.next}`}`);
    seen.push(...page.items.map(({ group }) => group.k));
    await engine.act('flush', { ids: [page.items[0].id] });
  }
  expect(seen).toEqual(order);
});

test('a search is plain text, and the total counts all that match', async () => {
  const engine = await TestEngine.running([summing()]);
  await engine.send(...['a.c', 'abc', 'XA.CX'].map((k) => ({ k, v: 1 })));
  expect(await engine.ok('GET', `${SESSIONS}?search=a.c&limit=1`)).toMatchObject({
    total: 2,
    items: [{ group: { k: 'a.c' } }],
  });
  await engine.send({ k: 'ÜBER', v: 1 });
  expect(await engine.ok('GET', `${SESSIONS}?search=${encodeURIComponent('üb')}`)).toMatchObject({ total: 1 });
});

test.each(['sort=values.nope', 'cursor=zzz', 'group=[1]', 'limit=0', 'serach=a'])('%s is refused', async (query) => {
  const engine = await TestEngine.running([summing()]);
  const { status, headers } = await engine.call('GET', `${SESSIONS}?${query}`);
  expect([status, headers.get('content-type')]).toEqual([400, expect.stringContaining('application/problem+json')]);
});
