import fc from 'fast-check';

import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';
import { watchBlocks } from '../../testing/watch-blocks';

const RESULTS = `${S}/streams/s/results`;

const running = (stream = {}) =>
  TestEngine.running([summing({ period: 'hour', close: { count: 1 } })], { ...ON_EVENT_TIME, ...stream });

function wholesOf(events) {
  const sums = new Map();
  events.forEach(({ k, t, v }) => sums.set(`${k} ${t}`, (sums.get(`${k} ${t}`) ?? 0) + v));
  return [...sums];
}

const shown = (results) => results.map(({ k, sum, meta }) => [`${k} ${meta.start}`, sum]);

async function paged(engine, limit, query = '', cursor = '0') {
  const results = [];
  while (cursor !== null) {
    const { items, next } = await engine.ok('GET', `${RESULTS}?combine=true&limit=${limit}&cursor=${cursor}&${query}`);
    results.push(...items);
    cursor = next;
  }
  return shown(results);
}

test('pages and exports give each whole once, where its first part stands, over many blocks', async () => {
  const part = fc.record({
    k: fc.nat(1500).map((k) => `k${k}`),
    t: fc.nat(2).map((hour) => at(3600 * hour)),
    v: fc.nat(),
  });
  const events = fc.sample(part, { seed: 1, numRuns: 6000 });
  const engine = await running();
  for (let from = 0; from < events.length; from += 500) {
    await engine.send(...events.slice(from, from + 500));
  }

  expect(await paged(engine, 333)).toEqual(wholesOf(events));
  expect(await paged(engine, 1, 'group={"k":"k3"}')).toEqual(wholesOf(events.filter(({ k }) => k === 'k3')));
  expect(await paged(engine, 700, `from=${at(7200)}`)).toEqual(wholesOf(events.filter(({ t }) => t === at(7200))));
  const { text } = await engine.call('GET', `${RESULTS}/export?combine=true`);
  expect(
    shown(
      text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
    )
  ).toEqual(wholesOf(events));
});

test('a page has the parts that were released since the page before', async () => {
  const engine = await running();
  await engine.send({ k: 'A', t: at(0), v: 1 }, { k: 'B', t: at(0), v: 2 });
  const { next } = await engine.ok('GET', `${RESULTS}?combine=true&limit=1`);
  await engine.send({ k: 'A', t: at(0), v: 4 }, { k: 'B', t: at(0), v: 8 }, { k: 'C', t: at(0), v: 16 });
  expect((await paged(engine, 1, '', next)).map(([, sum]) => sum)).toEqual([10, 16]);
});

test('a whole whose first part has expired since it was listed stands where its next part does', async () => {
  const engine = await running({ retention: '90m' });
  await engine.send({ k: 'A', t: at(0), v: 1 });
  await engine.pass('1h');
  await engine.send({ k: 'B', t: at(0), v: 2 }, { k: 'A', t: at(0), v: 4 });
  expect((await paged(engine, 1)).map(([, sum]) => sum)).toEqual([5, 2]);
  await engine.pass('1h');
  expect((await paged(engine, 1)).map(([, sum]) => sum)).toEqual([2, 4]);
});

test('ten times the combined results read at most fifteen times the blocks', async () => {
  const blocksRead = async (count) => {
    const engine = await running();
    const keys = Array.from({ length: 2 * count }, (_, index) => (index < count ? index : (index * 7919) % count));
    for (let from = 0; from < keys.length; from += 200) {
      await engine.send(...keys.slice(from, from + 200).map((k) => ({ k, t: at(0), v: 1 })));
    }
    let read = 0;
    watchBlocks(engine.runtime.context.store, () => read++);
    expect(await paged(engine, 100)).toHaveLength(count);
    return read;
  };
  expect(await blocksRead(10_000)).toBeLessThan(15 * (await blocksRead(1000)));
}, 60_000);
