import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';

import { prepareDatabase } from '../../engine/cluster/prepare-database';
import { readRecords } from '../../engine/partition/records';
import { clusterKeys } from '../../engine/services/secrets/key-sources';
import { migrateRecords } from '../../engine/services/upgrade/records';
import { secretFor } from '../../engine/services/secrets/secrets';
import { revealUrls } from '../../engine/services/secrets/urls';
import { Database } from '../../engine/store/postgres/database';
import { PostgresStore } from '../../engine/store/postgres/postgres-store';
import { sharedSpace, spaceNamed } from '../../engine/store/postgres/space';
import { LateSolution, expectConverted, expectRevised } from '../../engine/testing/old-stores/late';

import { Cluster, PATIENCE_MS, persistently } from './testing/cluster';

const oldStores = (name) => readFileSync(path.join(__dirname, '../../engine/testing/old-stores', name));

const dumpOf = (name) =>
  gunzipSync(oldStores(name))
    .toString()
    .replace(/^(\\|SET |SELECT pg_catalog.set_config).*/gm, '');

// The pg_dump of a cluster of format 1, with two partitions and the same contents as the store of secrets.test.ts there.
const DUMP = dumpOf('format-1-secrets.sql.gz');
const HOOKS_YAML = String(oldStores('hooks.yaml')).replace('webhook:', 'send: difference\n        $&');
const FAILOVER_MS = 200;
const TOKEN_KEYS = clusterKeys('the-admin-token', {});

let cluster: Cluster;
let database: Database;

beforeAll(async () => {
  cluster = await Cluster.start({ WEIR_PARTITIONS: '2' });
  database = new Database({ url: cluster.postgres.url, silenceMs: 60_000 });
}, PATIENCE_MS);
beforeEach(() => database.sql(`DROP SCHEMA IF EXISTS weir CASCADE; ${DUMP}`));
afterAll(() => database.close());

const format = async () => (await database.sql('SELECT version FROM weir.format'))[0].version;
const recordsOf = async (space, kind) =>
  readRecords(new PostgresStore(sharedSpace(database, await spaceNamed(database, space))), kind);

async function inTheClear() {
  const rows = await database.sql(`SELECT DISTINCT name FROM (
    SELECT kind AS name, content FROM weir.records UNION ALL SELECT name, content FROM weir.blocks
    UNION ALL SELECT 'log', content FROM weir.log UNION ALL SELECT 'chunks', content FROM weir.chunks
  ) AS all_rows WHERE position('plain-' IN content) > 0 ORDER BY 1`);
  return rows.map(({ name }) => name);
}

async function expectWholeAndSealed(keys = TOKEN_KEYS) {
  expect([await format(), await inTheClear()]).toEqual([2, []]);
  const secrets = new Map((await recordsOf('home', 'secret')).map((secret) => [`1/${secret.name}`, secret]));
  expect(secretFor(keys, { secrets }, 1, 'kept', 'example.com:443')).toBe('plain-kept');
  const [solution] = await recordsOf('home', 'solution');
  expect(revealUrls(keys, solution).text).toBe(HOOKS_YAML);
  expect(await recordsOf('default/1', 'solution')).toMatchObject([{ revision: 3, source: solution.source }]);
}

describe('a database of format 1', () => {
  it('is sealed once, however many engines start together', async () => {
    expect(await inTheClear()).toEqual(['revisions', 'secret', 'solution', 'trash/1']);
    await Promise.all([1, 2, 3, 4].map(() => prepareDatabase(database, TOKEN_KEYS, FAILOVER_MS)));
    await expectWholeAndSealed();
  });

  it('stays as it was if the connection is lost halfway, and is migrated by the next engine', async () => {
    const dying = database.prepare('', async (rewriter, sql) => {
      await migrateRecords(TOKEN_KEYS)(rewriter);
      await sql('SELECT pg_terminate_backend(pg_backend_pid())');
    });
    await expect(dying).rejects.toThrow('terminating connection');
    expect([await format(), await inTheClear()]).toEqual([1, ['revisions', 'secret', 'solution', 'trash/1']]);
    await prepareDatabase(database, TOKEN_KEYS, FAILOVER_MS);
    await expectWholeAndSealed();
  });

  it('is left alone while an earlier version runs, and migrated once that has fallen silent', async () => {
    await database.sql(
      "INSERT INTO weir.engines VALUES ('old', 'http://old:7464', 'default', '{}', '{}', '{}', now() + interval '1 hour')"
    );
    await expect(prepareDatabase(database, TOKEN_KEYS, FAILOVER_MS)).rejects.toThrow(
      '(http://old:7464). Stop them all'
    );
    expect(await format()).toBe(1);
    await database.sql('UPDATE weir.engines SET heard_at = now()');
    await prepareDatabase(database, TOKEN_KEYS, FAILOVER_MS);
    await expectWholeAndSealed();
  });

  it(
    'goes on in engines that have no key but the admin token, and then with a key of their own',
    async () => {
      const HOOKS = '/v1/solutions/hooks';
      const call = (method, path, json = undefined) =>
        persistently(() => cluster.engines[0].client.call(method, path, { json }));
      const stopAll = () => Promise.all([...cluster.engines].map((engine) => engine.stop('SIGTERM')));
      await Promise.all([cluster.join(), cluster.join()]);
      await cluster.settled();
      expect((await call('GET', `${HOOKS}/source`)).yaml).toBe(HOOKS_YAML);
      await call('POST', `${HOOKS}/streams/s/events`, [{ id: 1, k: 'a', v: 1 }]);
      await call('POST', `${HOOKS}/streams/s/rejected/resend`, { ids: [1], event: { id: 3, k: 'a', v: 4 } });
      await call('POST', `${HOOKS}/sessions/flush`, { targets: [{ stream: 's', function: 'f' }] });
      expect((await call('GET', `${HOOKS}/streams/s/results`)).items).toMatchObject([{ k: 'a', sum: 5 }]);
      await stopAll();

      const secretKey = 'a-key-of-their-own';
      await cluster.join([], { WEIR_SECRET_KEY: secretKey });
      await call('GET', HOOKS);
      await stopAll();
      await expectWholeAndSealed(clusterKeys('another-admin-token', { secretKey }));
    },
    PATIENCE_MS
  );
});

test(
  'the parts of format 1 become revisions at home, and each partition goes on from those of its groups',
  async () => {
    await database.sql(`DROP SCHEMA weir CASCADE; ${dumpOf('format-1-late.sql.gz')}`);
    await Promise.all([cluster.join(), cluster.join()]);
    await cluster.withLogs(async () => {
      await cluster.settled();
      const late = new LateSolution((method, path, json) =>
        persistently(() => cluster.engines[0].client.call(method, path, { json }))
      );
      await expectConverted(late);
      await expectRevised(late);
    });
  },
  PATIENCE_MS
);
