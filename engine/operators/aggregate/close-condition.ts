import { asRejection } from '../../values/errors';
import { compileCondition } from '../../expressions/compile';
import type { Measures, States } from '../../accumulators/measures';
import { setField } from '../../values/fields';
import type { Grouping } from '../../values/grouping';
import type { IsMissing } from '../../values/missing';
import type { Fields } from '../../values/value';

const EVENT_PREFIX = 'event.';

/** An aggregate's `close.when`. */
export class CloseCondition {
  readonly eventFields: readonly string[];
  private readonly condition: ReturnType<typeof compileCondition>;
  private readonly valueNames: readonly string[];

  constructor(
    source: string,
    private readonly measures: Measures,
    private readonly grouping: Grouping,
    isMissing: IsMissing
  ) {
    this.condition = compileCondition(source, { isMissing, known: [...grouping.fields, ...measures.names, 'event'] });
    const { fields } = this.condition;
    this.valueNames = measures.names.filter((name) => fields.includes(name));
    this.eventFields = fields
      .filter((name) => name.startsWith(EVENT_PREFIX))
      .map((name) => name.slice(EVENT_PREFIX.length));
  }

  /** Throws a Rejection if the event does not suit the condition. Call it while the session is still unchanged. */
  check(key: string, states: States, event: Fields): void {
    if (this.eventFields.length > 0) {
      this.condition.evaluate({ ...this.scopeOf(key, states), event });
    }
  }

  /** The event is in the session by now and cannot be rejected, so a condition that cannot be worked out is false. */
  holds(key: string, states: States, event: Fields): boolean {
    try {
      return this.condition.evaluate({ ...this.scopeOf(key, states), event });
    } catch (error) {
      asRejection(error);
      return false;
    }
  }

  private scopeOf(key: string, states: States): Fields {
    const scope = this.grouping.groupOf(key);
    this.valueNames.forEach((name) => setField(scope, name, this.measures.result(states, name)));
    return scope;
  }
}
