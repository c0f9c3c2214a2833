import type { TimedBatch } from '../../batch/batch';
import type { Column } from '../../batch/column';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Session } from '../../sessions/table/session';
import type { SessionTable } from '../../sessions/table/session-table';
import { Rejection } from '../../values/errors';
import { groupText, groupValue } from '../../values/grouping';
import type { Fields, Scalar } from '../../values/value';

import type { EventCall, Script, ScriptAnswer } from './sandbox';
import { FRESH, type ScriptStates } from './script-state';

/** What a script is told of its session. */
export interface SeenSession {
  id: number;
  count: number;
  first: bigint;
  last: bigint;
  createdAtMs: number;
  data: string;
}

interface Caller {
  readonly table: SessionTable<ScriptStates>;
  readonly script: Script;
  /** The fields of the group, in the order in which the script sees them. */
  readonly reads: readonly string[];
  metaFor(session: SeenSession): Fields;
}

interface Call extends EventCall {
  /** With the call's event counted. */
  session: SeenSession;
}

export function keyJsonOf(values: readonly Scalar[]): string {
  return JSON.stringify(values.length > 1 ? values : (values[0] ?? null));
}

/**
 * Calls `onEvent` for the rows of a batch, many in one entry into the sandbox. No session may change meanwhile, so each
 * call is given the session that the answers before it foretell. Where the table then holds another, as after a record
 * whose time was unreadable, the calls from there on are made again.
 */
export class EventCalls {
  private readonly columns: Column[];
  private calls: Call[] = [];
  private answers: ScriptAnswer[] = [];
  private used = 0;
  private taken = 0;
  /** How many calls to make ahead. It follows how many were of use, so that wrong forecasts cost little. */
  private reach = Infinity;

  /** Every row of `batch` has a key, and the table has read those. */
  constructor(
    private readonly caller: Caller,
    private readonly batch: TimedBatch,
    private readonly nowMs: number
  ) {
    this.columns = caller.reads.map((field) => batch.events.column(field));
  }

  /** The answer for the next row. Those before it must have been applied or rejected. */
  next(): ScriptAnswer {
    if (this.used === this.answers.length) {
      this.callAhead(2 * this.reach);
    } else if (!this.isAsForetold()) {
      this.callAhead(this.used);
    }
    this.taken += 1;
    return this.answers[this.used++] as ScriptAnswer;
  }

  private isAsForetold(): boolean {
    const { session } = this.calls[this.used] as Call;
    const { rows, ids } = this.caller.table;
    const slot = this.slotOf(this.batch.rows[this.taken] as number);
    return slot === NO_SLOT
      ? session.id === ids.next && session.count === 1
      : session.id === rows.idAt(slot) && session.count === this.caller.table.at(slot).count + 1;
  }

  private callAhead(reach: number): void {
    const { events, rows, times } = this.batch;
    const calls: Call[] = [];
    /** By key; null once it has closed. */
    const foretold = new Map<string, SeenSession | null>();
    let opened = 0;

    const callAt = (earlier: readonly ScriptAnswer[]): Call => {
      const [last, answer] = [calls[earlier.length - 1], earlier[earlier.length - 1]];
      if (last && answer && !(answer instanceof Rejection)) {
        opened += last.session.count === 1 ? 1 : 0;
        foretold.set(last.key, answer.end === 'open' ? { ...last.session, data: answer.data } : null);
      }
      const row = rows[this.taken + earlier.length] as number;
      const key = keyJsonOf(this.columns.map((column) => groupValue(groupText(column.value(row)))));
      const known = foretold.get(key);
      const before = known === undefined ? this.sessionOf(row) : known;
      const session = this.withEvent(before, times.get(row), opened);
      const meta = (): Fields => this.caller.metaFor(session);
      return (calls[earlier.length] = { key, data: session.data, meta, event: events.json(row), session });
    };

    this.answers = this.caller.script.onEvents(Math.min(reach, rows.length - this.taken), callAt, this.nowMs);
    this.calls = calls;
    this.reach = reach;
    this.used = 0;
  }

  /** `opened` sessions are ahead of a new one for an id. */
  private withEvent(session: SeenSession | null, time: bigint, opened: number): SeenSession {
    if (session === null) {
      const { next, step } = this.caller.table.ids;
      const id = next + opened * step;
      return { id, count: 1, first: time, last: time, createdAtMs: this.nowMs, data: FRESH.data };
    }
    const { id, count, first, last, createdAtMs, data } = session;
    return {
      id,
      count: count + 1,
      first: time < first ? time : first,
      last: time > last ? time : last,
      createdAtMs,
      data,
    };
  }

  private sessionOf(row: number): SeenSession | null {
    const slot = this.slotOf(row);
    return slot === NO_SLOT ? null : seenSessionOf(this.caller.table.at(slot));
  }

  private slotOf(row: number): number {
    const { times } = this.batch;
    return this.caller.table.place(row, times.ms[row] as number, times.nanos[row] as number);
  }
}

export function seenSessionOf({
  id,
  count,
  first,
  last,
  createdAtMs,
  states,
  slot,
}: Session<ScriptStates>): SeenSession {
  return { id, count, first, last, createdAtMs, data: states.at(slot).data };
}
