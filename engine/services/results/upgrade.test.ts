import { brotliCompressSync } from 'node:zlib';

import { resultsLedger } from '../../partition/ledgers';
import { isFormat1 } from '../../results/block/format-1';
import { saveResults } from '../../results/storage';
import { checked, encode } from '../../store/encoding';
import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';

import { readBlocks } from './stored-block';
import { upgradeResults } from './upgrade';

async function all(items) {
  const list = [];
  for await (const item of items) {
    list.push(item);
  }
  return list;
}

/** Its 30 results take three blocks of today's size, and lie in two of format 1. */
async function withOldBlocks() {
  const values = { urls: { op: 'distinct', field: 'url' } };
  const engine = await TestEngine.running([summing({ period: 'hour', close: { count: 10 }, values })], ON_EVENT_TIME);
  await engine.send(
    ...Array.from({ length: 300 }, (_, v) => ({ k: v % 15, t: at(0), v, url: String(v).padStart(9000, 'é') }))
  );
  const hosted = await engine.runtime.hosted(1, 'test');
  const ledger = hosted.ledger(resultsLedger(hosted.solution.stream('s')));
  const { store } = engine.runtime.context;
  const results = (await all(readBlocks(store, ledger, {}))).flatMap((block) =>
    Array.from({ length: block.length }, (_, row) => block.result(row))
  );
  const [{ fromMs, toMs, atMs }] = await all(store.heads(ledger));
  const old = (from, last, packLines) => {
    const some = results.slice(from, last);
    const [recipes, saved] = saveResults(some);
    const lines = packLines(some.map(({ json }) => json).join('\n'));
    const content = encode([lines, [recipes, saved.map(([, ...rest]) => ['', ...rest])]]);
    return { type: 'putBlock', ledger, last, count: last - from, fromMs, toMs, atMs, content };
  };
  const answers = () =>
    Promise.all(
      ['?cursor=20', '?combine=true', '/export?format=csv'].map(
        async (query) => (await engine.call('GET', `${S}/streams/s/results${query}`)).text
      )
    );
  const before = await answers();
  await store.commit([{ type: 'dropLedger', ledger }, old(0, 2, String), old(2, 30, brotliCompressSync)]);
  return { engine, ledger, answers, before };
}

test('blocks of format 1 read the same before and after they are rewritten, and get no tag', async () => {
  const { engine, ledger, answers, before } = await withOldBlocks();
  expect(await answers()).toEqual(before);

  await engine.restart();
  await engine.runtime.settle();
  const { store } = engine.runtime.context;
  const blocks = await all(store.blocks(ledger));
  expect(blocks.length).toBeGreaterThan(2);
  expect(blocks.filter(({ content }) => isFormat1(checked(content)))).toEqual([]);
  expect(new Set((await all(readBlocks(store, ledger, {}))).map(({ tag }) => tag))).toEqual(new Set([null]));
  expect(await answers()).toEqual(before);
}, 30_000);

test('a read that is under way misses nothing of a block that is split meanwhile', async () => {
  const { engine, ledger } = await withOldBlocks();
  const reading = readBlocks(engine.runtime.context.store, ledger, {});
  const { value: first } = await reading.next();
  engine.runtime.addTasks(upgradeResults());
  await engine.runtime.settle();
  const rest = await all(reading);
  expect(
    [first, ...rest].flatMap((block) => Array.from({ length: block.length }, (_, row) => block.first + row))
  ).toEqual(Array.from({ length: 30 }, (_, row) => row + 1));
}, 30_000);
