import type { OperationName, ValueDefinition } from '../../model/definition/values';
import { within } from '../../values/errors';
import { compileCondition } from '../../expressions/compile';
import { fieldReader } from '../../values/fields';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import type { Operation, Source } from './operation';
import { OPERATIONS } from './operations';

/** One named value that an operation computes, and where its slots lie. */
export class Measure implements Source {
  readonly operation: Operation;
  readonly subject: string;
  /** The fields of an event that it reads. */
  readonly fields: readonly string[];
  readonly passes: (event: Fields) => boolean;
  readonly readWeight: (event: Fields) => Value;
  private readonly readValue: (event: Fields) => Value;
  private readonly isFiltered: boolean;

  constructor(
    readonly name: string,
    readonly definition: ValueDefinition & { op: OperationName },
    readonly at: number,
    isMissing: IsMissing
  ) {
    const { op, field, weight, where } = definition;
    const condition = within([name, 'where'], () => compileCondition(where ?? 'true', { isMissing }));
    this.operation = OPERATIONS[op];
    this.subject = `"${field}"`;
    this.fields = [field, weight, ...condition.fields].filter((read) => read !== undefined);
    this.passes = condition.evaluate;
    this.readWeight = presentReader(weight, isMissing);
    this.readValue = presentReader(field, isMissing);
    this.isFiltered = where !== undefined && !this.operation.takesAll;
  }

  /** Undefined if the event adds nothing. */
  read(event: Fields): unknown {
    if (this.isFiltered && !this.passes(event)) {
      return undefined;
    }
    const value = this.readValue(event);
    return value === null ? undefined : this.operation.read(value, this, event);
  }
}

/** Whether a state of the one means the same in the other. `p` does not matter: it only picks the result. */
export function continues(one: ValueDefinition, other: ValueDefinition): boolean {
  return (['op', 'field', 'weight', 'where'] as const).every((key) => one[key] === other[key]);
}

/** Null if the value is missing. With no field, every event has a value. */
function presentReader(field: string | undefined, isMissing: IsMissing): (event: Fields) => Value {
  if (field === undefined) {
    return () => true;
  }
  const read = fieldReader(field);
  return (event) => {
    const value = read(event) ?? null;
    return isMissing(value) ? null : value;
  };
}
