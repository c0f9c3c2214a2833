import { PADDING } from '../state/keys';

import { Cell, RowLength, type SessionRows } from './table/rows';
import type { SessionTable } from './table/session-table';

const SLOTS_PER_SLICE = 65_536;

/** Which sessions to count. It travels as JSON. */
export interface SessionScope {
  /** Those whose events reach into [fromMs, toMs). Where periods have anchors, those whose periods start in it. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
  /** The canonical texts that their keys must have, by the index of the field. */
  texts: Array<[field: number, text: string]>;
}

export function takesEverySession({ fromMs, toMs, texts }: SessionScope): boolean {
  return fromMs === undefined && toMs === undefined && texts.length === 0;
}

/** The count of each slice of the table. It makes no object for a session, so a million take milliseconds. */
export function* countsIn(table: SessionTable, scope: SessionScope): Generator<number> {
  const { rows } = table;
  const { rules } = table.setup;
  if (takesEverySession(scope) || rows.size === 0) {
    return yield rows.size;
  }
  const { fromMs = -Infinity, toMs = Infinity } = scope;
  const wanted = scope.texts.map(([field, text]) => ({ field, bytes: Buffer.from(text) }));
  for (let from = 0; from < rows.extent; from += SLOTS_PER_SLICE) {
    const { cells } = rows;
    let count = 0;
    for (let slot = from, end = Math.min(rows.extent, from + SLOTS_PER_SLICE); slot < end; slot++) {
      const at = slot * RowLength.whole;
      if (cells[at + Cell.id] !== 0) {
        const startMs = rules.anchors && rules.periodOf(table.at(slot))?.startMs;
        const firstMs = startMs ?? (cells[at + Cell.firstMs] as number);
        const lastMs = startMs ?? (cells[at + Cell.lastMs] as number);
        count += Number(firstMs < toMs && lastMs >= fromMs && hasTexts(rows, slot, wanted));
      }
    }
    yield count;
  }
}

function hasTexts(rows: SessionRows, slot: number, wanted: ReadonlyArray<{ field: number; bytes: Buffer }>): boolean {
  for (const { field, bytes } of wanted) {
    const { wordBytes } = rows.keys;
    let start = 4 * rows.keys.startOf(rows.keyAt(slot));
    for (let skipped = 0; skipped < field; start += 4) {
      skipped += Number(wordBytes[start + 3] === PADDING);
    }
    let same = 0;
    while (same < bytes.length && wordBytes[start + same] === bytes[same]) {
      same++;
    }
    if (same < bytes.length || wordBytes[start + same] !== PADDING) {
      return false;
    }
  }
  return true;
}
