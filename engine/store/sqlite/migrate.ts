import AsyncDatabase from 'libsql/promise';

import { FORMAT_VERSION } from '../encoding';
import type { Change, Migration, Rewriter } from '../migration';

import { valueOf } from './inspect';
import { CONNECTION_SETTINGS, type Connection } from './open';

/** A row of `ledgers` says that the file may still hold what a migration has replaced. */
const LEFTOVERS = "owner = 'sqlite' AND name = 'leftovers'";
const NOTE_LEFTOVERS = "INSERT OR REPLACE INTO ledgers VALUES ('sqlite', 'leftovers', 1)";

function rewriterOn(connection: Connection): Rewriter {
  const rewrite = async (table: string, where: string, parameter: string, change: Change): Promise<void> => {
    const read = connection.prepare(`SELECT content FROM ${table} WHERE rowid = ?`).raw();
    const write = connection.prepare(`UPDATE ${table} SET content = ? WHERE rowid = ?`);
    const rows = connection.prepare(`SELECT rowid FROM ${table} WHERE ${where}`).raw().all([parameter]);
    for (const [rowid] of rows as Array<[number]>) {
      const [content] = read.get([rowid]) as [Buffer];
      const changed = change(content);
      if (changed) {
        write.run([changed, rowid]);
      }
    }
  };
  return {
    records: (kind, change) => rewrite('records', 'kind = ?', kind, change),
    blocks: (prefix, change) => rewrite('blocks', 'instr(name, ?) = 1', prefix, change),
  };
}

export async function migrate(connection: Connection, migration: Migration): Promise<void> {
  if (valueOf(connection, 'PRAGMA user_version') === FORMAT_VERSION) {
    return;
  }
  connection.exec('BEGIN IMMEDIATE');
  try {
    await migration(rewriterOn(connection));
    connection.exec(`${NOTE_LEFTOVERS}; PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
  } catch (error) {
    if (connection.inTransaction) {
      connection.exec('ROLLBACK');
    }
    throw error;
  }
}

/** Old rows stay readable in free pages, between the rows of others and in the log, until the file is written afresh. */
export async function eraseLeftovers(connection: Connection, path: string): Promise<void> {
  if (valueOf(connection, `SELECT count(*) FROM ledgers WHERE ${LEFTOVERS}`) === 0) {
    return;
  }
  const background = new AsyncDatabase(path, {});
  try {
    await background.exec(`${CONNECTION_SETTINGS} PRAGMA temp_store = FILE; VACUUM`);
  } finally {
    // Also after a failure, to give back the room that the attempt took.
    await background.exec('PRAGMA wal_checkpoint(TRUNCATE)').finally(() => background.close());
  }
  if (valueOf(connection, 'PRAGMA wal_checkpoint(TRUNCATE)') !== 0) {
    throw new Error('another program is reading it');
  }
  connection.exec(`DELETE FROM ledgers WHERE ${LEFTOVERS}`);
}
