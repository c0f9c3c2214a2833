import type { Chunks, Journal, Row } from '../../state/journal';
import type { SlotStates } from '../../state/slot-states';
import type { Stored } from '../../values/stored';

import { LogReader } from './log-reader';
import { changesOf, snapshotOf } from './log-writer';
import { Cell, RowLength } from './rows';
import type { Session } from './session';
import { SessionTable } from './session-table';

/** Fewer free slots are not worth giving back. */
const MIN_FREED_SLOTS = 1000;

/** The share of its slots in use below which a table is packed, in the ordinary way and when memory is short. */
const SPARSE = 1 / 16;
const SPARSE_WHEN_SHORT = 3 / 4;

/** Keeps an aggregator's table: logs it, recovers it, and moves it to a smaller one when most of its slots are free. */
export class SessionJournal<States extends SlotStates = SlotStates> implements Journal {
  private reader: LogReader | undefined;
  private isShort = false;

  constructor(
    readonly stateId: string,
    public table: SessionTable<States>,
    private readonly onRecovered: (nowMs: number) => void
  ) {}

  get size(): number {
    const { rows, ids } = this.table;
    return rows.size + rows.states.entries + ids.size;
  }

  get bytes(): number {
    return this.table.bytes;
  }

  get isOutdated(): boolean {
    return this.reader?.isOutdated ?? false;
  }

  /** In order of id. Sessions may come and go meanwhile. */
  *between(afterId: number, lastId: number): Generator<Session<States>> {
    for (
      let reached = afterId, next = this.table.after(reached, lastId);
      next.length > 0;
      next = this.table.after(reached, lastId)
    ) {
      for (const session of next) {
        if (session.rows !== this.table.rows) {
          break;
        }
        reached = session.id;
        if (session.isOpen) {
          yield session;
        }
      }
    }
  }

  *takeChanges(): Generator<Row> {
    yield* changesOf(this.table);
    this.pack(this.isShort ? SPARSE_WHEN_SHORT : SPARSE);
    this.isShort = false;
  }

  /** Its list of changes is no longer than the table, so it can stay. */
  skipChanges(): void {
    this.table.ids.takeChanges();
  }

  shrink(): void {
    this.isShort = true;
  }

  snapshot(): Iterator<Row> {
    return snapshotOf(() => this.table);
  }

  replay(content: Stored): number {
    return (this.reader ??= new LogReader(this.table)).replay(content);
  }

  upgrade(chunks: Chunks): void {
    this.reader?.upgrade(chunks);
  }

  recovered(nowMs: number): void {
    this.reader = undefined;
    this.onRecovered(nowMs);
  }

  /** The table has no changes, so its snapshot is all of it but the timers. */
  private pack(share: number): void {
    const old = this.table;
    const { size, extent } = old.rows;
    if (extent - size < MIN_FREED_SLOTS || size > share * extent) {
      return;
    }
    const packed = new SessionTable(old.setup, old.ids);
    const reader = new LogReader(packed);
    for (const { content } of snapshotOf(() => old)) {
      reader.replay(content);
    }
    const oldSlots = old.allSlots();
    if (packed.rows.size !== size) {
      throw new Error(`Packing a table of ${size} sessions gave ${packed.rows.size}`);
    }
    packed.allSlots().forEach((slot, index) => {
      packed.setTimer(slot, old.rows.cells[(oldSlots[index] as number) * RowLength.whole + Cell.timerMs] as number);
    });
    this.table = packed;
  }
}
