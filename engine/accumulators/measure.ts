import type { OperationName, ValueDefinition } from '../model/definition/values';
import { withFieldsRenamed } from '../model/field-references';

import type { Operation } from './operation';

/** One named value that an operation computes. */
export interface Measure {
  readonly name: string;
  readonly definition: ValueDefinition & { op: OperationName };
  readonly operation: Operation;
  /** Where its part of a saved state begins. */
  readonly savedAt: number;
}

/** Whether a state of the earlier value can go on as one of the later. */
export type Continuity = (now: ValueDefinition, before: ValueDefinition) => boolean;

/** Whether a state of the one means the same in the other. `p` and `per` do not matter: they only shape the result. */
export function continues(one: ValueDefinition, other: ValueDefinition): boolean {
  return (['op', 'field', 'weight', 'where', 'wrap'] as const).every((key) => one[key] === other[key]);
}

/** The value once the fields that it reads have new names, which `renames` gives by their old ones. */
export function readingRenamed(value: ValueDefinition, renames: ReadonlyMap<string, string>): ValueDefinition {
  const { field, weight, where } = value;
  return {
    ...value,
    field: field && (renames.get(field) ?? field),
    weight: weight && (renames.get(weight) ?? weight),
    where: where && withFieldsRenamed(where, renames),
  };
}
