import { rowByRow } from '../row-by-row';
import { Rejection } from '../../values/errors';
import { compileCondition } from '../../expressions/compile';
import { quote } from '../../values/expect';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';

import type { PlainFunction, Setup } from '../operator';

export function filterFunction(source: string, { isMissing }: Setup): PlainFunction {
  const condition = compileCondition(source, { isMissing });
  return {
    reads: condition.fields,
    process: (batch, out) => rowByRow(batch, out, ({ data }) => (condition.evaluate(data) ? 'passed' : 'filtered')),
  };
}

export function requireFunction(source: string, { isMissing }: Setup): PlainFunction {
  const condition = compileCondition(source, { isMissing });
  const reasonQuoting = (quoted: readonly string[], data: Fields): string =>
    `fails the requirement ${source}${quoted.length > 0 ? ` (${quoteFields(quoted, data)})` : ''}`;
  return {
    reads: condition.fields,
    reasonQuoting,
    process: (batch, out) =>
      rowByRow(batch, out, ({ data }) => {
        if (!condition.evaluate(data)) {
          throw new Rejection(reasonQuoting(condition.fields, data));
        }
        return 'passed';
      }),
  };
}

/** Such as `amount is -3, customer is missing`. */
export function quoteFields(names: readonly string[], data: Fields): string {
  return names
    .map((name) => {
      const value = fieldReader(name)(data) ?? null;
      return `${name} is ${value === null ? 'missing' : quote(value)}`;
    })
    .join(', ');
}
