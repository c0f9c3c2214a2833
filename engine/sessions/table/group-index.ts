import BTree from 'sorted-btree';

import { nanosBetween } from '../../batch/times';
import type { SpanRules } from '../../periods/span-rules';
import { NO_KEY } from '../../state/key-index';

import { Cell, RowLength, Flag, NO_SLOT, type SessionRows, Word } from './rows';
import { Intake, Session } from './session';

/** Stands in a tree's order for the time that is sought. */
const PROBE = -2;

/** The value of a key that has no session yet, and of one that has several. Otherwise it is the slot of the one. */
export const EMPTY = -1;
const SEVERAL = -2;

/** What a group takes on the heap once it has several sessions, and each of those in a tree. */
const SEVERAL_BYTES = 500;
const MEMBER_BYTES = 16;

type Tree = BTree<number, undefined>;

interface Several {
  count: number;
  /** All its slots, combined by exclusive or, which is the slot of the last one left. */
  slots: number;
  byTime: Tree;
  pinned: Tree | undefined;
}

/** Finds where an event belongs among the sessions of its group and period. Most have one, which needs no tree. */
export class GroupIndex {
  /** Set by `place`: a later session that the event joins to the first. */
  bridged = NO_SLOT;
  /** Set by `place`: the event fits no session by time, and goes to a pinned one. */
  isLeftover = false;
  private readonly several = new Map<number, Several>();
  private members = 0;
  /** Set by `seek`: the last session that begins no later than a time, and the next. */
  private readonly before: Session;
  private readonly after: Session;
  private readonly probe = { ms: 0, nanos: 0 };

  constructor(private readonly rows: SessionRows) {
    this.before = new Session(rows, NO_SLOT, 0);
    this.after = new Session(rows, NO_SLOT, 0);
  }

  get bytes(): number {
    return SEVERAL_BYTES * this.several.size + MEMBER_BYTES * this.members;
  }

  /** The slot of the session that an event belongs in, or NO_SLOT if it opens one. No session changes. */
  place(rules: SpanRules, key: number, ms: number, nanos: number): number {
    const { before, after } = this;
    this.bridged = NO_SLOT;
    this.isLeftover = false;
    if (key === NO_KEY) {
      return NO_SLOT;
    }
    const only = this.rows.keys.valueAt(key);
    if (only >= 0 && (this.rows.flagsAt(only) & (Flag.intake | Flag.pinned | Flag.hasStart)) === 0) {
      before.slot = only;
      return rules.fits(before, ms, nanos) ? only : NO_SLOT;
    }
    return this.placeAmongSeveral(rules, key, ms, nanos, before, after);
  }

  /** The sessions that take events by time, and begin next before and after this time. */
  around(key: number, ms: number, nanos: number): number[] {
    this.seek(key, ms, nanos, 'byTime');
    return [this.before.slot, this.after.slot].filter((slot) => slot !== NO_SLOT);
  }

  add(slot: number): void {
    const { keys } = this.rows;
    const key = this.rows.keyAt(slot);
    const present = keys.valueAt(key);
    if (present === EMPTY) {
      return keys.setValue(key, slot);
    }
    if (present !== SEVERAL) {
      this.several.set(key, { count: 1, slots: present, byTime: this.newTree(), pinned: undefined });
      keys.setValue(key, SEVERAL);
      this.link(present);
    }
    const several = this.several.get(key) as Several;
    several.count += 1;
    several.slots ^= slot;
    this.members += 1;
    this.link(slot);
  }

  /** A key goes with its last session. */
  remove(slot: number): void {
    const key = this.rows.keyAt(slot);
    const several = this.severalOf(slot);
    if (!several) {
      return this.rows.keys.delete(key);
    }
    this.unlink(slot);
    this.members -= 1;
    several.slots ^= slot;
    if (--several.count === 1) {
      this.rows.keys.setValue(key, several.slots);
      this.several.delete(key);
    }
  }

  /** Precedes a change to a session's first time, intake or pin. `link` follows it. */
  unlink(slot: number): void {
    const several = this.severalOf(slot);
    several?.byTime.delete(slot);
    several?.pinned?.delete(slot);
  }

  link(slot: number): void {
    const several = this.severalOf(slot);
    if (several && this.isIn(slot, 'byTime')) {
      several.byTime.set(slot, undefined);
    }
    if (several && this.isIn(slot, 'pinned')) {
      (several.pinned ??= this.newTree()).set(slot, undefined);
    }
  }

  private placeAmongSeveral(
    rules: SpanRules,
    key: number,
    ms: number,
    nanos: number,
    before: Session,
    after: Session
  ): number {
    this.seek(key, ms, nanos, 'byTime');
    const fitsAfter = after.slot !== NO_SLOT && !after.hasStart && rules.fits(after, ms, nanos);
    if (before.slot !== NO_SLOT && rules.fits(before, ms, nanos)) {
      this.bridged = fitsAfter && rules.canMerge(before, after) ? after.slot : NO_SLOT;
      return before.slot;
    }
    if (fitsAfter) {
      return after.slot;
    }
    this.seek(key, ms, nanos, 'pinned');
    const hasBefore = before.slot !== NO_SLOT && rules.inPeriodOf(before, ms, nanos);
    const hasAfter = after.slot !== NO_SLOT && !after.hasStart && rules.inPeriodOf(after, ms, nanos);
    this.isLeftover = hasBefore || hasAfter;
    if (hasBefore && hasAfter) {
      const ahead = nanosBetween(ms, nanos, after.firstMs, after.firstNanos);
      return ahead < nanosBetween(before.lastMs, before.lastNanos, ms, nanos) ? after.slot : before.slot;
    }
    return hasBefore ? before.slot : hasAfter ? after.slot : NO_SLOT;
  }

  private seek(key: number, ms: number, nanos: number, among: 'byTime' | 'pinned'): void {
    const only = this.rows.keys.valueAt(key);
    const tree = only === SEVERAL ? this.several.get(key)?.[among] : undefined;
    const last = only >= 0 && this.isIn(only, among) ? only : (tree?.maxKey() ?? NO_SLOT);
    this.probe.ms = ms;
    this.probe.nanos = nanos;
    const isPastAll = last === NO_SLOT || this.compare(last, PROBE) < 0;
    this.before.slot = isPastAll ? last : (tree?.nextLowerKey(PROBE) ?? NO_SLOT);
    this.after.slot = isPastAll ? NO_SLOT : (tree?.nextHigherKey(PROBE) ?? last);
  }

  private isIn(slot: number, among: 'byTime' | 'pinned'): boolean {
    const flags = this.rows.flagsAt(slot);
    const intake: Intake = flags & Flag.intake;
    return among === 'byTime' ? intake === Intake.byTime : intake !== Intake.none && (flags & Flag.pinned) !== 0;
  }

  private severalOf(slot: number): Several | undefined {
    const key = this.rows.keyAt(slot);
    return this.several.size > 0 && this.rows.keys.valueAt(key) === SEVERAL ? this.several.get(key) : undefined;
  }

  private newTree(): Tree {
    return new BTree(undefined, this.compare);
  }

  /** By first event, and then by id. The probe comes after the sessions that begin at its time. */
  private readonly compare = (one: number, other: number): number => {
    if (one === PROBE) {
      return -this.compare(other, one);
    }
    const { cells, words } = this.rows;
    const ms = cells[one * RowLength.whole + Cell.firstMs] as number;
    const nanos = words[one * Word.width + Word.firstNanos] as number;
    if (other === PROBE) {
      return nanosBetween(this.probe.ms, this.probe.nanos, ms, nanos) || -1;
    }
    const otherMs = cells[other * RowLength.whole + Cell.firstMs] as number;
    const otherNanos = words[other * Word.width + Word.firstNanos] as number;
    return nanosBetween(otherMs, otherNanos, ms, nanos) || this.rows.idAt(one) - this.rows.idAt(other);
  };
}
