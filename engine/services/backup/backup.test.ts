import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { ADMIN_TOKEN, S, TestEngine, summing } from '../../testing/test-engine';

async function download(engine: TestEngine) {
  const answer = await fetch(`${engine.url}/v1/backup`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  const copy = Buffer.from(await answer.arrayBuffer());
  return (folder: string) => writeFileSync(join(folder, 'weir.db'), copy);
}

const copies: string[] = [];
afterEach(() => copies.splice(0).forEach((copy) => rmSync(copy, { recursive: true })));

async function copyFolder(engine: TestEngine) {
  const copy = mkdtempSync(join(tmpdir(), 'weir-'));
  copies.push(copy);
  await engine.stop();
  cpSync(engine.dataDir, copy, { recursive: true });
  await engine.restart();
  return (folder: string) => cpSync(copy, folder, { recursive: true });
}

async function restore(engine: TestEngine, fill: (folder: string) => void) {
  await engine.stop();
  rmSync(engine.dataDir, { recursive: true });
  mkdirSync(engine.dataDir);
  fill(engine.dataDir);
  await engine.restart();
}

/** Restores, sends the events and flushes. Gives the ids of the results, by group. */
async function live(engine: TestEngine, events, fill?: (folder: string) => void) {
  if (fill) {
    await restore(engine, fill);
  }
  await engine.send(...events);
  await engine.act('flush');
  return Object.fromEntries((await engine.results()).map(({ k, meta }) => [k, meta.id]));
}

const KINDS = {
  aggregate: summing(),
  window: { window: { type: 'count', size: 10, partitionBy: 'k' } },
  script: { script: { groupBy: 'k', code: 'function onEvent({ v }, session) { session.data = { v }; }' } },
};

describe.each([
  ['a backup', download],
  ["a stopped engine's folder", copyFolder],
])('after %s is restored', (_, save) => {
  it.each(Object.keys(KINDS))('a new or different result of the %s never has a used id', async (kind) => {
    const engine = await TestEngine.running([KINDS[kind]]);
    await engine.send({ k: 'open', v: 1 });
    const fill = await save(engine);
    const ids = [];
    for (const v of [2, 3, 4]) {
      const events = ['open', `new ${v}`].map((k) => ({ k, v }));
      ids.push(...Object.values(await live(engine, events, v > 2 ? fill : undefined)));
    }
    expect(new Set(ids).size).toBe(6);
  });

  it("a script's numbered records have new ids too", async () => {
    const code = 'function onEvent(event, session) { session.push(event); }';
    const engine = await TestEngine.running([{ script: { code } }]);
    await engine.send({ k: 'kept' });
    const fill = await save(engine);
    const [before, after] = [await live(engine, [{ k: 'A' }]), await live(engine, [{ k: 'B' }], fill)];
    expect(after.kept).toBe(before.kept);
    expect(after.B).not.toBe(before.A);
  });

  it('the id of a lost session names no other', async () => {
    const engine = await TestEngine.running([summing()]);
    const fill = await save(engine);
    const { lost } = await live(engine, [{ k: 'lost', v: 1 }]);
    await restore(engine, fill);
    await engine.send({ k: 'other', v: 1 });
    expect((await engine.call('GET', `${S}/streams/s/functions/f/sessions/${lost}`)).status).toBe(404);
    expect(await engine.act('delete', { ids: [lost] })).toMatchObject({ affected: 0 });
  });
});

test('a session that was open in a backup gives the same id again if it gives the same result', async () => {
  const engine = await TestEngine.running([summing()]);
  await engine.send({ k: 'idle', v: 1 }, { k: 'busy', v: 1 });
  const [{ id }] = await engine.sessions();
  const fill = await download(engine);
  const first = await live(engine, [{ k: 'busy', v: 2 }]);
  await engine.pass('1h');
  expect(await live(engine, [{ k: 'busy', v: 2 }], fill)).toEqual(first);
  expect(Object.values(first).map((each) => each.split('.')[0])).toContain(id);
});

test('a session keeps its id through restarts and an undo, and its result has that id', async () => {
  const engine = await TestEngine.running([summing()], {}, { settings: { compactAboveKb: 0 } });
  const ids = {};
  for (const k of 'ABC') {
    await engine.send({ k, v: 1 });
    ids[k] = (await engine.sessions(`search=${k}`)).find(({ group }) => group.k === k).id;
    await engine.restart();
  }
  const { activity } = await engine.act('delete', { ids: [ids.A] });
  await engine.restart();
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  expect(await live(engine, [{ k: 'B', v: 1 }])).toEqual(ids);
});
