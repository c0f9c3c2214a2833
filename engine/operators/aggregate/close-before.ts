import type { Measures } from '../../accumulators/measures';
import type { AccumulatorTable } from '../../accumulators/table';
import type { TimedBatch } from '../../batch/batch';
import type { Events } from '../../batch/events';
import { nanosBetween } from '../../batch/times';
import { compileCondition, type Dialect } from '../../expressions/compile';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Session } from '../../sessions/table/session';
import type { SessionTable } from '../../sessions/table/session-table';
import { DefinitionFault } from '../../values/errors';
import { setField } from '../../values/fields';
import type { Grouping } from '../../values/grouping';
import type { Fields } from '../../values/value';

import { CloseCondition, EVENT_PREFIX } from './close-condition';

type AggregateSession = Session<AccumulatorTable>;

/** With no `event.` beside it, a value's name would be taken for a field that events most likely lack. */
function refuseValueNames(fields: readonly string[], measures: Measures): void {
  const name = fields.find((field) => measures.names.includes(field) && !measures.fields.includes(field));
  if (name !== undefined) {
    throw new DefinitionFault(
      `"${name}" is one of the values: to close by the values alone use "close.when", and for the event's field write event.${name}`
    );
  }
}

/**
 * An aggregate's `close.before`. If it reads the event alone, that is a **start** whatever the order of arrival, and no
 * earlier event joins its session. If it reads the session's values, it is about whichever session the event would join.
 */
export class CloseBefore {
  readonly eventFields: readonly string[];
  private readonly findsStarts: boolean;
  /** Throws a Rejection if the event does not suit the condition. */
  private readonly passes: (session: AggregateSession | undefined, events: Events, row: number) => boolean;

  /** Throws a DefinitionFault. */
  constructor(source: string, measures: Measures, grouping: Grouping, dialect: Dialect) {
    const { fields, evaluate } = compileCondition(source, dialect);
    if (fields.some((name) => name.startsWith(EVENT_PREFIX))) {
      const condition = new CloseCondition(source, measures, grouping, dialect);
      this.eventFields = condition.eventFields;
      this.findsStarts = condition.valueNames.length === 0;
      this.passes = (session, events, row) => condition.check(session, events, row);
    } else {
      refuseValueNames(fields, measures);
      this.eventFields = fields;
      this.findsStarts = true;
      this.passes = (_, events, row) => {
        const scope: Fields = {};
        fields.forEach((name) => setField(scope, name, events.column(name).value(row) ?? null));
        return evaluate(scope);
      };
    }
  }

  /**
   * Releases the sessions that a row ends, once the keys of its batch have been read. Returns whether the row is a start.
   * Throws a Rejection if it does not suit the condition.
   */
  closeAhead(
    table: SessionTable<AccumulatorTable>,
    { events, times }: TimedBatch,
    row: number,
    release: (session: AggregateSession) => void
  ): boolean {
    const [ms, nanos] = [times.ms[row] as number, times.nanos[row] as number];
    // Late events may have opened sessions before the last one, and each is found once the one after it has gone.
    for (;;) {
      const slot = table.place(row, ms, nanos);
      const session = slot === NO_SLOT ? undefined : table.at(slot);
      if (!this.passes(session, events, row)) {
        return false;
      }
      // A session that begins later holds the events that have overtaken this start.
      if (!session || (this.findsStarts && nanosBetween(ms, nanos, session.firstMs, session.firstNanos) > 0)) {
        return this.findsStarts;
      }
      release(session);
    }
  }
}
