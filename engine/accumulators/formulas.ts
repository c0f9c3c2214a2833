import { compileExpression } from '../expressions/compile';
import type { ValuesDefinition } from '../model/definition/values';
import type { TimeSettings } from '../time/time-values';
import { DefinitionFault, Rejection, within } from '../values/errors';
import type { Fields, Value } from '../values/value';

import { inFormulaOrder } from './formula-order';

export interface Formula {
  name: string;
  /** The values that it reads. */
  uses: readonly string[];
  /** Null where the expression would reject an event, as on a division by zero: a result cannot be refused. */
  evaluate(values: Fields): Value;
}

/** The formulas among the values, each after those that it uses. */
export function compileFormulas(values: ValuesDefinition, time: TimeSettings | undefined): Formula[] {
  const known = Object.keys(values);

  function compile(name: string): Formula | undefined {
    const source = values[name]?.formula;
    if (source === undefined) {
      return undefined;
    }
    // A stream's spellings of a missing value are about its events: a sum of -1 is still a sum.
    const options = { isMissing: (value: Value | undefined) => value === null, time, known };
    const { evaluate, fields } = within([name, 'formula'], () => compileExpression(source, options));
    const uses = fields.map((field) => (known.includes(field) ? field : field.replace(/\..*/, '')));
    return { name, uses, evaluate: orNull(evaluate) };
  }

  return inFormulaOrder(
    known,
    compile,
    (name, loop) => new DefinitionFault(`a formula cannot depend on itself: ${loop}`, [name, 'formula'])
  );
}

/** These values, and all that their formulas read. */
export function withValuesUsed(names: readonly string[], formulas: readonly Formula[]): Set<string> {
  const needed = new Set(names);
  for (const { name, uses } of formulas.toReversed()) {
    if (needed.has(name)) {
      uses.forEach((used) => needed.add(used));
    }
  }
  return needed;
}

function orNull(evaluate: Formula['evaluate']): Formula['evaluate'] {
  return (values) => {
    try {
      return evaluate(values);
    } catch (error) {
      if (error instanceof Rejection) {
        return null;
      }
      throw error;
    }
  };
}
