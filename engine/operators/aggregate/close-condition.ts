import type { Measures } from '../../accumulators/measures';
import type { AccumulatorTable } from '../../accumulators/table';
import type { Events } from '../../batch/events';
import { compileCondition, type Dialect } from '../../expressions/compile';
import { traitsOf } from '../../model/definition/operations';
import type { Session } from '../../sessions/table/session';
import { asRejection, DefinitionFault } from '../../values/errors';
import { setField } from '../../values/fields';
import type { Grouping } from '../../values/grouping';
import type { Fields } from '../../values/value';

export const EVENT_PREFIX = 'event.';

type State = Pick<Session<AccumulatorTable>, 'states' | 'slot'>;

/** A close rule's expression over a session's group, its values and `event`. */
export class CloseCondition {
  readonly eventFields: readonly string[];
  readonly valueNames: readonly string[];
  private readonly condition: ReturnType<typeof compileCondition>;
  private readonly readsGroup: boolean;
  private readonly readsEvent: boolean;
  private readonly empty: State;

  constructor(
    source: string,
    measures: Measures,
    private readonly grouping: Grouping,
    { isMissing, time }: Dialect
  ) {
    this.condition = compileCondition(source, {
      isMissing,
      time,
      known: [...grouping.fields, ...measures.names, 'event'],
    });
    const { fields } = this.condition;
    this.valueNames = measures.names.filter((name) => fields.includes(name));
    const pending = measures
      .only(this.valueNames)
      .measures.find(({ definition }) => traitsOf(definition.op).takesReadings);
    if (pending) {
      const { name, definition } = pending;
      throw new DefinitionFault(`it cannot read "${name}": ${definition.op} is worked out only when a session closes`);
    }
    this.readsEvent = fields.some((name) => `${name}.`.startsWith(EVENT_PREFIX));
    this.readsGroup = fields.some((name) => !this.valueNames.includes(name) && !name.startsWith(EVENT_PREFIX));
    this.empty = { states: measures.createTable(), slot: 0 };
    this.empty.states.clear(0);
    this.eventFields = fields
      .filter((name) => name.startsWith(EVENT_PREFIX))
      .map((name) => name.slice(EVENT_PREFIX.length));
  }

  /**
   * Whether it holds of the session, if any, before that has taken the event. Throws a Rejection if the event does not suit
   * it. One that reads nothing of the event is not asked.
   */
  check(session: Session<AccumulatorTable> | undefined, events: Events, row: number): boolean {
    if (this.eventFields.length === 0) {
      return false;
    }
    const key = session?.key ?? this.grouping.keyOf(events.data(row));
    return this.condition.evaluate(this.scopeOf(key, session ?? this.empty, events, row));
  }

  /** The event is in the session by now and cannot be rejected, so a condition that cannot be worked out is false. */
  holds(session: Session<AccumulatorTable>, events: Events, row: number): boolean {
    try {
      return this.condition.evaluate(this.scopeOf(this.readsGroup ? session.key : undefined, session, events, row));
    } catch (error) {
      asRejection(error);
      return false;
    }
  }

  private scopeOf(key: string | undefined, { states, slot }: State, events: Events, row: number): Fields {
    const scope = key === undefined ? {} : this.grouping.groupOf(key);
    this.valueNames.forEach((name) => setField(scope, name, states.result(slot, name)));
    if (this.readsEvent) {
      scope.event = events.data(row);
    }
    return scope;
  }
}
