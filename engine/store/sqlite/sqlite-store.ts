import { rmSync, statSync, statfsSync } from 'node:fs';
import { join, resolve } from 'node:path';

import type Database from 'libsql';

import type { Migration } from '../migration';
import type {
  Block,
  BlockHead,
  BlockQuery,
  DiskUse,
  LedgerId,
  LogRow,
  Receipt,
  Store,
  StoredChunk,
  Write,
} from '../store';

import { backUp, backupFolderOf } from './backup';
import { CommitMark, READ_COMMITS } from './commit-mark';
import { damaged, sizeOf, valueOf } from './inspect';
import { eraseLeftovers, migrate } from './migrate';
import { CONNECTION_SETTINGS, type Connection, DATABASE_FILE, lockFolder, openDatabase } from './open';
import type { Parameter } from './statements';
import { Writer } from './writer';

const PAGE_ROWS = 256;
const SPARE_PAGES = 8192;
const PAGES_PER_TIDY = 1024;
const LAST_CHARACTER = '\u{10ffff}';
const LARGEST = Number.MAX_SAFE_INTEGER;

/** The store of one engine: one SQLite file in a folder that it locks. */
export class SqliteStore implements Store {
  private readonly path: string;
  private readonly unlock: () => void;
  private readonly connection: Connection;
  private readonly prepared = new Map<string, Database.Statement>();
  private readonly writer: Writer;

  constructor(folder: string) {
    this.path = join(resolve(folder), DATABASE_FILE);
    this.unlock = lockFolder(folder);
    try {
      this.connection = openDatabase(this.path);
      this.writer = new Writer(this.path, new CommitMark(this.path, valueOf(this.connection, READ_COMMITS)));
    } catch (error) {
      this.unlock();
      throw error;
    }
    rmSync(backupFolderOf(this.path), { recursive: true, force: true });
  }

  /** Must come before any other use. It does nothing to a store of today's format. */
  migrate(migration: Migration): Promise<void> {
    return migrate(this.connection, migration);
  }

  /** Erases what a migration has replaced, if that is still to do. If it fails, the store is whole and can be used. */
  eraseLeftovers(): Promise<void> {
    return eraseLeftovers(this.connection, this.path);
  }

  commit(writes: readonly Write[]): Promise<void> {
    return this.writer.commit(writes);
  }

  async records(kind: string, idPrefix = ''): Promise<Buffer[]> {
    const sql = 'SELECT content FROM records WHERE kind = ? AND id >= ? AND id < ? ORDER BY id';
    const rows = this.rows<{ content: ArrayBuffer }>(sql, kind, idPrefix, idPrefix + LAST_CHARACTER);
    return rows.map(({ content }) => Buffer.from(content));
  }

  async *log(owner: string): AsyncGenerator<LogRow> {
    const sql = `SELECT rowid AS id, row FROM log WHERE owner = ? AND row > ? ORDER BY row LIMIT ${PAGE_ROWS}`;
    for (const { id, row } of this.paged<{ id: number; row: number }>((last) => [sql, owner, last?.row ?? 0])) {
      yield { row, content: this.contentOf('log', id) };
    }
  }

  async *chunks(owner: string): AsyncGenerator<StoredChunk> {
    const sql = `SELECT seq, entry FROM chunks WHERE owner = ? AND (entry, seq) > (?, ?) ORDER BY entry, seq LIMIT ${PAGE_ROWS}`;
    const heads = this.paged<{ seq: number; entry: string }>((last) => [sql, owner, last?.entry ?? '', last?.seq ?? 0]);
    for (const { seq, entry } of heads) {
      yield { entry, content: this.contentOf('chunks', seq) };
    }
  }

  async receipt(owner: string, key: string): Promise<Receipt | undefined> {
    const sql = 'SELECT digest, answer, at_ms AS atMs FROM receipts WHERE owner = ? AND key = ?';
    // The row has one more field, of libsql's own.
    const row = this.row<Receipt>(sql, owner, key);
    return row && { digest: row.digest, answer: row.answer, atMs: row.atMs };
  }

  async ledgers(owner: string): Promise<Map<string, number>> {
    const rows = this.rows<{ name: string; last: number }>('SELECT name, last FROM ledgers WHERE owner = ?', owner);
    return new Map(rows.map(({ name, last }) => [name, last]));
  }

  async *heads({ owner, name }: LedgerId, query: BlockQuery = {}): AsyncGenerator<BlockHead> {
    const { after = 0, before = LARGEST, fromMs = -LARGEST, toMs = LARGEST, newestFirst = false } = query;
    const select =
      'SELECT last, count, from_ms AS fromMs, to_ms AS toMs, at_ms AS atMs FROM blocks WHERE owner = ? AND name = ?';
    const [straddling] = this.rows<BlockHead>(`${select} AND last >= ? ORDER BY last LIMIT 1`, owner, name, before - 1);
    const upTo = straddling && straddling.last - straddling.count + 1 < before ? straddling.last : before - 1;
    const sql = `${select} AND last > ? AND last <= ? AND to_ms >= ? AND from_ms <= ?
      ORDER BY last ${newestFirst ? 'DESC' : 'ASC'} LIMIT ${PAGE_ROWS}`;
    yield* this.paged<BlockHead>((head) => {
      const range = newestFirst ? [after, head ? head.last - 1 : upTo] : [head?.last ?? after, upTo];
      return [sql, owner, name, ...range, fromMs, toMs];
    });
  }

  async *blocks(ledger: LedgerId, query?: BlockQuery): AsyncGenerator<Block> {
    for await (const head of this.heads(ledger, query)) {
      const content = this.blockAt(ledger, head.last);
      if (content) {
        yield { ...head, content };
      }
    }
  }

  async *blocksAt(ledger: LedgerId, lasts: readonly number[]): AsyncGenerator<Pick<Block, 'last' | 'content'>> {
    for (const last of lasts) {
      const content = this.blockAt(ledger, last);
      if (content) {
        yield { last, content };
      }
    }
  }

  async identity(): Promise<string> {
    const { ino, birthtimeNs } = statSync(this.path, { bigint: true });
    return `${ino} ${birthtimeNs}`;
  }

  async diskUse(): Promise<DiskUse> {
    const { bavail, bsize } = statfsSync(this.path);
    return { usedBytes: sizeOf(this.path) + sizeOf(`${this.path}-wal`), freeBytes: bavail * bsize };
  }

  /** Compaction frees and refills pages all the time, so only a large surplus is given back while there is room. */
  async tidy(isShortOfRoom = false): Promise<void> {
    const freePages = valueOf(this.connection, 'PRAGMA freelist_count');
    const surplus = Math.max(SPARE_PAGES, valueOf(this.connection, 'PRAGMA page_count') * 0.75);
    if (freePages > (isShortOfRoom ? 0 : surplus)) {
      this.connection.prepare(`PRAGMA incremental_vacuum(${PAGES_PER_TIDY})`).all();
    }
    if (isShortOfRoom) {
      // The files shrink only with a checkpoint, which must not wait for a backup.
      this.connection.exec(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); ${CONNECTION_SETTINGS}`);
    }
  }

  backup(): Promise<AsyncIterable<Buffer>> {
    return backUp(this.path);
  }

  async close(): Promise<void> {
    try {
      await this.writer.close();
    } finally {
      this.prepared.clear();
      this.connection.close();
      this.unlock();
    }
  }

  private statement(sql: string): Database.Statement {
    let statement = this.prepared.get(sql);
    if (!statement) {
      statement = this.connection.prepare(sql);
      this.prepared.set(sql, statement);
    }
    return statement;
  }

  private blockAt({ owner, name }: LedgerId, last: number): Buffer | undefined {
    const sql = 'SELECT content FROM blocks WHERE owner = ? AND name = ? AND last = ?';
    const row = this.row<{ content: ArrayBuffer }>(sql, owner, name, last);
    return row && Buffer.from(row.content);
  }

  /** Far quicker than `rows`. No statement may serve both: after `all`, libsql's `get` keeps the earlier parameters. */
  private row<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.reading(() => this.statement(sql).get(parameters) as Row | undefined);
  }

  private rows<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.reading(() => this.statement(sql).all(parameters) as Row[]);
  }

  private reading<Found>(read: () => Found): Found {
    try {
      return read();
    } catch (error) {
      throw /malformed|corrupt/i.test(String(error)) ? damaged(this.path, (error as Error).message) : error;
    }
  }

  /** Reads a page at a time, so that no statement stays open while a reader pauses. */
  private *paged<Row>(queryAfter: (last: Row | undefined) => [string, ...Parameter[]]): Generator<Row> {
    let page: Row[] = [];
    do {
      page = this.rows<Row>(...queryAfter(page.at(-1)));
      yield* page;
    } while (page.length === PAGE_ROWS);
  }

  private contentOf(table: 'log' | 'chunks', rowid: number): Buffer {
    const [row] = this.rows<{ content: ArrayBuffer }>(`SELECT content FROM ${table} WHERE rowid = ?`, rowid);
    if (!row) {
      throw damaged(this.path, `a row of "${table}" is in its index but not in the table`);
    }
    return Buffer.from(row.content);
  }
}
