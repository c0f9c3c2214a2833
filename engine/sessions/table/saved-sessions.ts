import { nanosPastMs } from '../../batch/times';
import type { SlotStates } from '../../state/slot-states';
import { nanosToMs } from '../../time/instant';
import type { Stored } from '../../values/stored';

import { Cell, RowLength, Flag, Word } from './rows';
import type { Session } from './session';
import type { SessionTable } from './session-table';

/** Where each number lies within a session's record. All are little-endian. */
const AT = { id: 0, count: 8, first: 16, last: 24, lagMs: 32, createdAtMs: 40, updatedAtMs: 48, flags: 56 } as const;
const RECORD_BYTES = 57;

/** Null for most sessions. */
type Hold = readonly [pinnedMs: number | null, backfill: string | null, anchor?: number] | null;

/**
 * Sessions outside their table: in the trash, on their way to another engine, and in the log of format 1. Each has one
 * record of its numbers, and equally many values: its key, its hold, and its state.
 */
export type SavedSessions = readonly [records: Uint8Array, values: readonly Stored[]];

export class SavedWriter {
  count = 0;
  private view = new DataView(new ArrayBuffer(RECORD_BYTES));
  private readonly values: Stored[] = [];

  constructor(private readonly withStates = true) {}

  get saved(): SavedSessions {
    return [new Uint8Array(this.view.buffer, 0, this.count * RECORD_BYTES), this.values];
  }

  /** `state` takes the place of its own. */
  add(session: Session, state?: readonly Stored[]): void {
    const { key, pinnedMs, backfill, anchor, states, slot } = session;
    const at = this.count++ * RECORD_BYTES;
    if (at === this.view.byteLength) {
      const longer = new Uint8Array(2 * at);
      longer.set(new Uint8Array(this.view.buffer));
      this.view = new DataView(longer.buffer);
    }
    const { view, values } = this;
    view.setFloat64(at + AT.id, session.id, true);
    view.setFloat64(at + AT.count, session.count, true);
    view.setBigInt64(at + AT.first, session.first, true);
    view.setBigInt64(at + AT.last, session.last, true);
    view.setFloat64(at + AT.lagMs, session.lagMs, true);
    view.setFloat64(at + AT.createdAtMs, session.createdAtMs, true);
    view.setFloat64(at + AT.updatedAtMs, session.updatedAtMs, true);
    view.setUint8(
      at + AT.flags,
      session.intake | (session.late ? Flag.late : 0) | (session.hasStart ? Flag.hasStart : 0)
    );
    values.push(key, pinnedMs === null && backfill === null && anchor === 0 ? null : [pinnedMs, backfill, anchor]);
    values.push(...(this.withStates ? (state ?? states.save(slot)) : []));
  }
}

export function countOf([records]: SavedSessions): number {
  return records.length / RECORD_BYTES;
}

/** `isGone` is given the key, the first time and the anchor of each. */
export function without(
  saved: SavedSessions,
  isGone: (key: string, first: bigint, anchor: number) => boolean
): SavedSessions {
  const [records, values] = saved;
  const view = new DataView(records.buffer, records.byteOffset, records.length);
  const width = values.length / countOf(saved);
  const staying = Array.from({ length: countOf(saved) }, (_, index) => index).filter(
    (index) =>
      !isGone(
        values[index * width] as string,
        view.getBigInt64(index * RECORD_BYTES + AT.first, true),
        (values[index * width + 1] as Hold)?.[2] ?? 0
      )
  );
  const kept = new Uint8Array(staying.length * RECORD_BYTES);
  staying.forEach((index, at) =>
    kept.set(records.subarray(index * RECORD_BYTES, (index + 1) * RECORD_BYTES), at * RECORD_BYTES)
  );
  return [kept, staying.flatMap((index) => values.slice(index * width, (index + 1) * width))];
}

export class SavedReader {
  private readonly view: DataView;
  private readonly values: readonly Stored[];
  private readonly width: number;

  constructor(saved: SavedSessions) {
    const [records, values] = saved;
    this.view = new DataView(records.buffer, records.byteOffset, records.length);
    this.values = values;
    this.width = values.length / countOf(saved);
  }

  idOf(index: number): number {
    return this.view.getFloat64(index * RECORD_BYTES + AT.id, true);
  }

  stateOf(index: number): readonly Stored[] {
    return this.values.slice(index * this.width + 2, (index + 1) * this.width);
  }

  /** Adds one session to a table, as new to its log. The caller fills in its state. */
  addTo<States extends SlotStates>(table: SessionTable<States>, index: number): Session<States> {
    const { view } = this;
    const { rows, keys } = table;
    const slot = rows.allocate();
    const [from, to] = [index * RECORD_BYTES, slot * RowLength.whole];
    const [first, last] = [view.getBigInt64(from + AT.first, true), view.getBigInt64(from + AT.last, true)];
    const [pinnedMs = null, backfill = null, anchor = 0] = (this.values[index * this.width + 1] as Hold) ?? [];
    rows.cells[to + Cell.id] = this.idOf(index);
    rows.cells[to + Cell.count] = view.getFloat64(from + AT.count, true);
    rows.cells[to + Cell.lagMs] = view.getFloat64(from + AT.lagMs, true);
    rows.cells[to + Cell.createdAtMs] = view.getFloat64(from + AT.createdAtMs, true);
    rows.cells[to + Cell.updatedAtMs] = view.getFloat64(from + AT.updatedAtMs, true);
    rows.cells[to + Cell.firstMs] = nanosToMs(first);
    rows.words[2 * to + Word.firstNanos] = nanosPastMs(first);
    rows.cells[to + Cell.lastMs] = nanosToMs(last);
    rows.words[2 * to + Word.lastNanos] = nanosPastMs(last);
    table.touch(slot, view.getUint8(from + AT.flags) | Flag.rewritten | Flag.restarted | Flag.unlogged);
    rows.setPin(slot, pinnedMs);
    rows.setBackfill(slot, backfill);

    const session = table.at(slot);
    keys.set(this.values[index * this.width] as string);
    keys.finish(0, session.firstMs, session.firstNanos, anchor);
    table.enter(slot, 0);
    return session;
  }
}
