import { between, numbers } from '../../query/testing/asking';
import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';

const RESULTS = `${S}/streams/s/results`;

async function everyPage(engine, query, limit) {
  const all = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await engine.ok('GET', `${RESULTS}?${query}&limit=${limit}${cursor && `&cursor=${cursor}`}`);
    all.push(...page.items);
    cursor = page.more ? page.next : null;
  }
  return all;
}

const found = (engine, text, rest = '') => engine.results(`search=${encodeURIComponent(text)}${rest}`);

async function released(engine, events) {
  await engine.send(...events);
  await engine.act('flush');
}

test('a search takes text in any group value or a key, and so does the export', async () => {
  const engine = await TestEngine.running([summing({ groupBy: ['k', 'plan'], period: 'hour' })], ON_EVENT_TIME);
  const groups = [
    ['Müller (a.b)', 'gold'],
    ['axb', 'Golden'],
    [1234, null],
  ];
  await released(
    engine,
    groups.map(([k, plan]) => ({ k, plan, t: at(0), v: 77 }))
  );
  const namesOf = async (...search) => (await found(engine, ...search)).map(({ k }) => k);

  expect(await namesOf('GOLD')).toEqual(['Müller (a.b)', 'axb']);
  expect(await namesOf(' MU\u0308LL ')).toEqual(['Müller (a.b)']);
  expect(await namesOf('a.b')).toEqual(['Müller (a.b)']);
  expect(await namesOf('23')).toEqual([1234]);
  expect(await namesOf('gold', '&group={"k":"axb"}')).toEqual(['axb']);
  for (const text of ['77', 'null', 'plan', '","']) {
    expect(await namesOf(text)).toEqual([]);
  }
  const [{ meta }] = await found(engine, 'axb');
  expect(await namesOf(meta.key)).toEqual(['axb']);
  expect(await namesOf(meta.key, '&combine=true')).toEqual(['axb']);
  expect(JSON.parse((await engine.call('GET', `${RESULTS}/export?search=golden`)).text)).toMatchObject({ k: 'axb' });
});

test('results with no groups are searched in their values, however the JSON spells them', async () => {
  const engine = await TestEngine.running([]);
  await engine.send({ n: 1, note: 'say "Hi"' }, { n: 2, deep: { list: ['high'] } }, { n: 3, hi: 'no' });
  const numbersOf = async (text) => (await found(engine, text)).map(({ n }) => n);

  expect(await numbersOf('hi')).toEqual([1, 2]);
  expect(await numbersOf('"hi"')).toEqual([1]);
});

describe('newest first is the default order backwards', () => {
  test.each([
    ['revised', {}],
    ['in parts', { close: { count: 1 } }],
  ])('with results %s', async (_, rules) => {
    const engine = await TestEngine.running([summing({ period: 'hour', ...rules })], ON_EVENT_TIME);
    for (const [count, stride] of [
      [2500, 1],
      [700, 7],
      [300, 11],
    ]) {
      const keys = Array.from({ length: count }, (_, n) => n * stride);
      await released(
        engine,
        keys.map((n) => ({ k: `g${n}`, t: at(3600 * (n % 2)), v: n }))
      );
    }

    for (const view of ['', 'combine=true', 'combine=false']) {
      for (const [filter, limit] of [
        ['', 999],
        ['search=g77', 3],
        [`search=1&from=${at(3600)}`, 400],
        ['search=nothing', 5],
      ]) {
        const ascending = await everyPage(engine, `${view}&${filter}`, 10_000);
        expect(ascending.length > 0).toBe(filter !== 'search=nothing');
        const descending = await everyPage(engine, `${view}&${filter}&order=desc`, limit);
        expect(JSON.stringify(descending)).toBe(JSON.stringify(ascending.reverse()));
      }
    }
  });
});

test('a result that is revised between two pages is still listed once', async () => {
  const engine = await TestEngine.running([summing({ period: 'hour' })], ON_EVENT_TIME);
  await released(
    engine,
    ['A', 'B', 'C'].map((k) => ({ k, t: at(0), v: 1 }))
  );
  const first = await engine.ok('GET', `${RESULTS}?order=desc&limit=1`);
  await released(engine, [{ k: 'A', t: at(0), v: 4 }]);
  const rest = await engine.ok('GET', `${RESULTS}?order=desc&cursor=${first.next}`);

  expect([...first.items, ...rest.items].map(({ k, sum }) => k + sum)).toEqual(['C1', 'B1', 'A1']);
  expect(rest).toMatchObject({ next: null, more: false });
  expect((await engine.results('order=desc')).map(({ k, sum }) => k + sum)).toEqual(['A5', 'C1', 'B1']);
});

test('a query of values takes the same search', async () => {
  const engine = await TestEngine.running([summing({ period: 'hour', close: { count: 1 } })], ON_EVENT_TIME);
  await engine.send(...['Acme', 'Acme', 'acme two', 'Bolt'].map((k, n) => ({ k, t: at(0), v: 2 ** n })));
  const query = { queryType: 'resultValues', stream: 's', values: ['sum'], mode: 'total' };
  const sumsOf = (search, more = {}) => numbers(engine, { ...query, search, ...more }, between(at(0), at(3600)));
  const [{ meta }] = await found(engine, 'bolt');

  expect(await sumsOf('ACME')).toEqual({ Acme: 3, 'acme two': 4 });
  expect(await sumsOf('ACME', { reducer: 'max' })).toEqual({ Acme: 3, 'acme two': 4 });
  expect(await sumsOf(meta.key)).toEqual({ Bolt: 8 });
});
