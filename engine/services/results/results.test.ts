import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const RESULTS = `${S}/streams/s/results`;

/** Each event leaves at once as a part of its own. */
async function withParts(...parts) {
  const engine = await TestEngine.running([summing({ period: 'hour', close: { count: 1 } })], ON_EVENT_TIME);
  for (const [k, hour, v] of parts) {
    await engine.send({ k, t: at(3600 * hour), v });
  }
  return engine;
}

test('the cursor also fetches results that are released later', async () => {
  const engine = await withParts(['A', 0, 1], ['B', 0, 2]);
  const first = await engine.ok('GET', `${RESULTS}?limit=1`);
  const second = await engine.ok('GET', `${RESULTS}?cursor=${first.next}`);
  expect(await engine.ok('GET', `${RESULTS}?cursor=${second.next}`)).toMatchObject({
    items: [],
    next: second.next,
    more: false,
  });
  await engine.send({ k: 'C', t: at(0), v: 4 });
  expect(
    [...first.items, ...second.items, ...(await engine.results(`cursor=${second.next}`))].map(({ k }) => k)
  ).toEqual(['A', 'B', 'C']);
});

test('results are filtered by time and group', async () => {
  const engine = await withParts([7, 0, 1], ['007', 1, 2], [7, 1, 4], [7, 2, 8]);
  expect(await engine.results(`from=${at(3600)}&to=${at(7200)}&group={"k":"7"}`)).toMatchObject([{ sum: 4 }]);
});

test.each([1, 2, 100])('in pages of %d, each whole comes once and with all its parts', async (limit) => {
  const engine = await withParts(['A', 0, 1], ['B', 0, 2], ['A', 0, 4], ['A', 1, 8], ['B', 0, 16], ['A', 0, 32]);
  const sums = [];
  for (let cursor = '0'; cursor !== null;) {
    const { items, next } = await engine.ok('GET', `${RESULTS}?combine=true&limit=${limit}&cursor=${cursor}`);
    sums.push(...items.map(({ sum }) => sum));
    cursor = next;
  }
  expect(sums).toEqual([37, 18, 8]);
});

test.each([
  ['adds a value', { kept: { op: 'avg', field: 'v' }, added: { op: 'count' } }, [5]],
  ['changes an operation', { kept: { op: 'min', field: 'v' } }, [2, 3]],
  ['changes a field', { kept: { op: 'avg', field: 'w' } }, [2, 3]],
])('parts from before and after an edit that %s combine only if they are alike', async (_, values, sums) => {
  const define = (values) => solutionOf([summing({ period: 'hour', close: { count: 1 }, values })], ON_EVENT_TIME);
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, define({ kept: { op: 'avg', field: 'v' } }));
  await engine.send({ t: at(0), v: 2 });
  await engine.ok('PUT', S, define(values));
  await engine.send({ t: at(0), v: 3, w: 10 });
  expect((await engine.results('combine=true')).map(({ sum }) => sum)).toEqual(sums);
});

test('an export holds every field of every result, and keeps text as text', async () => {
  const engine = await TestEngine.running([]);
  await engine.send({ a: '=1+1' }, { b: { c: -2 } });
  expect((await engine.call('GET', `${RESULTS}/export?format=csv`)).text).toBe(`a,b.c\r\n"'=1+1",\r\n,-2\r\n`);
  expect((await engine.call('GET', `${RESULTS}/export`)).text).toBe('{"a":"=1+1"}\n{"b":{"c":-2}}\n');
});

test.each([
  [undefined, [1, 2]],
  ['90m', [2]],
  [0, []],
])('with retention %s, what is kept is %j', async (retention, kept) => {
  const engine = await TestEngine.running([], { retention });
  for (const v of [1, 2]) {
    await engine.send({ v });
    await engine.pass('1h');
  }
  expect((await engine.results()).map(({ v }) => v)).toEqual(kept);
});

test('late events revise and withdraw results, in a branch with a time of its own too', async () => {
  const small = {
    name: 'small',
    from: 's',
    time: { field: 'meta.end' },
    functions: [{ name: 'few', filter: 'sum < 10' }],
  };
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf([summing({ period: 'hour' })], ON_EVENT_TIME, small));
  for (const events of [
    { A: 1, B: 2 },
    { A: 4, B: 8 },
  ]) {
    await engine.send(...Object.entries(events).map(([k, v]) => ({ k, v, t: at(0) })));
    await engine.act('flush');
    await engine.pass('1m');
  }
  const [, { meta }] = await engine.results();
  expect((await engine.results()).map(({ sum }) => sum)).toEqual([5, 10]);
  expect(await engine.results(`from=${at(3600)}`, 'small')).toMatchObject([{ k: 'A', sum: 5 }]);
  expect(await engine.items(`/streams/small/results/${meta.key}/revisions`)).toMatchObject([
    { releasedAt: at(0), result: { k: 'B', sum: 2 } },
    { releasedAt: at(60), result: { k: 'B', sum: null, meta: { withdrawn: true } } },
  ]);
});
