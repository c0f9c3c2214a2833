import type { Fields, Value } from '../../values/value';

/** A row's object, and its entry in a lookup's index. */
const BYTES_PER_ROW = 150;
const BYTES_PER_VALUE = 32;

const known = new WeakMap<readonly Fields[], number>();

function bytesOf(value: Value): number {
  if (typeof value === 'object' && value !== null) {
    return Object.values(value).reduce((sum: number, each: Value) => sum + bytesOf(each), BYTES_PER_VALUE);
  }
  return BYTES_PER_VALUE + (typeof value === 'string' ? value.length : 0);
}

/** An estimate, which is made once for each table. */
export function bytesOfTable(rows: readonly Fields[]): number {
  const bytes = known.get(rows) ?? rows.reduce((sum, row) => sum + BYTES_PER_ROW + bytesOf(row), 0);
  known.set(rows, bytes);
  return bytes;
}
