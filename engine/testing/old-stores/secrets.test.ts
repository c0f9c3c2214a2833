import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { folderKeys } from '../../services/secrets/key-sources';
import { migrateRecords } from '../../services/upgrade/records';
import { secretFor } from '../../services/secrets/secrets';
import { SqliteStore } from '../../store/sqlite/sqlite-store';
import { ManualClock } from '../manual-clock';
import { TestEngine } from '../test-engine';

// The last version of format 1 wrote this store. It has hooks.yaml after two revisions with other URLs, the sessions of
// "a" (1) and, in the trash, "b" (2), the ids 1 to 3, a rejected event, and the secret "kept". A solution and a secret
// were deleted, and "kept" was replaced. Every value that is to be hidden begins with "plain-".
const STORE = gunzipSync(readFileSync(join(__dirname, 'format-1-secrets.db.gz')));
const MADE_AT_MS = Date.parse('2027-01-02T08:22:00Z');
const DELETION = 3;
const HOOKS = '/v1/solutions/hooks';

let dataDir;

beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'weir-'));
  writeFileSync(join(dataDir, 'weir.db'), STORE);
});
afterEach(() => rmSync(dataDir, { recursive: true }));

const filesInTheClear = () =>
  readdirSync(dataDir).filter((name) => readFileSync(join(dataDir, name)).includes('plain-'));

async function expectWholeAndSealed() {
  const engine = await TestEngine.start({ dataDir, clock: new ManualClock(MADE_AT_MS) });
  expect(filesInTheClear()).toEqual([]);
  expect((await engine.call('GET', '/v1/backup')).text).not.toContain('plain-');

  await engine.restart();
  const { runtime } = engine;
  expect(secretFor(runtime.context.keys, await runtime.state(), 1, 'kept', 'example.com:443')).toBe('plain-kept');
  expect(await engine.ok('GET', `${HOOKS}/source`)).toMatchObject({
    revision: 3,
    yaml: readFileSync(join(__dirname, 'hooks.yaml'), 'utf8').replace('webhook:', 'send: difference\n        $&'),
  });

  await engine.ok('POST', `${HOOKS}/sessions/undo`, { activity: DELETION });
  await engine.ok('POST', `${HOOKS}/streams/s/events`, [{ id: 1, k: 'a', v: 1 }]);
  await engine.ok('POST', `${HOOKS}/streams/s/rejected/resend`, { ids: [1], event: { id: 3, k: 'a', v: 4 } });
  await engine.ok('POST', `${HOOKS}/sessions/flush`, { targets: [{ stream: 's', function: 'f' }] });
  const { items } = await engine.ok('GET', `${HOOKS}/streams/s/results`);
  expect(Object.fromEntries(items.map(({ k, sum }) => [k, sum]))).toEqual({ a: 5, b: 2 });
  await engine.stop();
}

describe('a store of format 1 with secrets and webhooks', () => {
  it('opens whole, and no file keeps a plain copy, not of deleted ones either', async () => {
    expect(['kept', 'replaced', 'deleted', 'first', 'gone'].filter((name) => !STORE.includes(`plain-${name}`))).toEqual(
      []
    );
    await expectWholeAndSealed();
  });

  it('is migrated afresh after a migration that did not end', async () => {
    const store = new SqliteStore(dataDir);
    const cutShort = async (rewriter) => {
      await migrateRecords(folderKeys(dataDir, {}))(rewriter);
      throw new Error('cut short');
    };
    await expect(store.migrate(cutShort)).rejects.toThrow('cut short');
    await store.close();
    await expectWholeAndSealed();
  });

  it('erases the plain copies at the next start, if it was stopped right after the migration', async () => {
    const store = new SqliteStore(dataDir);
    await store.migrate(migrateRecords(folderKeys(dataDir, {})));
    await store.close();
    expect(filesInTheClear()).toContain('weir.db');
    await expectWholeAndSealed();
  });
});
