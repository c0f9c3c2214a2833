import type { Entry } from '../../state/entry-journal';
import { withRoom } from '../../state/growth';
import type { Row } from '../../state/journal';
import { packRows, unpackRows } from '../../state/packed-rows';
import type { Stored } from '../../values/stored';

import { RowLength, Flag, type SessionRows, Word } from './rows';
import { Session } from './session';
import type { SessionTable } from './session-table';

export const MAX_ROW_SESSIONS = 8192;

const IN_ORDER = Int32Array.from({ length: MAX_ROW_SESSIONS }, (_, index) => index);

/** Few sessions have one, unless their periods have anchors. */
type SavedPin = readonly [index: number, pinnedMs: number | null, backfill: string | null, anchor: number];

type PackedCells = readonly [count: number, bytes: Uint8Array];

/**
 * One row of an aggregator's log, in the order in which it is replayed. A session is whole when it is new, and afterwards mostly an update, with no key.
 */
export type LogRow = readonly [
  layout: string,
  idEntries: readonly Entry[],
  removedIds: Uint8Array,
  wholes: PackedCells,
  /** For each whole: a length, and so many words. */
  keys: Uint8Array,
  holds: readonly SavedPin[],
  updates: PackedCells,
  /** Of the wholes, and then of the updates. */
  states: Stored,
];

/** A row is encoded before the next is made, so all share this. */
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
  const content: LogRow = ['', idEntries, removed, [0, none], none, [], [0, none], null];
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
  const holds: SavedPin[] = [];
  let keysEnd = 0;
  for (let index = 0; index < wholeCount; index++) {
    const slot = slots[index] as number;
    keysEnd = copyKey(rows, rows.keyAt(slot), keysEnd);
    if (
      rows.flagsAt(slot) & Flag.pinned ||
      rows.words[slot * Word.width + Word.backfill] !== 0 ||
      rows.anchorAt(slot) !== 0
    ) {
      const { pinnedMs, backfill, anchor } = new Session(rows, slot);
      holds.push([index, pinnedMs, backfill, anchor]);
    }
  }
  const content: LogRow = [
    layoutOf(rows),
    idEntries,
    new Uint8Array(0),
    packCells(rows, slots.subarray(0, wholeCount), RowLength.stored),
    bytesOf(keyScratch, 0, keysEnd),
    holds,
    packCells(rows, slots.subarray(wholeCount), RowLength.updated),
    states.content,
  ];
  return { content, entries: idEntries.length + slots.length + states.entries };
}

function packCells({ cells }: SessionRows, slots: Int32Array, length: RowLength): PackedCells {
  return [slots.length, packRows({ numbers: cells, width: RowLength.whole }, slots, length)];
}

/** Rows of `length` cells, side by side. */
export function unpackCells([count, bytes]: PackedCells, length: RowLength): Float64Array {
  const numbers = new Float64Array(count * length);
  unpackRows({ numbers, width: length }, bytes, IN_ORDER.subarray(0, count));
  return numbers;
}

/** Without the period's mark, which is worked out again. */
function copyKey({ keys, markWords }: SessionRows, key: number, start: number): number {
  const [from, to] = [keys.startOf(key), keys.endOf(key) - markWords];
  const scratch = (keyScratch = withRoom(keyScratch, start + 1 + to - from));
  let end = start;
  scratch[end++] = to - from;
  for (let at = from; at < to; at++) {
    scratch[end++] = keys.words[at] as number;
  }
  return end;
}
