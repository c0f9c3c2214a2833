import type { Write } from '../store';

import type { Sql } from './database';

const RECEIPTS_PER_TRIM = 20_000;
const ROWS_PER_STATEMENT = 1000;

/** If `text` has `(...)` in it, that stands for the parameters as a row, and like statements in a run become one. */
export type Statement = readonly [text: string, ...parameters: unknown[]];

const ROW = '(...)';

export function statementsOf(space: number, write: Write): Statement[] {
  switch (write.type) {
    case 'putRecord': {
      const text = `INSERT INTO weir.records VALUES ($1, $2, $3, $4)
        ON CONFLICT (space, kind, id) DO UPDATE SET content = excluded.content, version = excluded.version`;
      return [[text, space, write.kind, write.id, write.content]];
    }
    case 'dropRecord':
      return [['DELETE FROM weir.records WHERE (space, kind, id) = ($1, $2, $3)', space, write.kind, write.id]];
    case 'appendLog':
      return [[`INSERT INTO weir.log VALUES ${ROW}`, space, write.owner, write.row, write.content]];
    case 'trimLog':
      return [
        ['DELETE FROM weir.log WHERE space = $1 AND owner = $2 AND seq <= $3', space, write.owner, write.upToRow],
      ];
    case 'dropChunks':
      return [['DELETE FROM weir.chunks WHERE space = $1 AND owner = $2', space, write.owner]];
    case 'putReceipt': {
      // Of two engines that take the same key at once, the second must fail.
      const { owner, key, digest, answer, atMs } = write;
      return [[`INSERT INTO weir.receipts VALUES ${ROW}`, owner, key, digest, answer, atMs]];
    }
    case 'dropReceipt':
      return [['DELETE FROM weir.receipts WHERE owner = $1 AND key = $2', write.owner, write.key]];
    case 'trimReceipts': {
      const expired = `SELECT ctid FROM weir.receipts WHERE at_ms BETWEEN $1 AND $2 LIMIT ${RECEIPTS_PER_TRIM} FOR UPDATE SKIP LOCKED`;
      return [[`DELETE FROM weir.receipts WHERE ctid = ANY (ARRAY (${expired}))`, write.fromMs ?? 0, write.upToMs]];
    }
    case 'putBlock': {
      const { ledger, last, count, fromMs, toMs, atMs, content } = write;
      const text = `
        WITH block AS (
          INSERT INTO weir.blocks VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (space, owner, name, last)
          DO UPDATE SET count = $5, from_ms = $6, to_ms = $7, at_ms = $8, content = $9
        )
        INSERT INTO weir.ledgers VALUES ($1, $2, $3, $4)
        ON CONFLICT (space, owner, name) DO UPDATE SET last = greatest(ledgers.last, $4)`;
      return [[text, space, ledger.owner, ledger.name, last, count, fromMs, toMs, atMs, content]];
    }
    case 'dropBlock': {
      const text = 'DELETE FROM weir.blocks WHERE (space, owner, name, last) = ($1, $2, $3, $4)';
      return [[text, space, write.ledger.owner, write.ledger.name, write.last]];
    }
    case 'trimLedger': {
      const text = 'DELETE FROM weir.blocks WHERE (space, owner, name) = ($1, $2, $3) AND last <= $4';
      return [[text, space, write.ledger.owner, write.ledger.name, write.upTo]];
    }
    case 'dropLedger':
      return ['blocks', 'ledgers'].map((table) => [
        `DELETE FROM weir.${table} WHERE (space, owner, name) = ($1, $2, $3)`,
        space,
        write.ledger.owner,
        write.ledger.name,
      ]);
    case 'dropOwner':
      return [
        ['DELETE FROM weir.receipts WHERE owner = $1', write.owner],
        ...['log', 'chunks', 'blocks', 'ledgers'].map((table): Statement => [
          `DELETE FROM weir.${table} WHERE space = $1 AND owner = $2`,
          space,
          write.owner,
        ]),
      ];
  }
}

/** In order, and with as few round trips as it can. */
export async function runStatements(sql: Sql, statements: readonly Statement[]): Promise<void> {
  let rows: string[] = [];
  let parameters: unknown[] = [];
  for (const [index, [text, ...own]] of statements.entries()) {
    rows.push(`(${own.map((value) => `$${parameters.push(value)}`)})`);
    if (!text.includes(ROW) || statements[index + 1]?.[0] !== text || rows.length >= ROWS_PER_STATEMENT) {
      await sql(
        text.replace(ROW, () => rows.join()),
        ...parameters
      );
      [rows, parameters] = [[], []];
    }
  }
}
