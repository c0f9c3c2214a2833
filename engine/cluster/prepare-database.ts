import { setTimeout as sleep } from 'node:timers/promises';

import type { Keys } from '../partition/secret-keys';
import { migrateRecords } from '../services/upgrade/records';
import type { Database, Sql } from '../store/postgres/database';
import { StoreRefusal } from '../store/store';

import { CLUSTER_SCHEMA } from './schema';

const LOOKS = 10;

/** An earlier version would misread the new format, and add to it in the old. One that was killed soon falls silent. */
async function awaitEarlierEngines(sql: Sql, silenceMs: number): Promise<void> {
  const heard = "SELECT url FROM weir.engines WHERE heard_at > clock_timestamp() - $1 * interval '1 millisecond'";
  for (let looks = 0; ; looks++) {
    const running = await sql<{ url: string }>(heard, silenceMs);
    if (running.length === 0) {
      return;
    }
    if (looks > LOOKS) {
      throw new StoreRefusal(
        `It has an earlier format, and engines of an earlier version still use it (${running.map(({ url }) => url).join(', ')}). ` +
          'Stop them all, and then start this version. The database was left as it is.'
      );
    }
    await sleep(silenceMs / LOOKS);
  }
}

export function prepareDatabase(database: Database, keys: Keys, failoverAfterMs: number): Promise<void> {
  return database.prepare(CLUSTER_SCHEMA, async (rewriter, sql) => {
    await awaitEarlierEngines(sql, failoverAfterMs);
    await migrateRecords(keys)(rewriter);
  });
}
