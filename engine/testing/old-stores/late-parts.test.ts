import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { startReceiver } from '../../connectors/testing/receiver';
import { settled } from '../../connectors/testing/states';
import { putRecord, readRecords } from '../../partition/records';
import { SqliteStore } from '../../store/sqlite/sqlite-store';
import { ManualClock } from '../manual-clock';

import { openEngine } from './kept';
import { LATE, LateSolution, expectConverted, expectRevised } from './late';

/** Soon after make-late.ts has made it. */
const NOW_MS = Date.parse('2027-01-02T16:00:00Z');

let root;
let engine;
let late: LateSolution;

function unpack() {
  const folder = mkdtempSync(join(root, 'store-'));
  writeFileSync(join(folder, 'weir.db'), gunzipSync(readFileSync(join(__dirname, 'format-1-late.db.gz'))));
  return folder;
}

async function open(folder = unpack(), options = {}) {
  await engine?.close();
  engine = await openEngine(folder, new ManualClock(NOW_MS), options);
  late = new LateSolution((method, path, json) => engine.client.call(method, path, { json }));
}

beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'weir-'))));

afterEach(async () => {
  await engine.close();
  engine = undefined;
  rmSync(root, { recursive: true });
});

const yamlNow = async () => (await late.call('GET', '/source')).yaml;
const save = (yaml, query = '') => late.call('PUT', `/source${query}`, { yaml, tables: [] });
const withReceiver = (yaml, { url }) => yaml.replace("http://127.0.0.1:9/', tokenSecret: absent", `${url}'`);

describe('the results of format 1', () => {
  it('become revisions, which late events go on from, through edits and restarts', async () => {
    const folder = unpack();
    await open(folder);
    await expectConverted(late);
    await save((await yamlNow()).replace('fee * 0.2', 'fee * 0.5').replace('99 +', '999 +'));
    await open(folder);
    await expectRevised(late);
  });

  it('are the same after a kill between any two commits of the upgrade', async () => {
    const first = unpack();
    const leftByKills = [];
    const { commit } = SqliteStore.prototype;
    const spy = jest.spyOn(SqliteStore.prototype, 'commit').mockImplementation(function (writes) {
      leftByKills.push(mkdtempSync(join(root, 'killed-')));
      cpSync(first, leftByKills.at(-1), { recursive: true });
      return commit.call(this, writes);
    });
    await open(first);
    spy.mockRestore();

    expect(leftByKills.length).toBeGreaterThan(10);
    for (const folder of leftByKills) {
      await open(folder);
      await expectConverted(late);
      await expectRevised(late);
    }
  }, 180_000);

  it.each(['before', 'after'])('count once where a rejected part is re-sent %s a late event', async (when) => {
    await open();
    await engine.client.putTable('late', 'regions', { body: 'k,region\nc,west\n', contentType: 'text/csv' });
    const resend = async () => {
      const ids = (await late.items('/streams/placed/rejected')).map(({ id }) => id);
      return ids.length > 0 && late.call('POST', '/streams/placed/rejected/resend', { ids });
    };
    await (when === 'before' && resend());
    expect((await late.results('placed', 'c')).map(({ units }) => units)).toEqual(when === 'before' ? [560] : []);
    await late.send(['c', 1]);
    await late.flush('billed/f');
    await resend();
    expect(await late.results('placed', 'c')).toMatchObject([{ units: 561, fee: 610, region: 'west' }]);
    const ids = (await late.results('placed', 'c', 'combine=false')).map(({ meta }) => meta.id);
    expect(ids).toEqual(Array.from(new Set(ids), () => expect.stringMatching(/^[\da-f]{16}-/)));
  });

  it.each([
    ['chained', '2024-03-02', true],
    ['chained', '2024-03-03', false],
    ['chained', '2024-02-28', false],
    ['unkept', '2024-03-02', true],
    ['unkept', '2027-01-03', false],
    ['filtered', '2024-03-02', true],
    ['filtered', '2027-01-03', false],
    ['billed', '2024-03-05', false],
  ])('leave a late result of %s for %s partial only if a part may be missing: %s', async (stream, day, isPartial) => {
    await open();
    await late.flush(`${stream}/f`);
    await save(
      (await yamlNow()).replace('retention: 0', 'retention: 1d').replace(/ +- \{ name: g,.*\n/, ''),
      '?flush=true'
    );
    await late.send(['d', 1000, day]);
    await late.flush(`${stream}/f`);
    expect(
      (await late.results(stream, 'd')).filter(({ units }) => units === 1000).map(({ meta }) => meta.partial ?? false)
    ).toEqual([isPartial]);
  });

  it('are revised by a session that comes back from the trash', async () => {
    await open();
    const { id } = (await late.items('/activity')).find(({ action }) => action === 'delete');
    await late.call('POST', '/sessions/undo', { activity: id });
    await late.flush('billed/f');
    expect((await late.results('billed', 'a')).find(({ units }) => units < 100)).toMatchObject({
      units: 87,
      fee: 57.7,
      meta: { revision: 2 },
    });
  });
});

describe('parts from before and after an edit in format 1', () => {
  let edited: LateSolution;
  const shown = async (stream, field = 'units') =>
    (await edited.items(`/streams/${stream}/results`)).map((each) => [
      each[field],
      each.meta.revision,
      each.meta.partial ?? false,
    ]);
  const sendLate = async (stream) => {
    await edited.send(['a', 3]);
    await edited.flush(`${stream}/f`);
  };

  beforeEach(async () => {
    await open();
    edited = new LateSolution(
      (method, path, json) => engine.client.call(method, path, { json }),
      '/v1/solutions/edited'
    );
  });

  it.each([
    ['keep functions that are gone', 'reshaped', 'fee', [[130, 2, false]], [[133, 3, false]]],
    [
      'stay apart where a value means something else',
      'unlike',
      'units',
      [
        [100, 1, false],
        [20, 1, true],
      ],
      [
        [100, 1, false],
        [20, 2, true],
      ],
    ],
    ['join those of an aggregate that had another name', 'renamed', 'units', [[120, 2, false]], [[123, 3, false]]],
    ['join where a time window gave the period', 'windowed', 'units', [[120, 2, false]], [[123, 3, false]]],
    [
      'are not revised where a later aggregate has let go of them',
      'feeding',
      'units',
      [[120, 2, false]],
      [
        [120, 2, false],
        [3, 1, true],
      ],
    ],
  ])('%s', async (_, stream, field, converted, revised) => {
    expect(await shown(stream, field)).toEqual(converted);
    await sendLate(stream);
    expect(await shown(stream, field)).toEqual(revised);
  });

  it('are revised through a stream that kept none, whose output gets only the difference', async () => {
    const receiver = await startReceiver();
    const { yaml } = await edited.call('GET', '/source');
    const output = `outputs: [{ name: out, send: difference, webhook: { url: '${receiver.url}' } }]`;
    await edited.call('PUT', '/source', { yaml: yaml.replace('retention: 0', `$&\n    ${output}`), tables: [] });
    await sendLate('brief');
    await settled(edited, 'out');
    expect(receiver.taken).toMatchObject([{ units: 3, fee: 3, meta: { previous: { fee: 130 } } }]);
    expect([await shown('archived', 'fee'), await shown('retimed', 'fee')]).toEqual(Array(2).fill([[133, 3, false]]));
  });
});

describe('an output of format 1', () => {
  /** The fees of the parts that it had delivered, by group. */
  const RECEIVED = { a: 1249 + 57 + 149, b: 109 + 109, c: 549 + 109, d: 0 };

  it('brings the total of a receiver that adds up to that of the wholes', async () => {
    await open();
    const receiver = await startReceiver();
    await save(withReceiver(await yamlNow(), receiver));
    await settled(late, 'billing');
    expect(receiver.taken).toMatchObject([
      { k: 'a', units: 100, fee: 1309 - 1249 - 149, meta: { id: expect.stringMatching(/-8$/), count: 1, revision: 3 } },
      { k: 'd', units: 10, fee: 109 },
    ]);

    for (const event of [
      ['a', 10],
      ['c', 1],
      ['c', 2],
    ]) {
      await late.send(event);
      await late.flush('billed/f');
    }
    await settled(late, 'billing');
    const fees = (results, k) => results.reduce((sum, each) => sum + (each.k === k ? each.fee : 0), 0);
    const results = await late.items('/streams/billed/results');
    for (const [k, received] of Object.entries(RECEIVED)) {
      expect([k, received + fees(receiver.taken, k)]).toEqual([k, fees(results, k)]);
    }
  });

  it('is not changed by a definition that says nothing of it, also under another name', async () => {
    await open();
    const stored = await yamlNow();
    const old = stored.replace('send: difference, ', '');
    await save(old);
    expect(await yamlNow()).toBe(stored);
    await expect(save(`${old}# Edited.`)).rejects.toMatchObject({
      status: 409,
      message: expect.stringMatching(/"billing" of the stream "billed".*"send: difference"/),
    });
    await expect(save(old.replace('name: billing', 'name: invoices'))).rejects.toThrow('"invoices"');

    await save(stored.replace('send: difference', 'send: whole'));
    await save(old);
    await late.call('POST', '/rollback', { to: 2 });
    expect(await yamlNow()).toBe(stored);
    await expect(late.call('POST', '/rollback', { to: 4 })).rejects.toThrow('"billing"');
  });

  it('goes on with differences while its provisioned file stays as it was', async () => {
    const [folder, solutionsDir] = [unpack(), mkdtempSync(join(root, 'solutions-'))];
    const store = new SqliteStore(folder);
    const [record] = await readRecords(store, 'solution');
    await store.commit([putRecord('solution', record.uid, { ...record, file: 'late.yaml' })]);
    await store.close();
    const warnings = async () =>
      (await engine.client.call('GET', '/v1/status')).warnings.filter((text) => text.includes('late.yaml'));

    writeFileSync(join(solutionsDir, 'late.yaml'), record.text);
    await open(folder, { solutionsDir });
    expect([await warnings(), await yamlNow()]).toEqual([[], expect.stringContaining('send: difference')]);
    expect(await engine.client.call('GET', `${LATE}/source`)).toMatchObject({ revision: 2 });

    writeFileSync(join(solutionsDir, 'late.yaml'), record.text.replace('99 +', '98 +'));
    await open(folder, { solutionsDir });
    expect([await warnings(), await yamlNow()]).toEqual([
      [expect.stringContaining('"billing"')],
      expect.stringContaining('99 +'),
    ]);
  });
});
