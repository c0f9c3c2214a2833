import { type TimedBatch, withRows } from '../../batch/batch';
import { timedItem } from '../../batch/item';
import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { SessionView } from '../../model/api/sessions';
import type { FunctionSettings } from '../../model/definition/functions';
import { SECOND_MS } from '../../model/duration';
import { SpanRules } from '../../periods/span-rules';
import { Waiting } from '../../periods/waiting';
import { RenamedValues } from '../../results/renamed-values';
import { Aggregator } from '../../sessions/aggregator';
import { OutgoingItems } from '../../sessions/outgoing';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Session } from '../../sessions/table/session';
import type { Expiring } from '../../state/expiring';
import { formatEventTime, formatInstant, msToNanos } from '../../time/instant';
import { Rejection, asRejection, within } from '../../values/errors';
import { isFields } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Fields, Value } from '../../values/value';
import type { Output, Setup, Upstream } from '../operator';

import { EventCalls, type SeenSession, keyJsonOf, seenSessionOf } from './event-calls';
import { HookPaused, type Script, type ScriptAnswer, type ScriptOutcome, type ScriptSession } from './sandbox';
import { OWED, type ScriptState, ScriptStates } from './script-state';
import { recordTimeReader } from './script-times';

/** A call into the sandbox takes about as long as this many releases of an aggregate's session. */
const CALL_COST = 10;

type ScriptedSession = Session<ScriptStates>;

interface TimedOutcome extends Omit<ScriptOutcome, 'times'> {
  times: ReadonlyArray<bigint | null>;
  /** Why the record is the session's raw data. */
  error?: string | undefined;
}

export class ScriptFunction extends Aggregator<ScriptStates> implements Expiring {
  readonly runsUserCode = true;
  readonly reads: readonly string[];
  readonly downstream: Upstream = {
    onEventTime: true,
    hasMeta: true,
    marksEnd: this.source.marksEnd,
    renamedValues: RenamedValues.NONE,
  };
  readonly outgoing = new OutgoingItems();
  /** How long timeouts wait before a paused onTimeout is asked again. */
  readonly lifeMs = SECOND_MS;
  private readonly code: string;
  readonly script: Script;
  private readonly readTime: (time: Value) => bigint;
  /** While onTimeout is paused: for all, or for these sessions, which have no timer meanwhile. It is not stored. */
  private delay: { sinceMs: number; isForAll: boolean; sessions: Set<number> } | undefined;

  constructor({ groupBy, code, alertAfter }: FunctionSettings['script'], setup: Setup) {
    const keyOrder = setup.identityOf().keyOrder ?? groupBy;
    super(setup, {
      kind: 'script',
      groupBy: keyOrder,
      period: null,
      rules: new SpanRules({}),
      waiting: new Waiting(setup.upstream.onEventTime, {}, setup.stream.time),
      alertAfter,
      shape: { groupBy: keyOrder },
      createStates: () => new ScriptStates(),
    });
    this.reads = groupBy;
    this.code = code;
    this.readTime = recordTimeReader({ ...setup.stream.time, marks: this.source.marksEnd === true ? 'end' : 'start' });
    this.script = within(['code'], () => setup.sandbox.compile(code));
  }

  process(batch: TimedBatch, out: Output, context: StreamContext): void {
    const { table } = this;
    const { times } = batch;
    const faults = this.readKeys(batch);
    const sound = faults.isEmpty
      ? batch
      : withRows(
          batch,
          batch.rows.filter((row) => faults.reasonFor(row) === undefined)
        );
    const calls = new EventCalls(this, sound, context.nowMs);
    this.eachRow(batch, faults, out, context, (row) => {
      context.betweenEvents?.();
      const outcome = this.timed(calls.next());
      const found = table.place(row, times.ms[row] as number, times.nanos[row] as number);
      const slot = found === NO_SLOT ? this.open(row, times, context) : found;
      this.admit(slot, row, times, context);
      this.apply(table.at(slot), outcome, 'script', context, times.get(row));
    });
  }

  /**
   * The script shapes the result through onTimeout. If that gives none, or fails, the data leaves as it is.
   * The session must be closed on return, so this does not wait for a pause.
   */
  release(session: ScriptedSession, reason: ReleaseReason, context: StreamContext): void {
    const { data } = stateOf(session);
    const outcome = this.callOnTimeout(session, context, true);
    const isSettled =
      !(outcome instanceof Rejection) &&
      (outcome.records.length > 0 || (outcome.end !== 'open' && reason !== 'operator'));
    const { records, times } = isSettled ? outcome : { records: [recordOf(data)], times: [] };
    const error = outcome instanceof Rejection ? outcome.message : undefined;
    const end = isSettled && outcome.end === 'discard' && reason !== 'operator' ? 'discard' : 'flush';
    this.apply(session, { data, records, times, error, end, timeoutAtMs: null }, reason, context);
  }

  contentsOf(session: ScriptedSession): Pick<SessionView, 'values' | 'script'> {
    const state = stateOf(session);
    return { values: {}, script: { data: parseJson(state.data), error: state.error } };
  }

  /** A script's `session.meta`. */
  metaFor(session: SeenSession): Fields {
    return {
      id: this.idOf(session),
      count: session.count,
      firstEventAt: formatEventTime(session.first, this.source.marksEnd),
      lastEventAt: formatEventTime(session.last, this.source.marksEnd),
      createdAt: formatInstant(msToNanos(session.createdAtMs)),
    };
  }

  override endMs(session: ScriptedSession): number {
    const { timeoutMs } = stateOf(session);
    return timeoutMs === OWED ? session.updatedAtMs : (timeoutMs ?? Infinity);
  }

  override get nextDueMs(): number {
    return this.delay?.isForAll ? Infinity : super.nextDueMs;
  }

  /** A delay goes by steady time, so that a wall clock that is set back cannot prolong it. */
  get oldestMs(): number {
    return this.delay?.sinceMs ?? Infinity;
  }

  expireUpTo(): void {
    this.scheduleAll(this.delay?.sessions ?? []);
    this.delay = undefined;
  }

  /** New code gets a try at the timeouts that the old one failed. */
  convert(slot: number, from: ScriptStates, fromSlot: number, previous: this): void {
    const state = from.at(fromSlot);
    const isRetried = state.error !== null && this.code !== previous.code;
    this.table.rows.states.set(slot, isRetried ? { ...state, timeoutMs: state.timeoutMs ?? OWED, error: null } : state);
  }

  protected keepsStatesOf(previous: this): boolean {
    return this.code === previous.code;
  }

  override costOf(): number {
    return CALL_COST;
  }

  dispose(): void {
    this.script.dispose();
  }

  protected override ownTimeoutMs(session: ScriptedSession): number {
    return this.endMs(session);
  }

  protected override expire(session: ScriptedSession, context: StreamContext): void {
    const outcome = this.callOnTimeout(session, context, false);
    if (outcome instanceof HookPaused) {
      return this.putOff(session, outcome, context);
    }
    const error = outcome instanceof Rejection ? outcome.message : null;
    session.states.set(session.slot, { ...stateOf(session), timeoutMs: null, error });
    this.table.reindex(session.slot, session.intake, null);
    if (outcome instanceof Rejection) {
      return this.schedule(session);
    }
    const { timeoutAtMs } = outcome;
    const wouldSpin = typeof timeoutAtMs === 'number' && timeoutAtMs <= context.nowMs;
    this.apply(
      session,
      { ...outcome, timeoutAtMs: wouldSpin ? context.nowMs + SECOND_MS : timeoutAtMs },
      'timeout',
      context
    );
  }

  private putOff(session: ScriptedSession, { isForAll }: HookPaused, { steadyMs }: StreamContext): void {
    this.delay ??= { sinceMs: steadyMs, isForAll, sessions: new Set() };
    this.delay.isForAll = isForAll;
    if (isForAll) {
      this.schedule(session);
    } else {
      this.delay.sessions.add(session.id);
    }
  }

  /** Throws the answer if it is a Rejection, and one of its own if a record's time cannot be read. */
  private timed(answer: ScriptAnswer): TimedOutcome {
    if (answer instanceof Rejection) {
      throw answer;
    }
    const { data, records, end, timeoutAtMs } = answer;
    const times = answer.times?.map((time) => (time === null ? null : this.readTime(time))) ?? [];
    return { data, records, times, end, timeoutAtMs };
  }

  private callOnTimeout(
    session: ScriptedSession,
    { nowMs }: StreamContext,
    ignoresPause: boolean
  ): TimedOutcome | Rejection {
    try {
      return this.timed(this.script.onTimeout(this.argumentOf(session), nowMs, ignoresPause));
    } catch (error) {
      return asRejection(error);
    }
  }

  /** `cause` is the time of the records that have none of their own. */
  private apply(
    session: ScriptedSession,
    outcome: TimedOutcome,
    reason: ReleaseReason,
    context: StreamContext,
    cause = session.last
  ): void {
    const before = stateOf(session);
    const { data, records, end, timeoutAtMs } = outcome;
    let { emitted } = before;
    records.forEach((record, index) => {
      const serial = end === 'flush' && index === records.length - 1 ? 0 : ++emitted;
      const time = outcome.times[index] ?? cause;
      const meta = this.metaOf(session, { reason, bounds: { start: time, end: time }, content: () => record, serial });
      if (outcome.error !== undefined) {
        meta.error = outcome.error;
      }
      // A record that is dated back is no later for that than the event that caused it.
      this.outgoing.add(
        timedItem({ ...this.grouping.groupOf(session.key), ...record, meta }, time, time > cause ? time : cause)
      );
    });
    if (end === 'open') {
      const timeoutMs = timeoutAtMs === undefined ? before.timeoutMs : timeoutAtMs;
      // A timeout that the script has cleared is no longer owed.
      session.states.set(session.slot, { data, timeoutMs, error: timeoutAtMs === null ? null : before.error, emitted });
      this.schedule(session);
    } else {
      this.close(session, end === 'flush' ? 'released' : 'deleted');
    }
    this.emitter.added(CALL_COST * records.length, context);
  }

  private argumentOf(session: ScriptedSession): ScriptSession {
    const stored = this.grouping.valuesOf(session.key);
    // The script sees them in the order in which `groupBy` lists them now.
    const values = this.reads.map((field) => stored[this.grouping.fields.indexOf(field)] ?? null);
    const seen = seenSessionOf(session);
    return { key: keyJsonOf(values), data: seen.data, meta: () => this.metaFor(seen) };
  }
}

function stateOf({ states, slot }: ScriptedSession): ScriptState {
  return states.at(slot);
}

function recordOf(json: string): Fields {
  const data = parseJson(json);
  return isFields(data) ? data : { data };
}
