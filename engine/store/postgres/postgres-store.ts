import {
  type Block,
  type BlockHead,
  type BlockQuery,
  type DiskUse,
  type LedgerId,
  type LogRow,
  type Receipt,
  type Store,
  type StoredChunk,
  StoreRefusal,
  type Write,
} from '../store';

import type { Sql } from './database';
import type { Space } from './space';
import { type Statement, runStatements, statementsOf } from './statements';

const PAGE_ROWS = 1024;
const PAGE_BYTES = 8 * 1024 * 1024;
const LARGEST = Number.MAX_SAFE_INTEGER;
const SIZE_LIFE_MS = 10_000;

const HEAD = 'last, count, from_ms AS "fromMs", to_ms AS "toMs", at_ms AS "atMs"';

/** More work for the transaction of a commit. If it throws, nothing is committed. */
export type CommitStep = (sql: Sql) => Promise<unknown>;

/** The first rows of a query that has `content`: at least one, and no more than fit a page. */
function bySize(select: string, order: string): string {
  return `SELECT * FROM (
    SELECT *, sum(length(content)) OVER (ORDER BY ${order} ROWS UNBOUNDED PRECEDING) - length(content) AS before
    FROM (${select} ORDER BY ${order} LIMIT ${PAGE_ROWS}) AS page
  ) AS sized WHERE before < ${PAGE_BYTES} ORDER BY ${order}`;
}

/** One of the stores in a PostgreSQL database. */
export class PostgresStore implements Store {
  private size = { bytes: 0, untilMs: -Infinity };

  constructor(readonly space: Space) {}

  commit(writes: readonly Write[], steps: readonly CommitStep[] = []): Promise<void> {
    return this.space.write(async (sql) => {
      await runStatements(
        sql,
        writes.flatMap((write) => statementsOf(this.space.id, write))
      );
      for (const step of steps) {
        await step(sql);
      }
    });
  }

  async records(kind: string, idPrefix = ''): Promise<Buffer[]> {
    const text = 'SELECT content FROM weir.records WHERE space = $1 AND kind = $2 AND starts_with(id, $3) ORDER BY id';
    return (await this.space.sql<{ content: Buffer }>(text, this.space.id, kind, idPrefix)).map(
      ({ content }) => content
    );
  }

  /** For each kind that has records, something that changes whenever one of them does. */
  async recordVersions(): Promise<Map<string, string>> {
    const text =
      "SELECT kind, count(*) || ' ' || max(version) AS version FROM weir.records WHERE space = $1 GROUP BY 1";
    const rows = await this.space.sql<{ kind: string; version: string }>(text, this.space.id);
    return new Map(rows.map(({ kind, version }) => [kind, version]));
  }

  async *log(owner: string): AsyncGenerator<LogRow> {
    const text = bySize('SELECT seq, content FROM weir.log WHERE space = $1 AND owner = $2 AND seq > $3', 'seq');
    const rows = this.paged<{ seq: number; content: Buffer }>((last) => [text, owner, last?.seq ?? 0]);
    for await (const { seq, content } of rows) {
      yield { row: seq, content };
    }
  }

  async *chunks(owner: string): AsyncGenerator<StoredChunk> {
    const text = bySize(
      'SELECT entry, seq, content FROM weir.chunks WHERE space = $1 AND owner = $2 AND (entry, seq) > ($3, $4)',
      'entry, seq'
    );
    const rows = this.paged<StoredChunk & { seq: number }>((last) => [text, owner, last?.entry ?? '', last?.seq ?? 0]);
    for await (const { entry, content } of rows) {
      yield { entry, content };
    }
  }

  async receipt(owner: string, key: string): Promise<Receipt | undefined> {
    const text = 'SELECT digest, answer, at_ms AS "atMs" FROM weir.receipts WHERE owner = $1 AND key = $2';
    return (await this.space.sql<Receipt>(text, owner, key))[0];
  }

  async ledgers(owner: string): Promise<Map<string, number>> {
    const text = 'SELECT name, last FROM weir.ledgers WHERE space = $1 AND owner = $2';
    const rows = await this.space.sql<{ name: string; last: number }>(text, this.space.id, owner);
    return new Map(rows.map(({ name, last }) => [name, last]));
  }

  heads(ledger: LedgerId, query: BlockQuery = {}): AsyncGenerator<BlockHead> {
    return this.inLedger(ledger, query, (from, order) => `SELECT ${HEAD} ${from} ORDER BY ${order} LIMIT ${PAGE_ROWS}`);
  }

  async *blocks(ledger: LedgerId, query: BlockQuery = {}): AsyncGenerator<Block> {
    const select = (from: string, order: string): string => bySize(`SELECT ${HEAD}, content ${from}`, order);
    for await (const { before, ...block } of this.inLedger<Block & { before: number }>(ledger, query, select)) {
      yield block;
    }
  }

  async *blocksAt(
    { owner, name }: LedgerId,
    lasts: readonly number[]
  ): AsyncGenerator<Pick<Block, 'last' | 'content'>> {
    const select =
      'SELECT last, content FROM weir.blocks WHERE (space, owner, name) = ($1, $2, $3) AND last = ANY ($4)';
    for (let from = 0; from < lasts.length;) {
      const some = lasts.slice(from, from + PAGE_ROWS);
      const rows = await this.space.sql<Block>(bySize(select, 'last'), this.space.id, owner, name, some);
      yield* rows.map(({ last, content }) => ({ last, content }));
      from += rows.length > 0 ? some.indexOf((rows.at(-1) as Block).last) + 1 : some.length;
    }
  }

  /** A restored dump has new tables, or lies on another server. */
  async identity(): Promise<string> {
    const text = "SELECT system_identifier || ' ' || 'weir.spaces'::regclass::oid AS identity FROM pg_control_system()";
    const [row] = await this.space.sql<{ identity: string }>(text);
    return (row as { identity: string }).identity;
  }

  /** PostgreSQL does not tell how much room its disk has. Measuring what it uses looks at every file. */
  async diskUse(): Promise<DiskUse> {
    if (performance.now() >= this.size.untilMs) {
      const [row] = await this.space.sql<{ bytes: number }>('SELECT pg_database_size(current_database()) AS bytes');
      this.size = { bytes: row?.bytes ?? 0, untilMs: performance.now() + SIZE_LIFE_MS };
    }
    return { usedBytes: this.size.bytes, freeBytes: null };
  }

  /** Autovacuum does it. */
  async tidy(): Promise<void> {}

  async backup(): Promise<never> {
    throw new StoreRefusal(
      'A cluster keeps everything in its PostgreSQL database. Back that up, with pg_dump for one.'
    );
  }

  /** The connections are the database's, and other stores share them. */
  async close(): Promise<void> {}

  private async *inLedger<Row extends BlockHead>(
    { owner, name }: LedgerId,
    { after = 0, before = LARGEST, fromMs = -LARGEST, toMs = LARGEST, newestFirst = false }: BlockQuery,
    select: (from: string, order: string) => string
  ): AsyncGenerator<Row> {
    const ofLedger = 'FROM weir.blocks WHERE (space, owner, name) = ($1, $2, $3)';
    // The block that holds the item just below `before` ends the range, so that no later one is looked at.
    const straddling = `(SELECT coalesce(min(last), ${LARGEST}) ${ofLedger} AND last >= $8::bigint - 1)`;
    const text = select(
      `${ofLedger} AND last > $4 AND last <= least($5, ${straddling}) AND last - count + 1 < $8
       AND to_ms >= $6 AND from_ms <= $7`,
      newestFirst ? 'last DESC' : 'last'
    );
    yield* this.paged<Row>((row) => {
      const range = newestFirst ? [after, row ? row.last - 1 : LARGEST] : [row?.last ?? after, LARGEST];
      return [text, owner, name, ...range, fromMs, toMs, before];
    });
  }

  /** Reads a page at a time, so that no transaction stays open while a reader pauses. The space is always $1. */
  private async *paged<Row>(queryAfter: (last: Row | undefined) => Statement): AsyncGenerator<Row> {
    let page: Row[] = [];
    do {
      const [text, ...parameters] = queryAfter(page.at(-1));
      page = await this.space.sql<Row>(text, this.space.id, ...parameters);
      yield* page;
    } while (page.length > 0);
  }
}
