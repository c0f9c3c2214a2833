import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { hashOfToken } from '../../services/access/tokens';
import { secretFor } from '../../services/secrets/secrets';
import { SqliteStore } from '../../store/sqlite/sqlite-store';
import { parseJson, stringifyJson } from '../../values/json';
import { ManualClock } from '../manual-clock';

import { FIRST_EVENTS, KEPT, openEngine, readingsOf } from './kept';

/** A format gets its store when it is released: see make.ts. */
const RELEASED_FORMATS = [1];

describe.each(RELEASED_FORMATS)('a store of format %i', (format) => {
  const expected = parseJson(readFileSync(join(__dirname, `format-${format}.json`), 'utf8'));
  // The result of the job that is under way is made after the store is opened, and so has the time of its last event.
  const [{ meta }] = expected.readings[`${KEPT}/streams/scripted/results`].items;
  meta.start = meta.lastEventAt;
  // Its id goes on with a digest where the store is a copy of one that has run.
  meta.id = expect.stringContaining(meta.id);
  const source = expected.readings[`${KEPT}/source`];
  source.yaml = source.yaml.replace('webhook:', 'send: difference, $&');
  // The two parts of "a" are revisions now. The last has the values that the two had when combined, and its own id.
  const [hourly, combined] = ['', '?combine=true'].map(
    (query) => expected.readings[`${KEPT}/streams/hourly/results${query}`]
  );
  const [
    {
      meta: { parts, ...wholeMeta },
      ...whole
    },
    other,
  ] = combined.items;
  hourly.items = combined.items = [
    other,
    { ...whole, meta: { ...wholeMeta, id: hourly.items[2].meta.id, revision: parts } },
  ];
  let dataDir;
  let engine;

  const open = async (folder) => {
    engine = await openEngine(folder, new ManualClock(expected.nowMs));
    await engine.runtime.settle();
  };
  const unpackInto = (folder) =>
    writeFileSync(join(folder, 'weir.db'), gunzipSync(readFileSync(join(__dirname, `format-${format}.db.gz`))));

  beforeEach(async () => {
    dataDir = mkdtempSync(join(tmpdir(), 'weir-'));
    unpackInto(dataDir);
    await open(dataDir);
  });

  afterEach(async () => {
    await engine.close();
    rmSync(dataDir, { recursive: true });
  });

  const resultsOf = async (stream) => (await engine.client.results('kept', stream)).items;

  it('shows what it showed, and finishes the job that was under way', async () => {
    expect(await readingsOf(engine.client)).toMatchObject(expected.readings);
    expect(await resultsOf('scripted')).toMatchObject([{ k: 'c', sum: 99, meta: { reason: 'operator' } }]);
  });

  it('shows the same after a kill between any two steps of its migration', async () => {
    const first = mkdtempSync(join(dataDir, 'first-'));
    const leftByKills = [];
    const spies = ['eraseLeftovers', 'commit'].map((step) => {
      const original = SqliteStore.prototype[step];
      return jest.spyOn(SqliteStore.prototype, step).mockImplementation(function (...args) {
        leftByKills.push(mkdtempSync(join(dataDir, 'killed-')));
        cpSync(first, leftByKills.at(-1), { recursive: true });
        return original.apply(this, args);
      });
    });
    await engine.close();
    unpackInto(first);
    await open(first);
    spies.forEach((spy) => spy.mockRestore());

    expect(leftByKills.length).toBeGreaterThan(2);
    for (const folder of leftByKills) {
      await engine.close();
      await open(folder);
      expect(await readingsOf(engine.client)).toMatchObject(expected.readings);
    }
  });

  it('remembers keys, ids, tokens, secrets and cursors', async () => {
    expect(await engine.send(FIRST_EVENTS, { idempotencyKey: 'first' })).toMatchObject({ replayed: true, accepted: 3 });
    await engine.send(FIRST_EVENTS);
    expect((await engine.client.streams('kept')).items[0].functions[0].events.duplicate).toBe(4);
    const state = await engine.runtime.state();
    expect(state.tokens.get(hashOfToken(expected.token))).toMatchObject({ role: 'Viewer' });
    expect(secretFor(engine.runtime.context.keys, state, 1, 'hook', 'example.com:443')).toBe('not a real secret');
    expect(await resultsOf('hourly')).toHaveLength(2);
    expect((await engine.client.call('GET', `${KEPT}/connectors`)).items).toMatchObject([{ name: 'out', lag: 1 }]);
  });

  it('lets a revision take the place of the parts that a leaf holds', async () => {
    await engine.send([{ id: 11, k: 'a', v: 1, t: '2024-06-01T11:55:00Z' }]);
    await engine.act('flush', 'hourly', { start: '2024-06-01T11:00:00Z' });
    await engine.runtime.settle();
    const { items } = await engine.client.call('GET', `${KEPT}/topologies/plans/nodes?level=customer`);
    expect(stringifyJson(items)).toContain('"total":12345678901234567907.3');
  });

  it('goes on from its trash, rejected events, held sessions and buffers', async () => {
    const { client, act } = engine;
    await client.call('POST', `${KEPT}/sessions/undo`, { json: { activity: expected.deletion } });
    const mended = { ids: [1], event: { id: 4, k: 'b', v: 33, t: '2024-06-01T12:02:00Z' } };
    await client.call('POST', `${KEPT}/streams/usage/rejected/resend`, { json: mended });
    await client.endBackfill('kept', 'may');
    await act('flush', 'hourly');
    await act('flush', 'delayed');

    expect(
      (await resultsOf('hourly')).slice(2).map(({ k, sum, distinct, meta }) => [k, sum, distinct, meta.reason])
    ).toEqual([
      ['c', 64, 1, 'end'],
      ['a', 32, 1, 'operator'],
      ['b', 100, 2, 'operator'],
      ['c', 35, 1, 'operator'],
    ]);
    expect((await resultsOf('delayed')).map(({ events }) => events.map(({ id }) => id))).toEqual([
      [1, 2, 3, 5],
      [6, 7, 8, 9],
      [10, 4],
    ]);
  });
});
