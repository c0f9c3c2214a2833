import { compileExpression, type Dialect, type Expression } from '../../expressions/compile';
import { Rejection, within } from '../../values/errors';
import { removeField, setField } from '../../values/fields';
import { lengthOf } from '../../values/length';
import type { Fields } from '../../values/value';

export type MapDefinition = Record<string, string | null>;

interface Assignment {
  readonly field: string;
  /** With none, the field is removed. */
  readonly expression: Expression | undefined;
}

export interface Mapping {
  readonly assignments: readonly Assignment[];
  readonly reads: string[];
  readonly sets: string[];
  /** Throws a Rejection. */
  apply(data: Fields): Fields;
}

/** Copies of a large value cost nothing until they are written out, so they are counted as they are made. */
export const MAX_MAPPED_LENGTH = 4 * 1024 * 1024;
export const SMALL_VALUE_LENGTH = 256;

/** Fields are set in the order written, so an expression can read the ones above it. */
export function compileMap(definition: MapDefinition, dialect: Dialect): Mapping {
  const assignments = Object.entries(definition).map(([field, source]) => ({
    field,
    expression: source === null ? undefined : within([field], () => compileExpression(source, dialect)),
  }));
  return {
    assignments,
    reads: assignments.flatMap(({ expression }, index) =>
      (expression?.fields ?? []).filter((read) => !assignments.slice(0, index).some(({ field }) => field === read))
    ),
    sets: Object.keys(definition),
    apply(data) {
      const mapped = { ...data };
      let length: number | undefined;
      for (const { field, expression } of assignments) {
        if (!expression) {
          removeField(mapped, field);
          continue;
        }
        const value = expression.evaluate(mapped);
        const added = lengthOf(value);
        if (added > SMALL_VALUE_LENGTH && (length = (length ?? lengthOf(data)) + added) > MAX_MAPPED_LENGTH) {
          throw new Rejection(`with "${field}" it would be longer than ${MAX_MAPPED_LENGTH / 2 ** 20} MiB`);
        }
        setField(mapped, field, value);
      }
      return mapped;
    },
  };
}
