import { Pool, type PoolClient, TypeOverrides, escapeLiteral, types } from 'pg';

import { FORMAT_VERSION } from '../encoding';
import type { Rewriter } from '../migration';
import { StoreRefusal } from '../store';

import { rewriterOn } from './migrate';
import type { Sql } from './sql';

export type { Sql };

const CONNECTIONS = 10;
const CONNECT_MS = 30_000;
const STATEMENT_MS = 120_000;

export interface DatabaseOptions {
  url: string;
  /** How long a transaction may keep its locks while its engine says nothing. */
  silenceMs: number;
}

function sqlOn(connection: Pool | PoolClient): Sql {
  return async (text, ...parameters) => (await connection.query(text, parameters)).rows;
}

/** The statement that is under way fails with the same error, and an idle connection is simply replaced. */
function ignoreLostConnection(): void {}

/** One engine's connections to PostgreSQL. Everything of Weir's is in the schema `weir`. */
export class Database {
  readonly sql: Sql;
  private readonly pool: Pool;
  private readonly silenceMs: number;

  constructor({ url, silenceMs }: DatabaseOptions) {
    const numbers = new TypeOverrides();
    numbers.setTypeParser(types.builtins.INT8, Number);
    numbers.setTypeParser(types.builtins.NUMERIC, Number);
    this.silenceMs = silenceMs;
    this.pool = new Pool({
      connectionString: url,
      application_name: 'weir',
      max: CONNECTIONS,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: STATEMENT_MS,
      types: numbers,
    });
    this.pool.on('error', ignoreLostConnection).on('connect', (client) => client.on('error', ignoreLostConnection));
    this.sql = sqlOn(this.pool);
  }

  /** Durable once it resolves. `label` is its application_name, by which `endTransactions` finds it. */
  async transaction<Answer>(label: string, work: (sql: Sql) => Promise<Answer>): Promise<Answer> {
    const client = await this.pool.connect();
    try {
      await client.query(`
        BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL application_name = ${escapeLiteral(label)};
        SET LOCAL idle_in_transaction_session_timeout = ${Math.ceil(this.silenceMs)};
        SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`);
      const answer = await work(sqlOn(client));
      await client.query('COMMIT');
      client.release();
      return answer;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  }

  /** An engine that is paused halfway through a statement is not idle, so no timeout would take its locks away. */
  async endTransactions(label: string): Promise<void> {
    await this.sql(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
       WHERE datname = current_database() AND usename = current_user AND application_name = $1`,
      label
    );
  }

  /** Makes the tables the first time, migrates an earlier format, and refuses a newer one. Engines take turns at it. */
  async prepare(schema: string, migrate: (rewriter: Rewriter, sql: Sql) => Promise<void>): Promise<void> {
    await this.transaction('weir', async (sql) => {
      await sql("SELECT pg_advisory_xact_lock(hashtext('weir.schema'))");
      if ((await sql("SELECT FROM pg_tables WHERE schemaname = 'weir' AND tablename = 'format'")).length === 0) {
        const [exists] = await sql("SELECT FROM pg_namespace WHERE nspname = 'weir'");
        await sql(`${exists ? '' : 'CREATE SCHEMA weir;'}
          CREATE TABLE weir.format AS SELECT ${FORMAT_VERSION} AS version; ${schema}`);
      }
      const [newer] = await sql<{ version: number }>(
        'SELECT version FROM weir.format WHERE version > $1',
        FORMAT_VERSION
      );
      if (newer) {
        throw new StoreRefusal(
          `The database has format ${newer.version}, from a newer Weir; this one reads format ${FORMAT_VERSION}. ` +
            'It was left as it is.'
        );
      }
      if (
        (await sql('UPDATE weir.format SET version = $1 WHERE version < $1 RETURNING 1', FORMAT_VERSION)).length > 0
      ) {
        await migrate(rewriterOn(sql), sql);
      }
    });
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
