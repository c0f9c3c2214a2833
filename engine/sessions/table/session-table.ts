import { joinTime, nanosBetween, nanosPastMs } from '../../batch/times';
import type { Interval } from '../../periods/periods';
import type { SpanRules } from '../../periods/span-rules';
import { withRoom } from '../../state/growth';
import { NO_KEY } from '../../state/key-index';
import type { SlotStates } from '../../state/slot-states';
import { Timers } from '../../state/timers';
import { nanosToMs } from '../../time/instant';
import type { Grouping } from '../../values/grouping';

import { EMPTY, GroupIndex } from './group-index';
import { IdOrder } from './id-order';
import { Cell, RowLength, Flag, NO_SLOT, SessionRows, Word } from './rows';
import { Intake, Session } from './session';
import { SessionIds } from './session-ids';
import { SessionKeys, markWordsOf } from './session-keys';

const SLOTS_AT_ONCE = 512;

/** How many sessions are open, and when the oldest and the newest were created. */
export interface Census {
  sessions: number;
  oldestMs: number | null;
  newestMs: number | null;
}

/** What an aggregator's definition says of its sessions. */
export interface TableSetup<States extends SlotStates> {
  grouping: Grouping;
  rules: SpanRules;
  createStates(): States;
}

/** The open sessions of one aggregator, their indexes, and what the log has yet to learn of them. */
export class SessionTable<States extends SlotStates = SlotStates> {
  readonly rows: SessionRows<States>;
  readonly groups: GroupIndex;
  readonly order: IdOrder;
  /** A timer may be early, since events only put it off when it fires. */
  readonly timers: Timers;
  keys: SessionKeys;
  /** The events in all its sessions. */
  events = 0;
  changed = new Int32Array(0);
  changedCount = 0;
  removedIds: number[] = [];

  constructor(
    public setup: TableSetup<States>,
    readonly ids = new SessionIds()
  ) {
    this.rows = new SessionRows(setup.grouping.fields.length, markWordsOf(setup.rules), setup.createStates());
    this.groups = new GroupIndex(this.rows);
    this.order = new IdOrder(this.rows);
    this.timers = new Timers(this.rows);
    this.keys = new SessionKeys(setup.grouping, setup.rules);
  }

  get lastId(): number {
    return this.ids.last;
  }

  get bytes(): number {
    return this.rows.bytes + this.groups.bytes + this.order.bytes + this.timers.bytes;
  }

  /** Takes the same time however many sessions there are. */
  get census(): Census {
    const [oldestMs = null, newestMs = null] = this.order.ends?.map((slot) => this.at(slot).createdAtMs) ?? [];
    return { sessions: this.rows.size, oldestMs, newestMs };
  }

  at(slot: number): Session<States> {
    return new Session(this.rows, slot);
  }

  find(id: number): Session<States> | undefined {
    const slot = this.order.slotOf(id);
    return slot === NO_SLOT ? undefined : this.at(slot);
  }

  /** The next few sessions with ids in (afterId, lastId]. */
  after(afterId: number, lastId: number): Array<Session<States>> {
    const sessions: Array<Session<States>> = [];
    const slots = this.order.slotsFrom(afterId + 1, lastId, SLOTS_AT_ONCE);
    this.rows.keys.prefetch(slots.map((slot) => this.rows.keyAt(slot)));
    slots.forEach((slot) => sessions.push(this.at(slot)));
    return sessions;
  }

  /** In order of id. */
  allSlots(): Int32Array {
    return this.order.slotsFrom(0, Infinity, Infinity);
  }

  /** Where a row of the batch whose keys were read last belongs; see `GroupIndex.place`. */
  place(row: number, ms: number, nanos: number): number {
    const { keys } = this;
    return this.groups.place(this.setup.rules, this.rows.keys.find(keys, row, keys.hashes[row]), ms, nanos);
  }

  /** The open session that an event of this group and time would join. It overwrites the keys that were read last. */
  sessionAt(groupKey: string, time: bigint, anchor: number | undefined): Session<States> | undefined {
    const [ms, nanos] = this.setKey(groupKey, time, anchor);
    const slot = this.place(0, ms, nanos);
    return slot === NO_SLOT ? undefined : this.at(slot);
  }

  /** For an aggregator that has one session for each group and period. */
  sessionIn(groupKey: string, period: Interval): Session<States> | undefined {
    return this.sessionAt(groupKey, period.start, period.anchor);
  }

  /** Begins a session with no events, and gives its slot. Until it has one, its first and last time are the period's start. */
  openEmpty(groupKey: string, period: Interval, nowMs: number, waits = { lagMs: 0, updatedAtMs: nowMs }): number {
    const [ms, nanos] = this.setKey(groupKey, period.start, period.anchor);
    const slot = this.open(0, ms, nanos, nowMs, false);
    this.rows.cells[slot * RowLength.whole + Cell.lagMs] = waits.lagMs;
    this.rows.cells[slot * RowLength.whole + Cell.updatedAtMs] = waits.updatedAtMs;
    return slot;
  }

  /** Begins a session with no events, for the key of that row. */
  open(row: number, ms: number, nanos: number, nowMs: number, isLate: boolean): number {
    const slot = this.rows.allocate();
    const { cells, words } = this.rows;
    const at = slot * RowLength.whole;
    cells[at + Cell.id] = this.ids.take();
    cells[at + Cell.count] = cells[at + Cell.lagMs] = 0;
    cells[at + Cell.firstMs] = cells[at + Cell.lastMs] = ms;
    cells[at + Cell.createdAtMs] = cells[at + Cell.updatedAtMs] = nowMs;
    words[2 * at + Word.firstNanos] = words[2 * at + Word.lastNanos] = nanos;
    this.touch(slot, Flag.rewritten | Flag.restarted | Flag.unlogged | (isLate ? Flag.late : 0));
    this.enter(slot, row);
    return slot;
  }

  /** Indexes a row that has just been filled in, under the key of a row of `keys`. */
  enter(slot: number, row: number): void {
    const { rows, keys } = this;
    const hash = keys.hashes[row];
    const found = rows.keys.find(keys, row, hash);
    rows.words[slot * Word.width + Word.key] = found === NO_KEY ? rows.keys.add(keys, row, EMPTY, hash) : found;
    rows.setAnchor(slot, keys.anchorAt(row));
    this.setLimit(slot);
    this.groups.add(slot);
    this.order.add(rows.idAt(slot), slot);
    this.events += rows.cells[slot * RowLength.whole + Cell.count] as number;
  }

  /** Notes an event in a session. Returns whether it is the earliest so far, which may bring the session's end forward. */
  addEvent(slot: number, ms: number, nanos: number, lagMs: number, nowMs: number): boolean {
    const { cells } = this.rows;
    const at = slot * RowLength.whole;
    if (cells[at + Cell.count] === 0) {
      this.beginAt(slot, ms, nanos);
    }
    const isEarliest = this.widen(slot, ms, nanos);
    const count = (cells[at + Cell.count] = (cells[at + Cell.count] as number) + 1);
    if (lagMs > (cells[at + Cell.lagMs] as number)) {
      cells[at + Cell.lagMs] = lagMs;
    }
    if (nowMs > (cells[at + Cell.updatedAtMs] as number)) {
      cells[at + Cell.updatedAtMs] = nowMs;
    }
    this.events += 1;
    this.touch(slot, 0);
    return isEarliest || count === 1;
  }

  /** One session takes in the events of another, which goes. The caller has merged their states. */
  absorb({ slot }: Session, gone: Session): void {
    const { cells } = this.rows;
    const at = slot * RowLength.whole;
    this.widen(slot, gone.firstMs, gone.firstNanos);
    this.widen(slot, gone.lastMs, gone.lastNanos);
    cells[at + Cell.count] = (cells[at + Cell.count] as number) + gone.count;
    cells[at + Cell.lagMs] = Math.max(cells[at + Cell.lagMs] as number, gone.lagMs);
    cells[at + Cell.updatedAtMs] = Math.max(cells[at + Cell.updatedAtMs] as number, gone.updatedAtMs);
    this.events += gone.count;
    this.touch(slot, gone.hasStart ? Flag.hasStart | Flag.rewritten : 0);
    this.remove(gone.slot);
  }

  /** Follows a change of its states that no event has made. */
  restate(slot: number, count: number, first: bigint, last: bigint): void {
    const { cells, words } = this.rows;
    const at = slot * RowLength.whole;
    this.events += count - this.rows.countAt(slot);
    this.groups.unlink(slot);
    cells[at + Cell.count] = count;
    cells[at + Cell.firstMs] = nanosToMs(first);
    cells[at + Cell.lastMs] = nanosToMs(last);
    words[2 * at + Word.firstNanos] = nanosPastMs(first);
    words[2 * at + Word.lastNanos] = nanosPastMs(last);
    this.groups.link(slot);
    this.setLimit(slot);
    this.touch(slot, Flag.rewritten | Flag.restarted);
  }

  remove(slot: number): void {
    const { rows } = this;
    if ((rows.flagsAt(slot) & Flag.unlogged) === 0) {
      this.removedIds.push(rows.idAt(slot));
    }
    this.events -= rows.cells[slot * RowLength.whole + Cell.count] as number;
    this.groups.remove(slot);
    rows.free(slot);
    this.timers.prune(rows.size);
  }

  /** Changes which events a session takes. */
  reindex(slot: number, intake: Intake, pinnedMs: number | null): void {
    const { rows } = this;
    this.groups.unlink(slot);
    rows.setFlags(slot, (rows.flagsAt(slot) & ~Flag.intake) | intake);
    rows.setPin(slot, pinnedMs);
    this.groups.link(slot);
    this.touch(slot, Flag.rewritten);
  }

  /** Follows an event that `place` gave to a pinned session as a leftover. */
  stretch(slot: number): void {
    const { intake, pinnedMs } = this.at(slot);
    if (intake === Intake.byTime) {
      this.reindex(slot, Intake.leftovers, pinnedMs);
    }
  }

  setHasStart(slot: number, hasStart: boolean): void {
    if (this.at(slot).hasStart !== hasStart) {
      this.rows.setFlags(slot, this.rows.flagsAt(slot) ^ Flag.hasStart);
      this.touch(slot, Flag.rewritten);
    }
  }

  setBackfill(slot: number, backfill: string | null): void {
    if (this.rows.backfillAt(slot) !== backfill) {
      this.rows.setBackfill(slot, backfill);
      this.touch(slot, Flag.rewritten);
    }
  }

  /** Infinity cancels the session's timer. */
  setTimer(slot: number, atMs: number): void {
    const { rows, timers } = this;
    if (rows.cells[slot * RowLength.whole + Cell.timerMs] !== atMs) {
      rows.cells[slot * RowLength.whole + Cell.timerMs] = atMs;
      if (atMs !== Infinity) {
        timers.prune(rows.size);
        timers.add(slot, rows.idAt(slot), atMs);
      }
    }
  }

  /** Takes the next timer, and gives its session unless it was outdated. */
  takeTimer(): Session<States> | undefined {
    const slot = this.timers.takeNext();
    if (slot === NO_SLOT) {
      return undefined;
    }
    this.setTimer(slot, Infinity);
    return this.at(slot);
  }

  /** Puts the session on the list of changes, with these flags. */
  touch(slot: number, flags: number): void {
    const before = this.rows.flagsAt(slot);
    this.rows.setFlags(slot, before | flags | Flag.listed);
    if ((before & Flag.listed) === 0) {
      if (this.changedCount === this.changed.length) {
        this.changed = withRoom(this.changed, this.changedCount + 1);
      }
      this.changed[this.changedCount++] = slot;
    }
  }

  setLimit(slot: number): void {
    const { cells, words } = this.rows;
    const at = slot * RowLength.whole;
    const limit = this.setup.rules.limitOf(
      cells[at + Cell.firstMs] as number,
      words[2 * at + Word.firstNanos] as number,
      this.rows.anchorAt(slot)
    );
    cells[at + Cell.limitMs] = limit.limitMs;
    words[2 * at + Word.limitNanos] = limit.limitNanos;
  }

  /** Follows an edit that leaves the grouping and the periods as they were. */
  follow(setup: TableSetup<States>): void {
    this.setup = setup;
    this.keys = new SessionKeys(setup.grouping, setup.rules);
    this.allSlots().forEach((slot) => this.setLimit(slot));
  }

  private setKey(groupKey: string, time: bigint, anchor = 0): [ms: number, nanos: number] {
    const [ms, nanos] = [nanosToMs(time), nanosPastMs(time)];
    this.keys.set(groupKey);
    this.keys.finish(0, ms, nanos, anchor);
    return [ms, nanos];
  }

  /** The first event of a session that was opened empty takes the place of its period's start, and of its lag. */
  private beginAt(slot: number, ms: number, nanos: number): void {
    const { cells, words } = this.rows;
    const at = slot * RowLength.whole;
    cells[at + Cell.lagMs] = 0;
    if (cells[at + Cell.firstMs] !== ms || words[2 * at + Word.firstNanos] !== nanos) {
      const time = joinTime(ms, nanos);
      this.restate(slot, 0, time, time);
    }
  }

  /** Returns whether the time is earlier than the session's first. */
  private widen(slot: number, ms: number, nanos: number): boolean {
    const { cells, words } = this.rows;
    const at = slot * RowLength.whole;
    if (nanosBetween(cells[at + Cell.lastMs] as number, words[2 * at + Word.lastNanos] as number, ms, nanos) >= 0) {
      cells[at + Cell.lastMs] = ms;
      words[2 * at + Word.lastNanos] = nanos;
      return false;
    }
    if (nanosBetween(cells[at + Cell.firstMs] as number, words[2 * at + Word.firstNanos] as number, ms, nanos) >= 0) {
      return false;
    }
    this.groups.unlink(slot);
    cells[at + Cell.firstMs] = ms;
    words[2 * at + Word.firstNanos] = nanos;
    this.groups.link(slot);
    this.setLimit(slot);
    this.touch(slot, Flag.rewritten);
    return true;
  }
}
