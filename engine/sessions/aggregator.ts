import type { Batch, TimedBatch } from '../batch/batch';
import { Faults } from '../batch/faults';
import { type Times, nanosBetween } from '../batch/times';
import type { StreamContext } from '../exchange/context';
import type { ReleaseReason } from '../model/api/results';
import type { SessionView } from '../model/api/sessions';
import type { FunctionKind } from '../model/definition/functions';
import type { Wholes } from '../operators/aggregate/wholes/wholes';
import type { Output, Recall, Setup, StatefulFunction, Upstream } from '../operators/operator';
import type { Interval } from '../periods/periods';
import type { SpanRules } from '../periods/span-rules';
import type { Waiting } from '../periods/waiting';
import type { Recipe, StreamResult } from '../results/result';
import type { Archive } from '../state/archive';
import type { ArchiveBacklog } from '../state/loading';
import type { SlotStates } from '../state/slot-states';
import { asWritten } from '../time/marks';
import { asRejection } from '../values/errors';
import { Grouping } from '../values/grouping';
import type { Fields, Value } from '../values/value';

import { Hold } from './hold';
import { type Release, type SessionSource, idOf, metaOf } from './meta';
import { Emitter, type Outgoing } from './outgoing';
import { takeEventsUnlessRivalled } from './rivals';
import type { Outlook } from './outlook';
import { Flag } from './table/rows';
import { Intake, type Session } from './table/session';
import { SessionJournal } from './table/session-journal';
import { SessionTable, type TableSetup } from './table/session-table';

/** What it costs to pass over a timer that has been moved or cancelled, as a share of a release. */
const OUTDATED_TIMER_COST = 0.2;

export interface AggregatorSettings<States extends SlotStates = SlotStates> {
  kind: FunctionKind;
  groupBy: readonly string[];
  /** As the user would name it, such as `day` or `5 minutes`. */
  period: string | null;
  /** Set if its periods slide, and its sessions are their steps. */
  every?: string | undefined;
  rules: SpanRules;
  waiting: Waiting;
  /** A duration or `never`, in place of the healthy age that follows from `rules` and `waiting`. */
  alertAfter: string | undefined;
  /** What open sessions depend on: an edit that changes one of these is refused while there are any. */
  shape: Record<string, unknown>;
  /** Those of them that another setting can bring into play, as they are written. Only the one that was edited is named. */
  written?: Record<string, unknown>;
  createStates(): States;
}

/** What `aggregate`, `window` and `script` share: open sessions, their timeouts and their storage. */
export abstract class Aggregator<States extends SlotStates = SlotStates> implements StatefulFunction {
  abstract readonly reads: readonly string[];
  abstract readonly downstream: Upstream;
  abstract readonly outgoing: Outgoing;
  readonly stateId: string;
  readonly source: SessionSource;
  readonly grouping: Grouping;
  readonly journal: SessionJournal<States>;
  /** How it makes results from states that merge. A buffer and a script's data do not. */
  readonly recipe: Recipe | undefined = undefined;
  /** What it keeps of the results that it has released, and if they may be revised, what revises them. */
  archive: Archive | undefined = undefined;
  wholes: Wholes | undefined = undefined;
  /** The same, unless its periods slide: `wholes` are then the steps, and these the periods that are made of them. */
  results: Wholes | undefined = undefined;
  readonly hold: Hold;
  protected readonly emitter = new Emitter(
    () => this.outgoing,
    (batch, context) => this.setup.emit(batch, context)
  );
  /** The ids of the sessions that fell due while their backfill was ending, and have no timer until it has ended. */
  private stragglers: number[] = [];

  constructor(
    readonly setup: Setup,
    readonly settings: AggregatorSettings<States>
  ) {
    const { stream, name, upstream } = setup;
    this.stateId = setup.stateIdOf();
    const { onEventTime, marksEnd } = upstream;
    const boundsMarkEnd = !settings.rules.periods && marksEnd;
    this.source = { stateId: this.stateId, stream: stream.name, function: name, onEventTime, marksEnd, boundsMarkEnd };
    this.hold = new Hold(settings.waiting.restartHoldMs);
    this.grouping = new Grouping(settings.groupBy);
    this.journal = new SessionJournal(this.stateId, new SessionTable(this.tableSetup), (nowMs) =>
      this.recovered(nowMs)
    );
  }

  abstract process(batch: TimedBatch, out: Output, context: StreamContext): void;

  /** Closes the session. What it gives is handed on by `endBatch` at the latest. */
  abstract release(session: Session<States>, reason: ReleaseReason, context: StreamContext): void;

  abstract contentsOf(session: Session<States>): Pick<SessionView, 'values' | 'buffer' | 'script'>;

  /** Fills a cleared slot with a state that `previous` made. */
  abstract convert(slot: number, from: States, fromSlot: number, previous: this): void;

  /** Whether the states of `previous` serve as they are. */
  protected abstract keepsStatesOf(previous: this): boolean;

  get archives(): readonly Archive[] {
    return this.archive ? [this.archive] : [];
  }

  get backlog(): ArchiveBacklog | undefined {
    return this.wholes;
  }

  /** Set if a session alone does not give its result. */
  get outlook(): Outlook | undefined {
    return undefined;
  }

  get table(): SessionTable<States> {
    return this.journal.table;
  }

  get tableSetup(): TableSetup<States> {
    const { rules, createStates } = this.settings;
    return { grouping: this.grouping, rules, createStates };
  }

  addRecall(recall: Recall): void {
    return this.results ? this.results.addRecall(recall) : recall.resume(undefined);
  }

  /** Null if it has no such value. */
  valueIn(_session: Session<States>, _name: string): Value {
    return null;
  }

  /** What the session would give if it were released now, if that can be told without releasing it. */
  resultOf?(session: Session<States>, reason: ReleaseReason): StreamResult;

  /** Makes its results carry their states, for a topology that combines the sessions of several groups. */
  shareStates?(): void;

  /** Some of the events that the session holds, if it keeps them. */
  eventsOf?(session: Session<States>, from: number, to: number): Fields[];

  keyOf(data: Fields): string {
    return this.grouping.keyOf(data);
  }

  check(batch: Batch, faults: Faults): void {
    this.table.keys.read(batch, faults);
  }

  idOf({ id, tag }: { id: number; tag?: string | undefined }): string {
    return idOf(this.source, this.table.ids, id, tag);
  }

  boundsOf(session: Session): Interval {
    const period = this.settings.rules.periodOf(session);
    return period?.interval ?? { start: session.first, end: session.last };
  }

  shownBoundsOf(session: Session): Interval {
    const { start, end } = this.boundsOf(session);
    return { start: asWritten(start, this.source.boundsMarkEnd), end: asWritten(end, this.source.boundsMarkEnd) };
  }

  /** When the session is complete, before any waiting. Infinity if time does not end it. */
  endMs(session: Session<States>): number {
    return this.settings.rules.endMsOf(session);
  }

  isHeld({ backfill, pinnedMs }: Session): boolean {
    return backfill !== null && pinnedMs === null && this.setup.backfills.has(backfill);
  }

  /** When the clock releases the session, unless a backfill holds it. */
  timeoutMs(session: Session<States>): number {
    return Math.max(session.pinnedMs ?? this.ownTimeoutMs(session), this.hold.endMs);
  }

  get nextDueMs(): number {
    return Math.max(this.table.timers.nextMs, this.hold.endMs);
  }

  tick(context: StreamContext, budget: number): void {
    const { table } = this;
    for (let left = budget; left > 0 && this.nextDueMs <= context.nowMs;) {
      const firedMs = table.timers.nextMs;
      const session = table.takeTimer();
      left -= session ? 1 : OUTDATED_TIMER_COST;
      if (!session) {
        continue;
      }
      const dueMs = this.dueMs(session);
      if (dueMs > firedMs) {
        table.setTimer(session.slot, dueMs);
      } else if (this.isHeld(session)) {
        this.stragglers.push(session.id);
      } else {
        const [first = session] = this.turnsOf(session, 'timeout', context.nowMs);
        if (first.id !== session.id) {
          table.setTimer(session.slot, firedMs);
        }
        left -= this.costOf(first) - 1;
        this.expire(first, context);
        left = context.isOverdue?.() ? 0 : left;
      }
    }
    this.endBatch(context);
  }

  /** What to release so that this session leaves. Each must be released before the next is asked for. */
  turnsOf(session: Session<States>, _reason: ReleaseReason, _nowMs: number): Iterable<Session<States>> {
    return [session];
  }

  /** Whether it has no events, and has been opened for a result that a flush would have gone on to. */
  isOverdue(_session: Session<States>, _nowMs: number): boolean {
    return false;
  }

  /** How much of a slice's budget it takes to release or delete the session. */
  costOf(_session: Session<States>): number {
    return 1;
  }

  endBatch(context: StreamContext): void {
    this.emitter.endBatch(context);
    this.setup.endBatch(context);
  }

  schedule(session: Session<States>): void {
    this.table.setTimer(session.slot, this.dueMs(session));
  }

  /** Those that have closed are passed over. */
  scheduleAll(ids: Iterable<number>): void {
    for (const id of ids) {
      const session = this.table.find(id);
      if (session) {
        this.schedule(session);
      }
    }
  }

  /** Follows the job that ends a backfill. */
  scheduleStragglers(): void {
    this.scheduleAll(this.stragglers.splice(0));
  }

  pin(session: Session<States>, atMs: number): void {
    this.table.reindex(session.slot, session.intake, atMs);
    this.schedule(session);
  }

  /** Nothing can be read of the session afterwards. A deletion may revise results, if it has a context. */
  close(session: Session<States>, fate: 'released' | 'deleted', _context?: StreamContext): void {
    const { tally } = this.setup;
    tally[fate] += session.count;
    tally.sessionsReleased += fate === 'released' ? 1 : 0;
    this.table.remove(session.slot);
  }

  /** Follows the return of a deleted session. If its group has opened another in its place, it takes no more events. */
  reopen(session: Session<States>, _context: StreamContext): void {
    if (session.intake === Intake.byTime) {
      takeEventsUnlessRivalled(this.table, this.settings.rules, session);
    }
    this.setup.tally.deleted -= session.count;
    this.schedule(session);
  }

  /** The settings that differ in a way that the sessions of `previous` would not fit. */
  conflictsWith(previous: this): string[] {
    const { shape, written = {} } = this.settings;
    return Object.keys(shape).filter(
      (key) =>
        JSON.stringify(shape[key]) !== JSON.stringify(previous.settings.shape[key]) &&
        !(key in written && written[key] === previous.settings.written?.[key])
    );
  }

  /** The values of `previous` whose states have no place here. */
  valuesDroppedFrom(_previous: this): string[] {
    return [];
  }

  adopt(previous: this): void {
    const { table } = previous;
    const { rows } = table;
    this.hold.continue(previous.hold);
    if (rows.size === 0) {
      this.journal.table = Object.assign(new SessionTable(this.tableSetup, table.ids), {
        removedIds: table.removedIds,
      });
      return;
    }
    this.journal.table = table;
    table.follow(this.tableSetup);
    if (!this.keepsStatesOf(previous)) {
      const earlier = rows.states;
      rows.states = this.settings.createStates();
      for (const slot of table.allSlots()) {
        rows.states.clear(slot);
        this.convert(slot, earlier, slot, previous);
        table.touch(slot, Flag.rewritten | Flag.restarted);
      }
    }
    this.prepareSessions();
  }

  /** Follows a restart or an edit. */
  protected prepareSessions(): void {
    this.table.allSlots().forEach((slot) => this.schedule(this.table.at(slot)));
  }

  protected ownTimeoutMs(session: Session<States>): number {
    return this.settings.waiting.timeoutMs(this.endMs(session), session);
  }

  protected expire(session: Session<States>, context: StreamContext): void {
    this.release(session, 'timeout', context);
  }

  /** Precedes `table.place` and `open` for the rows of a batch. */
  protected readKeys(batch: TimedBatch): Faults {
    const { keys, rows } = this.table;
    const faults = new Faults();
    keys.readTimed(batch, faults);
    keys.prefetch(batch, rows);
    return faults;
  }

  /** For work that is not done by the column. `take` throws a Rejection, having changed nothing, if it cannot use a row. */
  protected eachRow(
    batch: TimedBatch,
    faults: Faults,
    out: Output,
    context: StreamContext,
    take: (row: number, at: number) => void
  ): void {
    for (let at = 0; at < batch.rows.length; at++) {
      const row = batch.rows[at] as number;
      let reason = faults.reasonFor(row);
      try {
        if (reason === undefined) {
          take(row, at);
        }
      } catch (error) {
        reason = asRejection(error).message;
      }
      if (reason !== undefined) {
        this.emitter.flush(context);
        out.reject(batch, row, reason);
      }
    }
    this.emitter.flush(context);
  }

  protected open(row: number, times: Times, { nowMs, backfill }: StreamContext): number {
    const { rules, waiting, period } = this.settings;
    const ms = times.ms[row] as number;
    const nanos = times.nanos[row] as number;
    const own =
      backfill === null && period !== null
        ? rules.periodFinder?.find(ms, nanos, this.table.keys.anchorAt(row))
        : undefined;
    const isLate =
      own !== undefined && nanosBetween(own.endMs, own.endNanos, nowMs - Math.ceil(waiting.graceMs), 0) > 0;
    this.setup.tally.sessionsOpened += 1;
    return this.table.open(row, ms, nanos, nowMs, isLate);
  }

  /** Notes the event that was placed last in its session. Returns whether its timer must be set anew, since it may now be late. */
  protected admit(slot: number, row: number, times: Times, { nowMs, backfill }: StreamContext): boolean {
    const { table } = this;
    const ms = times.ms[row] as number;
    const nanos = times.nanos[row] as number;
    if (table.groups.isLeftover) {
      table.stretch(slot);
    }
    if (backfill !== null) {
      table.setBackfill(slot, backfill);
    }
    return table.addEvent(slot, ms, nanos, Math.round(nowMs - times.lateFromMs(row)), nowMs);
  }

  protected metaOf(session: Session<States>, release: Release): Fields {
    return metaOf(this.source, this.table.ids, session, release);
  }

  private recovered(nowMs: number): void {
    this.hold.restart(nowMs);
    this.prepareSessions();
  }

  /** The job that ends a backfill misses a session that a merge or an undo puts behind it, so that one keeps a timer. */
  private dueMs(session: Session<States>): number {
    const awaitsJob = this.isHeld(session) && this.setup.backfills.get(session.backfill as string) !== Infinity;
    return session.pinnedMs ?? (awaitsJob ? Infinity : this.ownTimeoutMs(session));
  }
}
