import { scopeOf } from '../partition/scope';
import type { Transaction } from '../partition/transaction';
import type { Census } from '../sessions/table/session-table';
import type { Database } from '../store/postgres/database';
import { type Statement, runStatements } from '../store/postgres/statements';
import type { Stage } from '../streams/stream';

import type { Post } from './exchange/post';
import { coalesced } from './waiting';

/** A `deduplicate` counts its ids as sessions, and a `changes` its groups. */
function censusOf({ step: { function: each, aggregator, deduplicator } }: Stage): Census {
  const sessions = deduplicator?.idCount ?? (each.journal && each.groupCount) ?? 0;
  return aggregator?.table.census ?? { sessions, oldestMs: null, newestMs: null };
}

/** Adds to each of a partition's commits how many sessions it has, so that they can be counted while it is away. */
export class CensusTaker {
  private readonly written = new Map<string, string>();

  constructor(
    private readonly partition: string,
    private readonly post: Post
  ) {}

  /** A commit that fails ends the partition, and this with it. */
  addTo(transaction: Transaction): void {
    const puts: Statement[] = [];
    const emptied: string[] = [];
    const { changed, state } = transaction;
    // One that it has deleted has no stages any more.
    for (const hosted of [...changed.keys()].filter((each) => state.at(scopeOf(each)) === each)) {
      for (const [stateId, stage] of hosted.solution.stages) {
        const { sessions, oldestMs, newestMs } = censusOf(stage);
        const text = String([sessions, oldestMs, newestMs]);
        if (this.written.get(stateId) === text) {
          continue;
        }
        this.written.set(stateId, text);
        if (sessions === 0) {
          emptied.push(stateId);
        } else {
          puts.push([PUT, stateId, this.partition, sessions, oldestMs, newestMs]);
          this.post.use(transaction, hosted, stateId);
        }
      }
    }
    const statements = emptied.length > 0 ? [...puts, [DROP, emptied, this.partition] as const] : puts;
    if (statements.length > 0) {
      this.post.also(transaction, (sql) => runStatements(sql, statements));
    }
  }
}

const PUT = `INSERT INTO weir.censuses VALUES (...) ON CONFLICT (owner, partition)
  DO UPDATE SET sessions = excluded.sessions, oldest_ms = excluded.oldest_ms, newest_ms = excluded.newest_ms`;
const DROP = 'DELETE FROM weir.censuses WHERE owner = ANY ($1) AND partition = $2';

interface Total extends Census {
  /** The partitions that have any. */
  holders: string[];
}

const NONE: Total = { sessions: 0, oldestMs: null, newestMs: null, holders: [] };

/** The sessions of all partitions, as they were committed when this was last refreshed. */
export class Censuses {
  readonly refresh = coalesced(() => this.read());
  private totals = new Map<string, Total>();

  constructor(private readonly database: Database) {}

  of(stateId: string): Total {
    return this.totals.get(stateId) ?? NONE;
  }

  private async read(): Promise<void> {
    const rows = await this.database.sql<Total & { owner: string }>(`
      SELECT owner, sum(sessions) AS sessions, min(oldest_ms) AS "oldestMs", max(newest_ms) AS "newestMs",
        array_agg(partition) AS holders
      FROM weir.censuses GROUP BY owner`);
    this.totals = new Map(rows.map(({ owner: stateId, ...total }) => [stateId, total]));
  }
}
