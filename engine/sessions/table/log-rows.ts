import type { Entry } from '../../state/entry-journal';
import { withRoom } from '../../state/growth';
import type { Row } from '../../state/journal';
import type { Stored } from '../../values/stored';

import { RowLength, Flag, type SessionRows, Word } from './rows';
import { Session } from './session';
import type { SessionTable } from './session-table';

/** Few sessions have one. */
type SavedPin = readonly [index: number, pinnedMs: number | null, backfill: string | null];

/**
 * One row of an aggregator's log, in the order in which it is replayed. Numbers are copied from the table as they lie
 * there. A session is whole when it is new, and afterwards mostly an update, with no key.
 */
export type LogRow = readonly [
  layout: string,
  idEntries: readonly Entry[],
  removedIds: Uint8Array,
  wholes: Uint8Array,
  /** For each whole: a length, and so many words. */
  keys: Uint8Array,
  holds: readonly SavedPin[],
  updates: Uint8Array,
  /** Of the wholes, and then of the updates. */
  states: Stored,
];

/** A row is encoded before the next is made, so all share these. */
let cellScratch = new Float64Array(0);
let keyScratch = new Int32Array(0);

function bytesOf({ buffer, BYTES_PER_ELEMENT: size }: Float64Array | Int32Array, from: number, to: number): Uint8Array {
  return new Uint8Array(buffer, from * size, (to - from) * size);
}

/** A copy, since the bytes may lie at any offset. */
export function bufferOf(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}

/** Rows of another layout are from before an edit, which has rewritten every session that was open. */
export function layoutOf({ keyFields, states }: SessionRows): string {
  return `${keyFields} ${states.layout}`;
}

/** A row with no sessions in it. */
export function rowOfIds(idEntries: readonly Entry[], removedIds: readonly number[]): Row {
  const none = new Uint8Array(0);
  const removed = bytesOf(Float64Array.from(removedIds), 0, removedIds.length);
  const content: LogRow = ['', idEntries, removed, none, none, [], none, null];
  return { content, entries: idEntries.length + removedIds.length };
}

/** The first `wholeCount` of the slots are written whole. */
export function rowOfSessions(
  { rows }: SessionTable,
  slots: Int32Array,
  wholeCount: number,
  states: { content: Stored; entries: number },
  idEntries: readonly Entry[] = []
): Row {
  const updatesAt = wholeCount * RowLength.stored;
  const end = updatesAt + (slots.length - wholeCount) * RowLength.updated;
  cellScratch = withRoom(cellScratch, end);
  copyCells(rows.cells, slots.subarray(0, wholeCount), RowLength.stored, 0);
  copyCells(rows.cells, slots.subarray(wholeCount), RowLength.updated, updatesAt);
  const holds: SavedPin[] = [];
  let keysEnd = 0;
  for (let index = 0; index < wholeCount; index++) {
    const slot = slots[index] as number;
    keysEnd = copyKey(rows, rows.keyAt(slot), keysEnd);
    if (rows.flagsAt(slot) & Flag.pinned || rows.words[slot * Word.width + Word.backfill] !== 0) {
      const { pinnedMs, backfill } = new Session(rows, slot);
      holds.push([index, pinnedMs, backfill]);
    }
  }
  const content: LogRow = [
    layoutOf(rows),
    idEntries,
    new Uint8Array(0),
    bytesOf(cellScratch, 0, updatesAt),
    bytesOf(keyScratch, 0, keysEnd),
    holds,
    bytesOf(cellScratch, updatesAt, end),
    states.content,
  ];
  return { content, entries: idEntries.length + slots.length + states.entries };
}

function copyCells(cells: Float64Array, slots: Int32Array, count: number, start: number): void {
  const scratch = cellScratch;
  for (let index = 0, to = start; index < slots.length; index++) {
    const from = (slots[index] as number) * RowLength.whole;
    for (let cell = 0; cell < count; cell++) {
      scratch[to++] = cells[from + cell] as number;
    }
  }
}

/** Without the period's mark, which is worked out again. */
function copyKey({ keys }: SessionRows, key: number, start: number): number {
  const [from, to] = [keys.startOf(key), keys.endOf(key) - 1];
  const scratch = (keyScratch = withRoom(keyScratch, start + 1 + to - from));
  let end = start;
  scratch[end++] = to - from;
  for (let at = from; at < to; at++) {
    scratch[end++] = keys.words[at] as number;
  }
  return end;
}
