import type { Row } from '../../state/journal';

import { MAX_ROW_SESSIONS, rowOfIds, rowOfSessions } from './log-rows';
import { Flag, NO_SLOT } from './rows';
import type { SessionTable } from './session-table';

const MAX_ROW_BYTES = 2 * 1024 * 1024;

const MAX_SNAPSHOT_SESSIONS = 2000;

/** A small table is sliced too, so that one code runs for all sizes. */
const MIN_SNAPSHOT_ROWS = 3;

/** A row's wholes fill it from the front, and its updates from the back. */
const chosen = new Int32Array(MAX_ROW_SESSIONS);

/** What has changed in a table since this was last read to its end. */
export function* changesOf(table: SessionTable): Generator<Row> {
  const { rows, changed, changedCount, removedIds } = table;
  let idEntries = table.ids.takeChanges();
  table.changedCount = 0;
  // First, so that a tombstone stays before the undone session that follows it.
  if (removedIds.length > 0 || (changedCount === 0 && idEntries.length > 0)) {
    table.removedIds = [];
    yield rowOfIds(idEntries, removedIds);
    idEntries = [];
  }
  for (let from = 0; from < changedCount;) {
    const { slots, wholeCount, end } = choose(table, changed, from, changedCount);
    const row = rowOfSessions(table, slots, wholeCount, rows.states.takeChanges(slots), idEntries);
    markLogged(table, changed.subarray(from, end));
    if (row.entries > 0) {
      yield row;
    }
    [from, idEntries] = [end, []];
  }
}

function choose(
  { rows }: SessionTable,
  changed: Int32Array,
  from: number,
  to: number
): { slots: Int32Array; wholeCount: number; end: number } {
  const grows = rows.states.entries > 0;
  let [wholes, updates, bytes, at] = [0, MAX_ROW_SESSIONS, 0, from];
  for (; at < to && wholes < updates && bytes < MAX_ROW_BYTES; at++) {
    const slot = changed[at] as number;
    const flags = rows.flagsAt(slot);
    if (rows.idAt(slot) !== 0) {
      chosen[flags & Flag.rewritten ? wholes++ : --updates] = slot;
      bytes += grows && flags & Flag.restarted ? rows.states.bytesOf(slot) : 0;
    }
  }
  chosen.copyWithin(wholes, updates);
  return { slots: chosen.subarray(0, wholes + MAX_ROW_SESSIONS - updates), wholeCount: wholes, end: at };
}

function markLogged({ rows }: SessionTable, slots: Int32Array): void {
  for (let at = 0; at < slots.length; at++) {
    rows.setFlags(slots[at] as number, rows.flagsAt(slots[at] as number) & Flag.stored);
  }
}

/** All that a table holds. `current` is asked for each row, since the sessions may move to another table meanwhile. */
export function* snapshotOf(current: () => SessionTable): Generator<Row> {
  const { lastId, ids } = current();
  yield rowOfIds([...ids.entries()], []);
  for (let afterId = 0; ;) {
    const table = current();
    const { states, size } = table.rows;
    const next = table.order.slotsFrom(
      afterId + 1,
      lastId,
      Math.min(MAX_SNAPSHOT_SESSIONS, size / MIN_SNAPSHOT_ROWS + 1) | 0
    );
    if (next.length === 0) {
      return;
    }
    let [count, bytes, entries] = [0, 0, 0];
    while (count < next.length && (bytes += states.bytesOf(next[count] as number)) < MAX_ROW_BYTES) {
      entries += states.entriesOf(next[count++] as number);
    }
    afterId = table.rows.idAt(next[Math.max(0, count - 1)] as number);
    if (count === 0) {
      yield* piecesOf(current, afterId);
    } else {
      const slots = next.subarray(0, count);
      yield rowOfSessions(table, slots, count, { content: states.copy(slots, 0, Infinity), entries });
    }
  }
}

/** A session that is too large for one row. It is cut short if the session closes. */
function* piecesOf(current: () => SessionTable, id: number): Generator<Row> {
  for (let from = 0; ;) {
    const table = current();
    const slot = table.order.slotOf(id);
    if (slot === NO_SLOT) {
      return;
    }
    const { states } = table.rows;
    const total = states.entriesOf(slot);
    const entries = Math.ceil((total * MAX_ROW_BYTES) / states.bytesOf(slot));
    const slots = Int32Array.of(slot);
    yield rowOfSessions(table, slots, 1, { content: states.copy(slots, from, from + entries), entries });
    if ((from += entries) >= total) {
      return;
    }
  }
}
