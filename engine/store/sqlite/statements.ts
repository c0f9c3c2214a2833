import type { Write } from '../store';

export type Parameter = string | number | Buffer;

export type Statement = readonly [sql: string, ...parameters: Parameter[]];

const RECEIPTS_PER_TRIM = 20_000;

export function statementsOf(write: Write): Statement[] {
  switch (write.type) {
    case 'putRecord':
      return [['INSERT OR REPLACE INTO records VALUES (?, ?, ?)', write.kind, write.id, write.content]];
    case 'dropRecord':
      return [['DELETE FROM records WHERE kind = ? AND id = ?', write.kind, write.id]];
    case 'appendLog':
      return [['INSERT INTO log VALUES (?, ?, ?)', write.owner, write.row, write.content]];
    case 'trimLog':
      return [['DELETE FROM log WHERE owner = ? AND row <= ?', write.owner, write.upToRow]];
    case 'dropChunks':
      return [['DELETE FROM chunks WHERE owner = ?', write.owner]];
    case 'putReceipt': {
      const { owner, key, digest, answer, atMs } = write;
      return [['INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?, ?)', owner, key, digest, answer, atMs]];
    }
    case 'dropReceipt':
      return [['DELETE FROM receipts WHERE owner = ? AND key = ?', write.owner, write.key]];
    case 'trimReceipts': {
      const expired = `SELECT rowid FROM receipts WHERE at_ms BETWEEN ? AND ? LIMIT ${RECEIPTS_PER_TRIM}`;
      return [[`DELETE FROM receipts WHERE rowid IN (${expired})`, write.fromMs ?? 0, write.upToMs]];
    }
    case 'putBlock': {
      const { ledger, last, count, fromMs, toMs, atMs, content } = write;
      const place = [ledger.owner, ledger.name, last];
      return [
        ['DELETE FROM blocks WHERE owner = ? AND name = ? AND last = ?', ...place],
        ['INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...place, count, fromMs, toMs, atMs, content],
        ['INSERT INTO ledgers VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET last = max(last, excluded.last)', ...place],
      ];
    }
    case 'dropBlock': {
      const { ledger, last } = write;
      return [['DELETE FROM blocks WHERE owner = ? AND name = ? AND last = ?', ledger.owner, ledger.name, last]];
    }
    case 'trimLedger':
      return [
        [
          'DELETE FROM blocks WHERE owner = ? AND name = ? AND last <= ?',
          write.ledger.owner,
          write.ledger.name,
          write.upTo,
        ],
      ];
    case 'dropLedger':
      return ['blocks', 'ledgers'].map((table) => [
        `DELETE FROM ${table} WHERE owner = ? AND name = ?`,
        write.ledger.owner,
        write.ledger.name,
      ]);
    case 'dropOwner':
      return ['log', 'chunks', 'receipts', 'blocks', 'ledgers'].map((table) => [
        `DELETE FROM ${table} WHERE owner = ?`,
        write.owner,
      ]);
  }
}
