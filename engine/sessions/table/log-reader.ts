import type { Entry } from '../../state/entry-journal';
import type { Chunks } from '../../state/journal';
import type { Stored } from '../../values/stored';

import { type LogRow, bufferOf, layoutOf, unpackCells } from './log-rows';
import { Cell, RowLength, Flag, NO_SLOT, type SessionRows, Word } from './rows';
import { SavedReader, type SavedSessions, countOf } from './saved-sessions';
import type { SessionTable } from './session-table';

/** What is no session comes first. */
type Format1Row = readonly [others: readonly Entry[], sessions: SavedSessions];

/** Finds slots while ids come in any order. An entry whose row has another id by now is passed over, not deleted. */
class SlotsById {
  /** Each holds a slot plus one. */
  private buckets = new Int32Array(64);
  private used = 0;

  constructor(private readonly rows: SessionRows) {}

  get(id: number): number {
    const { buckets } = this;
    for (let at = this.homeOf(id); buckets[at] !== 0; at = (at + 1) & (buckets.length - 1)) {
      if (this.rows.idAt((buckets[at] as number) - 1) === id) {
        return (buckets[at] as number) - 1;
      }
    }
    return NO_SLOT;
  }

  add(slot: number): void {
    if (2 * ++this.used < this.buckets.length) {
      return this.put(slot);
    }
    const { size, extent } = this.rows;
    this.buckets = new Int32Array(2 ** Math.ceil(Math.log2(3 * size + extent + 64)));
    this.used = size;
    for (let each = 0; each < extent; each++) {
      if (this.rows.idAt(each) !== 0) {
        this.put(each);
      }
    }
  }

  private put(slot: number): void {
    let at = this.homeOf(this.rows.idAt(slot));
    while (this.buckets[at] !== 0) {
      at = (at + 1) & (this.buckets.length - 1);
    }
    this.buckets[at] = slot + 1;
  }

  /** Neighbouring ids mostly come together, so runs of eight share a line of the processor's cache. */
  private homeOf(id: number): number {
    const run = Math.imul(id >>> 3, 0x9e3779b1) >>> Math.clz32(this.buckets.length - 1);
    return run ^ (id & 7);
  }
}

/** Fills a table from the rows of its log, oldest first. */
export class LogReader {
  private readonly slots: SlotsById;
  /** Only the newest form of each fits today's definition, so none is loaded before the end. */
  private format1: Map<number, readonly [SavedReader, index: number]> | undefined;

  constructor(private readonly table: SessionTable) {
    this.slots = new SlotsById(table.rows);
  }

  get isOutdated(): boolean {
    return this.format1 !== undefined;
  }

  /** Returns how many entries the row had. */
  replay(content: Stored): number {
    const row = content as LogRow | Format1Row;
    if (row.length === 2) {
      return this.replayFormat1(row);
    }
    const { table } = this;
    const [layout, idEntries, removedBytes, [wholeCount], , , updates, states] = row;
    const removedIds = new Float64Array(bufferOf(removedBytes));
    const slots = new Int32Array(wholeCount + updates[0]);
    let entries = idEntries.length + removedIds.length + slots.length;
    idEntries.forEach(([id, state]) => table.ids.restore(id, state as number | string));
    removedIds.forEach((id) => this.remove(id));
    if (slots.length > 0 && layout === layoutOf(table.rows)) {
      this.replayWholes(row, slots.subarray(0, wholeCount));
      this.replayUpdates(unpackCells(updates, RowLength.updated), slots.subarray(wholeCount));
      entries += table.rows.states.replay(states, slots);
    }
    return entries;
  }

  /** Loads the sessions of format 1, all as changes. */
  upgrade(chunks: Chunks): void {
    const { table } = this;
    for (const [id, [reader, index]] of this.format1 ?? []) {
      const { slot } = reader.addTo(table, index);
      table.rows.states.load(slot, reader.stateOf(index), chunks.get(JSON.stringify(id)) ?? []);
    }
    table.ids.logAgain();
  }

  private remove(id: number): void {
    const slot = this.slots.get(id);
    if (slot !== NO_SLOT) {
      this.table.rows.setFlags(slot, this.table.rows.flagsAt(slot) | Flag.unlogged);
      this.table.remove(slot);
    }
  }

  private replayWholes([, , , packed, keyBytes, holds]: LogRow, slots: Int32Array): void {
    const { table } = this;
    const { rows, keys, groups } = table;
    const wholes = unpackCells(packed, RowLength.stored);
    const [flags, keyWords] = [new Int32Array(wholes.buffer), new Int32Array(bufferOf(keyBytes))];
    for (let index = 0, keyAt = 0, holdAt = 0; index < slots.length; index++) {
      const from = index * RowLength.stored;
      const id = wholes[from + Cell.id] as number;
      const hold = holds[holdAt]?.[0] === index ? holds[holdAt++] : undefined;
      const keyEnd = keyAt + 1 + (keyWords[keyAt] as number);
      const known = this.slots.get(id);
      const slot = (slots[index] = known === NO_SLOT ? rows.allocate() : known);
      const to = slot * RowLength.whole;
      if (known !== NO_SLOT) {
        groups.unlink(slot);
        table.events += (wholes[from + Cell.count] as number) - (rows.cells[to + Cell.count] as number);
        if ((flags[2 * from + Word.flags] as number) & Flag.restarted) {
          rows.states.clear(slot);
        }
      }
      for (let cell = 0; cell < RowLength.stored; cell++) {
        rows.cells[to + cell] = wholes[from + cell] as number;
      }
      rows.setFlags(slot, rows.flagsAt(slot) & Flag.stored);
      rows.setPin(slot, hold?.[1] ?? null);
      rows.setBackfill(slot, hold?.[2] ?? null);
      if (known === NO_SLOT) {
        keys.setWords(keyWords, keyAt + 1, keyEnd);
        keys.finish(
          0,
          rows.cells[to + Cell.firstMs] as number,
          rows.words[2 * to + Word.firstNanos] as number,
          hold?.[3] ?? 0
        );
        table.enter(slot, 0);
        this.slots.add(slot);
      } else {
        groups.link(slot);
        table.setLimit(slot);
      }
      keyAt = keyEnd;
    }
  }

  private replayUpdates(updates: Float64Array, slots: Int32Array): void {
    const { table } = this;
    const { cells } = table.rows;
    for (let index = 0; index < slots.length; index++) {
      slots[index] = this.slots.get(updates[index * RowLength.updated + Cell.id] as number);
    }
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index] as number;
      const [from, to] = [index * RowLength.updated, slot * RowLength.whole];
      if (slot !== NO_SLOT) {
        const flags = table.rows.flagsAt(slot);
        table.events += (updates[from + Cell.count] as number) - (cells[to + Cell.count] as number);
        for (let cell = 0; cell < RowLength.updated; cell++) {
          cells[to + cell] = updates[from + cell] as number;
        }
        table.rows.setFlags(slot, flags);
      }
    }
  }

  private replayFormat1([others, saved]: Format1Row): number {
    const sessions = (this.format1 ??= new Map());
    const reader = new SavedReader(saved);
    for (const [id, state] of others) {
      if (typeof id === 'number') {
        sessions.delete(id);
      } else {
        this.table.ids.restore(id, state as number | string);
      }
    }
    for (let index = 0; index < countOf(saved); index++) {
      sessions.set(reader.idOf(index), [reader, index]);
    }
    return others.length + countOf(saved);
  }
}
