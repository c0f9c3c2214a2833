import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { putRecord, readRecords } from '../../partition/records';
import { SqliteStore } from '../../store/sqlite/sqlite-store';
import { ManualClock } from '../manual-clock';

import { openEngine } from './kept';

/** Soon after make-durations.ts has made it. */
const NOW_MS = Date.parse('2027-01-02T18:31:00Z');
const WRITTEN = readFileSync(join(__dirname, 'durations.yaml'), 'utf8');

let root;
let engine;

const call = (method, path, json?) => engine.client.call(method, `/v1/solutions/durations${path}`, { json });
const save = (yaml, query = '') => call('PUT', `/source${query}`, { yaml, tables: [] });
const send = (...events) =>
  call(
    'POST',
    '/streams/usage/events',
    events.map(([t, v]) => ({ t: `2024-${t}:00:00Z`, v }))
  );

async function open(file?: string) {
  await engine?.close();
  const solutionsDir = join(root, 'solutions');
  rmSync(solutionsDir, { recursive: true, force: true });
  mkdirSync(solutionsDir);
  void (file && writeFileSync(join(solutionsDir, 'durations.yaml'), file));
  engine = await openEngine(root, new ManualClock(NOW_MS), { solutionsDir });
  return (await engine.client.call('GET', '/v1/status')).warnings;
}

async function released(stream) {
  await call('POST', '/sessions/flush', { targets: [{ stream, function: 'f' }] });
  const { items } = await call('GET', `/streams/${stream}/results`);
  return items.map(({ meta, sum }) => [meta.start.slice(5, 13), sum ?? meta.count, meta.revision].join(' ')).sort();
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'weir-'));
  writeFileSync(join(root, 'weir.db'), gunzipSync(readFileSync(join(__dirname, 'format-1-durations.db.gz'))));
});

afterEach(async () => {
  await engine.close();
  engine = undefined;
  rmSync(root, { recursive: true });
});

it('keeps the bounds of sessions and results while the provisioned file stays as it was', async () => {
  expect(await open(WRITTEN)).toEqual([]);
  const { yaml } = await call('GET', '/source');
  expect(yaml.match(/align: utc/g)).toHaveLength(3);
  expect(yaml.replace(/align: utc(, |\n *)/g, '')).toBe(WRITTEN);

  await send(['06-06T23', 4], ['06-17T23', 40]);
  expect(await open(WRITTEN)).toEqual([]);
  expect(await released('daily')).toEqual(['06-06T00 7 2', '06-17T00 70 1']);
  expect(await released('weekly')).toEqual(['06-06T00 7 2', '06-13T00 70 1']);
  expect(await released('buffered')).toContain('06-17T00 3 1');
});

it('runs on as it was, and says why, when that file changes without saying which bounds it means', async () => {
  const changed = WRITTEN.replace('From midnight', 'Since midnight');
  expect(await open(changed)).toEqual([expect.stringMatching(/daily\/f, weekly\/f, buffered\/f count from 1970/)]);
  expect(await released('daily')).toEqual(['06-06T00 3 1', '06-17T00 30 1']);
});

it('takes the same file again, and moves the bounds only when it is told to, and not under open sessions', async () => {
  const store = new SqliteStore(root);
  const [record] = await readRecords(store, 'solution');
  await store.commit([putRecord('solution', record.uid, { ...record, file: null })]);
  await store.close();
  await open();
  const { yaml } = await call('GET', '/source');
  expect(await save(WRITTEN)).toMatchObject({ revision: 1 });
  expect(await call('GET', '/source')).toMatchObject({ yaml });
  await expect(save(`${WRITTEN}# Edited.`, '?flush=true')).rejects.toThrow('write "align: utc" to go on as before');

  const local = yaml.replaceAll('align: utc', 'align: zone');
  await expect(save(local)).rejects.toThrow(/align/);
  await save(local, '?flush=true');
  await save(WRITTEN);
  await send(['06-20T01', 1]);
  expect(await released('daily')).toEqual(['06-06T00 3 1', '06-17T00 30 1', '06-19T04 1 1']);
});
