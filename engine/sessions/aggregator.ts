import { type Batch, type TimedBatch, batchesOf } from '../batch/batch';
import type { Faults } from '../batch/faults';
import { type Outcome, rowByRow } from '../operators/row-by-row';
import type { TimedItem } from '../batch/item';
import type { ReleaseReason } from '../model/api/results';
import type { SessionView } from '../model/api/sessions';
import type { FunctionKind } from '../model/definition/functions';
import { DAY_MS } from '../model/duration';
import type { Output, Setup, StatefulFunction, Upstream } from '../operators/operator';
import type { Changes, Entry, EntryId, Journaled, RowLayout } from '../state/journaled';
import type { Stored } from '../values/stored';
import type { Turn } from '../streams/item';
import { formatInstant, msToNanos } from '../time/instant';
import type { Interval } from '../periods/periods';
import { Grouping, detach } from '../values/grouping';
import type { Fields, Value } from '../values/value';

import { type Logged, type Recovered, layoutOf } from './log-layout';
import type { Placement } from './placement';
import { type Codec, Intake, Session } from './session';
import { digestOf } from './session-ids';
import { type Census, SessionTable } from './session-table';
import type { SpanRules } from '../periods/span-rules';
import { type Waiting, ceilMs } from '../periods/waiting';

export interface AggregatorSettings {
  kind: FunctionKind;
  groupBy: readonly string[];
  /** As the user would name it, such as `day` or `5 minutes`. */
  period: string | null;
  rules: SpanRules;
  waiting: Waiting;
  /** What open sessions depend on: an edit that changes one of these is refused while there are any. */
  shape: Record<string, unknown>;
}

/** What `aggregate`, `window` and `script` share: open sessions, their timeouts and their storage. */
export abstract class Aggregator<State = unknown> implements StatefulFunction, Journaled<Logged> {
  abstract readonly reads: readonly string[];
  abstract readonly downstream: Upstream;
  abstract readonly codec: Codec<State>;
  readonly owner: string;
  readonly grouping: Grouping;
  table = new SessionTable<State>();
  /** Speaks for its sessions, if they are kept somewhere else. */
  standIn: (() => Census) | undefined;
  /** A connector has yet to read what was waiting at the last restart. */
  awaitsInput = false;
  private heldUntilMs = -Infinity;

  constructor(
    readonly setup: Setup,
    readonly settings: AggregatorSettings
  ) {
    this.owner = setup.ownerOf();
    this.grouping = new Grouping(settings.groupBy);
  }

  abstract take(item: TimedItem, turn: Turn): Outcome;

  /** Closes the session and hands on what it gives. */
  abstract release(session: Session<State>, reason: ReleaseReason, turn: Turn): void;

  abstract contentsOf(session: Session<State>): Pick<SessionView, 'values' | 'buffer' | 'script'>;

  get journal(): Journaled {
    return this;
  }

  get census(): Census {
    return this.standIn?.() ?? this.table.census;
  }

  keyOf(data: Fields): string {
    return this.grouping.keyOf(data);
  }

  process(batch: TimedBatch, out: Output, turn: Turn): void {
    rowByRow<TimedItem>(batch, out, (item) => {
      turn.betweenEvents?.();
      return this.take(item, turn);
    });
  }

  check({ events, rows }: Batch, faults: Faults): void {
    for (const row of rows) {
      try {
        this.keyOf(events.data(row));
        (this as unknown as { measures?: { read(data: Fields): void } }).measures?.read(events.data(row));
      } catch (error) {
        faults.add(row, error);
      }
    }
  }

  protected emit(item: TimedItem, turn: Turn): void {
    [...batchesOf([item])].forEach((batch) => this.setup.emit(batch, turn));
  }

  idOf({ id, tag = this.table.ids.tagOf(id) }: Pick<Session, 'id' | 'tag'>): string {
    return tag === '' ? `${this.owner}-${id}` : `${this.owner}-${tag}-${id}`;
  }

  boundsOf({ first, last }: Session): Interval {
    return this.settings.rules.periods?.(first) ?? { start: first, end: last };
  }

  /** When the session is complete, before any waiting. Infinity if time does not end it. */
  endMs(session: Session<State>): number {
    const end = this.settings.rules.endOf(session);
    return end === undefined ? Infinity : ceilMs(end);
  }

  isHeld({ backfill, pinnedMs }: Session): boolean {
    return backfill !== null && pinnedMs === null && this.setup.backfills.has(backfill);
  }

  /** When the clock releases the session, unless a backfill holds it. */
  timeoutMs(session: Session<State>): number {
    return Math.max(session.pinnedMs ?? this.ownTimeoutMs(session), this.holdEndMs);
  }

  get nextDueMs(): number {
    return Math.max(this.table.timers.nextMs, this.holdEndMs);
  }

  tick(turn: Turn, budget: number): void {
    const { timers } = this.table;
    for (let left = budget; left > 0 && timers.next && this.nextDueMs <= turn.nowMs; left -= 1) {
      const session = timers.next;
      const dueMs = this.dueMs(session);
      if (dueMs > timers.nextMs) {
        timers.set(session, dueMs);
      } else if (this.isHeld(session)) {
        timers.set(session, Infinity);
        this.table.stragglers.push(session);
      } else {
        left -= this.costOf(session) - 1;
        this.expire(session, turn);
        left = turn.isOverdue?.() ? 0 : left;
      }
    }
    this.setup.endBatch(turn);
  }

  /** How much of a slice's budget it takes to release or delete the session. */
  costOf(_session: Session<State>): number {
    return 1;
  }

  endBatch(turn: Turn): void {
    this.setup.endBatch(turn);
  }

  schedule(session: Session<State>): void {
    this.table.timers.set(session, this.dueMs(session));
  }

  /** Follows the job that ends a backfill. */
  scheduleStragglers(): void {
    for (const session of this.table.stragglers.splice(0)) {
      if (session.status !== 'closed') {
        this.schedule(session);
      }
    }
  }

  pin(session: Session<State>, atMs: number): void {
    this.table.reindex(session, session.intake, atMs);
    this.schedule(session);
  }

  close(session: Session<State>, fate: 'released' | 'deleted'): void {
    const { tally } = this.setup;
    this.table.remove(session);
    tally[fate] += session.count;
    tally.sessionsReleased += fate === 'released' ? 1 : 0;
  }

  /** Takes back a deleted session. If its group has opened another in its place, it takes no more events. */
  reopen(session: Session<State>, _turn: Turn): void {
    session.limit = this.settings.rules.limitOf(session.first);
    if (session.intake === Intake.byTime && this.rivalsOf(session).length > 0) {
      session.intake = Intake.none;
    }
    this.codec.growth?.reset(session.state);
    this.table.add(session);
    this.setup.tally.deleted -= session.count;
    this.schedule(session);
  }

  /** The settings that differ in a way that the sessions of `previous` would not fit. */
  conflictsWith(previous: this): string[] {
    const { shape } = this.settings;
    return Object.keys(shape).filter(
      (key) => JSON.stringify(shape[key]) !== JSON.stringify(previous.settings.shape[key])
    );
  }

  /** Fits a state that `previous` made to this definition. */
  convert(state: State, _previous: this): State {
    return state;
  }

  adopt(previous: this): void {
    this.table = previous.table;
    this.heldUntilMs = previous.heldUntilMs;
    this.awaitsInput = previous.awaitsInput;
    this.table.byId.forEachPair((_, session) => {
      const state = this.convert(session.state, previous);
      if (state !== session.state) {
        session.state = state;
        this.codec.growth?.reset(state);
        this.table.touch(session);
        if (previous.codec.growth) {
          this.table.outdatedChunks.push(session.id);
        }
      }
    });
    this.prepareSessions();
  }

  get size(): number {
    return this.table.byId.size + this.table.ids.size;
  }

  get layout(): RowLayout<Logged> {
    return layoutOf(this.codec);
  }

  takeChanges(): Changes<Logged> {
    return this.table.takeChanges(this.codec);
  }

  entries(): Iterator<Entry<Logged>> {
    return this.table.entries();
  }

  restore(id: EntryId, state: Stored, chunks: readonly Stored[]): void {
    this.table.restore(id, state as Recovered, chunks, this.codec);
  }

  restored(nowMs: number): void {
    const { restartHoldMs } = this.settings.waiting;
    this.heldUntilMs = restartHoldMs > 0 && !this.standIn ? nowMs + restartHoldMs : -Infinity;
    this.prepareSessions();
  }

  /** A clock that was far ahead at the start, and is right now, must not hold every session until it is there again. */
  correctHold(nowMs: number): void {
    const endMs = nowMs + this.settings.waiting.restartHoldMs;
    this.heldUntilMs = this.heldUntilMs - endMs > DAY_MS ? endMs : this.heldUntilMs;
  }

  /** Follows a restart or an edit. */
  protected prepareSessions(): void {
    this.table.byId.forEachPair((_, session) => {
      session.limit = this.settings.rules.limitOf(session.first);
      this.schedule(session);
    });
  }

  protected ownTimeoutMs(session: Session<State>): number {
    return this.settings.waiting.timeoutMs(this.endMs(session), session);
  }

  protected expire(session: Session<State>, turn: Turn): void {
    this.release(session, 'timeout', turn);
  }

  protected open(key: string, time: bigint, state: State, { nowMs, backfill }: Turn): Session<State> {
    const { rules, waiting, period } = this.settings;
    const session = new Session(this.table.ids.take(), detach(key), time, nowMs, state);
    const periodEnd = backfill === null && period !== null ? rules.periods?.(time).end : undefined;
    session.limit = rules.limitOf(time);
    session.late = periodEnd !== undefined && periodEnd < msToNanos(nowMs - Math.ceil(waiting.graceMs));
    this.table.add(session);
    this.setup.tally.sessionsOpened += 1;
    return session;
  }

  /** Notes an event in the session. Returns whether its timer must be set anew, since it may now be late. */
  protected admit({ session, leftover }: Placement<State>, { time, lateFrom }: TimedItem, turn: Turn): boolean {
    const isEarliest = time < session.first;
    if (leftover && session.intake === Intake.byTime) {
      this.table.reindex(session, Intake.leftovers, session.pinnedMs);
    }
    if (isEarliest) {
      this.moveFirst(session, time);
    } else if (time > session.last) {
      session.last = time;
    }
    session.count += 1;
    session.lagMs = Math.max(session.lagMs, Math.round(turn.nowMs - Number(lateFrom ?? time) / 1e6));
    session.updatedAtMs = Math.max(session.updatedAtMs, turn.nowMs);
    session.backfill = turn.backfill ?? session.backfill;
    this.table.events += 1;
    this.table.touch(session);
    return isEarliest || session.count === 1;
  }

  protected moveFirst(session: Session<State>, first: bigint): void {
    this.table.setFirst(session, first);
    session.limit = this.settings.rules.limitOf(first);
  }

  /** The open sessions that would have taken this one's events, or that it overlaps. */
  protected rivalsOf({ id, key, first, last }: Session): Array<Session<State>> {
    const { byTime } = this.table;
    return [...new Set([...byTime.around(key, first), ...byTime.around(key, last)])].filter(
      (other): other is Session<State> =>
        other !== undefined &&
        other.id !== id &&
        ((other.first <= last && first <= other.last) || this.settings.rules.fits(other, first, last))
    );
  }

  /** `content` is what the result holds, if more than the session's values. `serial` numbers those before its last. */
  protected metaOf(
    session: Session<State>,
    reason: ReleaseReason,
    { start, end }: Interval,
    content?: Value,
    serial = 0
  ): Fields {
    let id = serial === 0 ? this.idOf(session) : `${this.idOf(session)}-${serial}`;
    if (this.table.ids.isCopied(session.id)) {
      // Times of arrival are left out, since they differ when the same events are sent again.
      const bounds = this.setup.upstream.onEventTime ? [String(start), String(end)] : null;
      id += `.${digestOf([content ?? this.contentsOf(session).values, session.count, bounds])}`;
    }
    const meta: Fields = {
      id,
      stream: this.setup.stream.name,
      function: this.setup.name,
      reason,
      count: session.count,
      start: formatInstant(start),
      end: formatInstant(end),
      firstEventAt: formatInstant(session.first),
      lastEventAt: formatInstant(session.last),
    };
    if (session.late) {
      meta.late = true;
    }
    return meta;
  }

  private get holdEndMs(): number {
    return this.awaitsInput && this.settings.waiting.restartHoldMs > 0 ? Infinity : this.heldUntilMs;
  }

  /** The job that ends a backfill misses a session that a merge or an undo puts behind it, so that one keeps a timer. */
  private dueMs(session: Session<State>): number {
    const awaitsJob = this.isHeld(session) && this.setup.backfills.get(session.backfill as string) !== Infinity;
    return session.pinnedMs ?? (awaitsJob ? Infinity : this.ownTimeoutMs(session));
  }
}
