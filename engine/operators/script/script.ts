import type { Outcome } from '../row-by-row';
import { type TimedItem, timedItem } from '../../batch/item';
import type { ReleaseReason } from '../../model/api/results';
import type { SessionView } from '../../model/api/sessions';
import type { FunctionSettings } from '../../model/definition/functions';
import { SECOND_MS } from '../../model/duration';
import { Rejection, asRejection, within } from '../../values/errors';
import type { Expiring } from '../../state/expiring';
import { HookPaused, type Script, type ScriptOutcome, type ScriptSession } from './sandbox';
import { Aggregator } from '../../sessions/aggregator';
import { placementOf } from '../../sessions/placement';
import { Session } from '../../sessions/session';
import { SpanRules } from '../../periods/span-rules';
import { Waiting } from '../../periods/waiting';
import { RenamedValues } from '../../results/renamed-values';
import type { Turn } from '../../streams/item';
import { formatInstant, msToNanos } from '../../time/instant';
import { isFields } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Fields, Value } from '../../values/value';

import type { Setup, Upstream } from '../operator';
import { OWED, type ScriptState, codec } from './script-state';
import { recordTimeReader } from './script-times';

/** A call into the sandbox takes about as long as this many releases of an aggregate's session. */
const CALL_COST = 10;

type ScriptedSession = Session<ScriptState>;

interface TimedOutcome extends Omit<ScriptOutcome, 'times'> {
  times: ReadonlyArray<bigint | null>;
  /** Why the record is the session's raw data. */
  error?: string | undefined;
}

export class ScriptFunction extends Aggregator<ScriptState> implements Expiring {
  readonly reads: readonly string[];
  readonly downstream: Upstream = { onEventTime: true, hasMeta: true, renamedValues: RenamedValues.NONE };
  readonly codec = codec;
  /** How long timeouts wait before a paused onTimeout is asked again. */
  readonly lifeMs = SECOND_MS;
  private readonly code: string;
  private readonly script: Script;
  private readonly readTime: (time: Value) => bigint;
  /** While onTimeout is paused: for all, or for these sessions, which have no timer meanwhile. It is not stored. */
  private delay: { sinceMs: number; isForAll: boolean; sessions: Set<ScriptedSession> } | undefined;

  constructor({ groupBy, code }: FunctionSettings['script'], setup: Setup) {
    const keyOrder = setup.identityOf().keyOrder ?? groupBy;
    super(setup, {
      kind: 'script',
      groupBy: keyOrder,
      period: null,
      rules: new SpanRules({}),
      waiting: new Waiting(setup.upstream.onEventTime, {}, setup.stream.time),
      shape: { groupBy: keyOrder },
    });
    this.reads = groupBy;
    this.code = code;
    this.readTime = recordTimeReader(setup.stream.time);
    this.script = within(['code'], () => setup.sandbox.compile(code));
  }

  take(item: TimedItem, turn: Turn): Outcome {
    const key = this.grouping.keyOf(item.data);
    const found = placementOf(this.table, this.settings.rules, key, item.time);
    const fresh: ScriptState = { data: '{}', timeoutMs: null, error: null, emitted: 0 };
    const asSeen = found?.session ?? new Session(this.table.ids.next, key, item.time, turn.nowMs, fresh);
    const outcome = this.timed(this.script.onEvent(item.data, this.argumentOf(asSeen, item), turn.nowMs));

    const placement = found ?? { session: this.open(key, item.time, fresh, turn) };
    this.admit(placement, item, turn);
    this.apply(placement.session, outcome, 'script', turn, item.time);
    return 'held';
  }

  /**
   * The script shapes the result through onTimeout. If that gives none, or fails, the data leaves as it is.
   * The session must be closed on return, so this does not wait for a pause.
   */
  release(session: ScriptedSession, reason: ReleaseReason, turn: Turn): void {
    const { data } = session.state;
    const outcome = this.callOnTimeout(session, turn, true);
    const isSettled =
      !(outcome instanceof Rejection) &&
      (outcome.records.length > 0 || (outcome.end !== 'open' && reason !== 'operator'));
    const { records, times } = isSettled ? outcome : { records: [recordOf(data)], times: [] };
    const error = outcome instanceof Rejection ? outcome.message : undefined;
    const end = isSettled && outcome.end === 'discard' && reason !== 'operator' ? 'discard' : 'flush';
    this.apply(session, { data, records, times, error, end, timeoutAtMs: null }, reason, turn);
  }

  contentsOf({ state }: ScriptedSession): Pick<SessionView, 'values' | 'script'> {
    return { values: {}, script: { data: parseJson(state.data), error: state.error } };
  }

  override endMs({ state, updatedAtMs }: ScriptedSession): number {
    return state.timeoutMs === OWED ? updatedAtMs : (state.timeoutMs ?? Infinity);
  }

  override get nextDueMs(): number {
    return this.delay?.isForAll ? Infinity : super.nextDueMs;
  }

  /** A delay goes by steady time, so that a wall clock that is set back cannot prolong it. */
  get oldestMs(): number {
    return this.delay?.sinceMs ?? Infinity;
  }

  expireUpTo(): void {
    this.delay?.sessions.forEach((session) => session.status !== 'closed' && this.schedule(session));
    this.delay = undefined;
  }

  /** New code gets a try at the timeouts that the old one failed. */
  override convert(state: ScriptState, previous: this): ScriptState {
    const isRetried = state.error !== null && this.code !== previous.code;
    return isRetried ? { ...state, timeoutMs: state.timeoutMs ?? OWED, error: null } : state;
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

  protected override expire(session: ScriptedSession, turn: Turn): void {
    const outcome = this.callOnTimeout(session, turn, false);
    if (outcome instanceof HookPaused) {
      return this.putOff(session, outcome, turn);
    }
    session.state.timeoutMs = null;
    this.table.reindex(session, session.intake, null);
    if (outcome instanceof Rejection) {
      session.state.error = outcome.message;
      return this.schedule(session);
    }
    const { timeoutAtMs } = outcome;
    const wouldSpin = typeof timeoutAtMs === 'number' && timeoutAtMs <= turn.nowMs;
    this.apply(session, { ...outcome, timeoutAtMs: wouldSpin ? turn.nowMs + SECOND_MS : timeoutAtMs }, 'timeout', turn);
    session.state.error = null;
  }

  private putOff(session: ScriptedSession, { isForAll }: HookPaused, { steadyMs }: Turn): void {
    this.delay ??= { sinceMs: steadyMs, isForAll, sessions: new Set() };
    this.delay.isForAll = isForAll;
    if (!isForAll) {
      this.delay.sessions.add(session);
      this.table.timers.set(session, Infinity);
    }
  }

  /** Throws a Rejection if a record's time cannot be read. */
  private timed(outcome: ScriptOutcome): TimedOutcome {
    return { ...outcome, times: (outcome.times ?? []).map((time) => (time === null ? null : this.readTime(time))) };
  }

  private callOnTimeout(session: ScriptedSession, { nowMs }: Turn, ignoresPause: boolean): TimedOutcome | Rejection {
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
    turn: Turn,
    cause = session.last
  ): void {
    const { state } = session;
    state.data = outcome.data;
    state.timeoutMs = outcome.timeoutAtMs === undefined ? state.timeoutMs : outcome.timeoutAtMs;
    // A timeout that the script has cleared is no longer owed.
    state.error = outcome.timeoutAtMs === null ? null : state.error;
    if (outcome.end === 'open') {
      this.schedule(session);
    } else {
      this.close(session, outcome.end === 'flush' ? 'released' : 'deleted');
    }
    outcome.records.forEach((record, index) => {
      const isFinal = outcome.end === 'flush' && index === outcome.records.length - 1;
      const time = outcome.times[index] ?? cause;
      const meta = this.metaOf(session, reason, { start: time, end: time }, record, isFinal ? 0 : ++state.emitted);
      if (outcome.error !== undefined) {
        meta.error = outcome.error;
      }
      const data = { ...this.grouping.groupOf(session.key), ...record, meta };
      // A record that is dated back is no later for that than the event that caused it.
      this.emit(timedItem(data, time, time > cause ? time : cause), turn);
    });
  }

  /** `meta` counts the event that is being handled, if there is one. */
  private argumentOf(session: ScriptedSession, event?: TimedItem): ScriptSession {
    const { key, count, first, last, createdAtMs, state } = session;
    const stored = this.grouping.valuesOf(key);
    // The script sees them in the order in which `groupBy` lists them now.
    const values = this.reads.map((field) => stored[this.grouping.fields.indexOf(field)] ?? null);
    const meta = {
      id: this.idOf(session),
      count: count + (event ? 1 : 0),
      firstEventAt: formatInstant(event && event.time < first ? event.time : first),
      lastEventAt: formatInstant(event && event.time > last ? event.time : last),
      createdAt: formatInstant(msToNanos(createdAtMs)),
    };
    return { key: values.length > 1 ? values : (values[0] ?? null), data: state.data, meta };
  }
}

function recordOf(json: string): Fields {
  const data = parseJson(json);
  return isFields(data) ? data : { data };
}
