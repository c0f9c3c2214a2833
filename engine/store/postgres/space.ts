import type { Database, Sql } from './database';

/** Someone else has the space now, or it is no longer known what the last commit did. */
class ClaimLost extends Error {}

function labelOf(space: number): string {
  return `weir space ${space}`;
}

/** The number of the space with this name. It is made the first time. */
export function spaceNamed(database: Database, name: string): Promise<number> {
  return database.transaction('weir', async (sql) => {
    await sql("SELECT pg_advisory_xact_lock(hashtext('weir.spaces'))");
    const find = async (): Promise<number | undefined> =>
      (await sql<{ id: number }>('SELECT id FROM weir.spaces WHERE name = $1', name))[0]?.id;
    if ((await find()) === undefined) {
      await sql("INSERT INTO weir.spaces SELECT coalesce(max(id), 0) + 1, $1, '' FROM weir.spaces", name);
    }
    return (await find()) as number;
  });
}

/** A place in the database, and the right to write there. */
export interface Space {
  readonly id: number;
  /** Runs `work` in a transaction. */
  write(work: (sql: Sql) => Promise<void>): Promise<void>;
  /** For reading. */
  readonly sql: Sql;
}

/** For a space that is only read, or whose writers cannot get in each other's way. */
export function sharedSpace(database: Database, id: number): Space {
  return { id, sql: database.sql, write: (work) => database.transaction('weir', work) };
}

/**
 * The sole right to write to a space. Each takeover raises the epoch, and each commit checks it. A commit also checks
 * the number of commits before it, which catches a database that has come back without the latest ones.
 */
export class SpaceClaim implements Space {
  private readonly ending = new AbortController();
  /** Aborted with a ClaimLost. The claim is useless from then on. */
  readonly lost = this.ending.signal;

  private constructor(
    private readonly database: Database,
    readonly id: number,
    readonly epoch: number,
    private commits: number
  ) {}

  /** Whatever an earlier holder was committing has either been done or been undone by the time this resolves. */
  static async take(database: Database, id: number, holder: string): Promise<SpaceClaim> {
    await database.endTransactions(labelOf(id));
    const [row] = await database.transaction(labelOf(id), (sql) =>
      sql<{ epoch: number; commits: number }>(
        'UPDATE weir.spaces SET epoch = epoch + 1, holder = $2 WHERE id = $1 RETURNING epoch, commits',
        id,
        holder
      )
    );
    if (!row) {
      throw new Error(`The database has no space ${id}`);
    }
    return new SpaceClaim(database, id, row.epoch, row.commits);
  }

  readonly sql: Sql = async (text, ...parameters) => {
    this.lost.throwIfAborted();
    return this.database.sql(text, ...parameters);
  };

  async write(work: (sql: Sql) => Promise<void>): Promise<void> {
    this.lost.throwIfAborted();
    try {
      await this.database.transaction(labelOf(this.id), async (sql) => {
        const fence =
          'UPDATE weir.spaces SET commits = commits + 1 WHERE (id, epoch, commits) = ($1, $2, $3) RETURNING 1';
        this.expectRow(await sql(fence, this.id, this.epoch, this.commits));
        await work(sql);
      });
      this.commits += 1;
    } catch (error) {
      // The commit may still be on its way, and only a new claim waits for it.
      this.giveUp((error as Error).message);
      throw error;
    }
  }

  /** Throws if the space has been taken over. */
  async confirm(): Promise<void> {
    this.expectRow(await this.sql('SELECT FROM weir.spaces WHERE (id, epoch) = ($1, $2)', this.id, this.epoch));
  }

  giveUp(cause: string): void {
    this.ending.abort(new ClaimLost(cause));
  }

  private expectRow(rows: readonly unknown[]): void {
    if (rows.length === 0) {
      this.giveUp('another engine has taken over');
    }
    this.lost.throwIfAborted();
  }
}
