import type { ReleaseReason } from '../../model/api/results';
import type { SessionView } from '../../model/api/sessions';
import type { FunctionSettings } from '../../model/definition/functions';
import { SECOND_MS } from '../../model/duration';
import { Rejection, asRejection, within } from '../errors';
import type { Script, ScriptOutcome, ScriptSession } from '../sandbox';
import { Aggregator } from '../sessions/aggregator';
import { placementOf } from '../sessions/placement';
import { type Codec, Session } from '../sessions/session';
import { SpanRules } from '../sessions/span-rules';
import { Waiting } from '../sessions/waiting';
import { NOTHING_RENAMED } from '../streams/current-names';
import { type TimedItem, type Turn, timedItem } from '../streams/item';
import { formatInstant, msToNanos } from '../time/instant';
import { isFields } from '../values/fields';
import { parseJson } from '../values/json';
import type { Fields } from '../values/value';

import type { Outcome, Setup, Upstream } from './function';

/** A call into the sandbox takes about as long as this many releases of an aggregate's session. */
const CALL_COST = 10;

interface ScriptState {
  /** `session.data`, as JSON. */
  data: string;
  timeoutMs: number | null;
  error: string | null;
  /** How many records it has given; this numbers their ids. */
  emitted: number;
}

type ScriptedSession = Session<ScriptState>;

const codec: Codec<ScriptState> = {
  slots: 4,
  save: ({ data, timeoutMs, error, emitted }) => [data, timeoutMs, error, emitted],
  load(saved) {
    const [data, timeoutMs, error, emitted] = saved as [string, number | null, string | null, number];
    return { data, timeoutMs, error, emitted };
  },
};

export class ScriptFunction extends Aggregator<ScriptState> {
  readonly reads: readonly string[];
  readonly downstream: Upstream = { onEventTime: true, hasMeta: true, renamedValues: NOTHING_RENAMED };
  readonly codec = codec;
  private readonly script: Script;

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
    this.script = within(['code'], () => setup.sandbox.compile(code));
  }

  take(item: TimedItem, turn: Turn): Outcome {
    const key = this.grouping.keyOf(item.data);
    const found = placementOf(this.table, this.settings.rules, key, item.time);
    const fresh: ScriptState = { data: '{}', timeoutMs: null, error: null, emitted: 0 };
    const asSeen = found?.session ?? new Session(this.table.nextId, key, item.time, turn.nowMs, fresh);
    const outcome = this.script.onEvent(item.data, this.argumentOf(asSeen, item), turn.nowMs);

    const placement = found ?? { session: this.open(key, item.time, fresh, turn) };
    this.admit(placement, item, turn);
    this.apply(placement.session, outcome, 'script', turn);
    return 'held';
  }

  /** The script shapes the result through onTimeout. If that gives none, or fails, the data leaves as it is. */
  release(session: ScriptedSession, reason: ReleaseReason, turn: Turn): void {
    const { data } = session.state;
    const outcome = this.callOnTimeout(session, turn);
    const isSettled =
      !(outcome instanceof Rejection) &&
      (outcome.records.length > 0 || (outcome.end !== 'open' && reason !== 'operator'));
    const records = isSettled ? outcome.records : [recordOf(data)];
    const end = isSettled && outcome.end === 'discard' && reason !== 'operator' ? 'discard' : 'flush';
    this.apply(session, { data, records, end, timeoutAtMs: null }, reason, turn);
  }

  contentsOf({ state }: ScriptedSession): Pick<SessionView, 'values' | 'script'> {
    return { values: {}, script: { data: parseJson(state.data), error: state.error } };
  }

  override endMs({ state }: ScriptedSession): number {
    return state.timeoutMs ?? Infinity;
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
    const outcome = this.callOnTimeout(session, turn);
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

  private callOnTimeout(session: ScriptedSession, { nowMs }: Turn): ScriptOutcome | Rejection {
    try {
      return this.script.onTimeout(this.argumentOf(session), nowMs);
    } catch (error) {
      return asRejection(error);
    }
  }

  private apply(session: ScriptedSession, outcome: ScriptOutcome, reason: ReleaseReason, turn: Turn): void {
    const { state } = session;
    state.data = outcome.data;
    state.timeoutMs = outcome.timeoutAtMs === undefined ? state.timeoutMs : outcome.timeoutAtMs;
    if (outcome.end === 'open') {
      this.schedule(session);
    } else {
      this.close(session, outcome.end === 'flush' ? 'released' : 'deleted');
    }
    const bounds = this.boundsOf(session);
    outcome.records.forEach((record, index) => {
      const isFinal = outcome.end === 'flush' && index === outcome.records.length - 1;
      const id = isFinal ? this.idOf(session) : `${this.idOf(session)}-${++state.emitted}`;
      const data = { ...this.grouping.groupOf(session.key), ...record, meta: this.metaOf(session, reason, bounds, id) };
      this.setup.emit(timedItem(data, bounds.start, bounds.end), turn);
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
