import { Database } from '../../engine/store/postgres/database';
import { PostgresStore } from '../../engine/store/postgres/postgres-store';
import { STORE_SCHEMA } from '../../engine/store/postgres/schema';
import { SpaceClaim, spaceNamed } from '../../engine/store/postgres/space';
import { describeStore } from '../../engine/store/testing/store-suite';

import { startPostgres } from './servers/postgres';

let database: Database;

beforeAll(async () => {
  database = new Database({ url: (await startPostgres()).url, silenceMs: 60_000 });
});
afterAll(() => database.close());

async function emptyDatabase() {
  await database.sql('DROP SCHEMA IF EXISTS weir CASCADE');
  await database.prepare(STORE_SCHEMA);
}

async function claim(name = 'one') {
  return new PostgresStore(await SpaceClaim.take(database, await spaceNamed(database, name), 'test'));
}

const put = (text) => [{ type: 'putRecord', kind: 'kind', id: text, content: Buffer.from(text) }];
const stored = async (store) => (await store.records('kind')).map(String);

describeStore('the PostgreSQL store', async () => {
  await emptyDatabase();
  return claim;
});

describe('spaces', () => {
  beforeEach(emptyDatabase);

  it('keeps stores apart', async () => {
    const [one, other] = await Promise.all([claim('one'), claim('other')]);
    await one.commit(put('mine'));
    expect([await stored(one), await stored(other)]).toEqual([['mine'], []]);
  });

  it('lets only one of two stores take an idempotency key', async () => {
    const receipt = { type: 'putReceipt', owner: 'stream', key: 'key', digest: '', answer: '', atMs: 1 };
    const stores = await Promise.all([claim('one'), claim('other')]);
    const outcomes = await Promise.allSettled(stores.map((store) => store.commit([receipt])));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  it('refuses the commits of a holder that has been taken over', async () => {
    const old = await claim();
    const current = await claim();
    await expect(old.commit(put('stale'))).rejects.toThrow('another engine has taken over');
    expect([old.space.lost.aborted, await stored(current)]).toEqual([true, []]);
  });

  it('takes over from a holder that stands still in the middle of a commit', async () => {
    const old = await claim();
    let current;
    await expect(old.commit(put('half done'), [async () => (current = await claim())])).rejects.toThrow();
    await current.commit(put('new'));
    expect(await stored(current)).toEqual(['new']);
  });

  it('notices a database that has lost a commit', async () => {
    const store = await claim();
    await store.commit(put('lost'));
    await database.sql('UPDATE weir.spaces SET commits = commits - 1');
    await expect(store.commit(put('next'))).rejects.toThrow();
  });

  it('refuses the tables of a newer Weir', async () => {
    await database.sql('UPDATE weir.format SET version = 99');
    await expect(database.prepare(STORE_SCHEMA)).rejects.toThrow('format 99, from a newer Weir');
  });
});
