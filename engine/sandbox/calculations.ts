import { withinRange } from '../expressions/term';
import { add, divide, multiply, round, subtract } from '../values/arithmetic';
import { Rejection } from '../values/errors';
import { expectNumber } from '../values/expect';
import { groupValue } from '../values/grouping';
import { compareNumbers, MAX_DECIMAL_PLACES, numberText, toDouble } from '../values/numbers';
import type { Numeric } from '../values/value';

/** The methods of a script's `decimal`. JavaScript's own arithmetic is binary, and would not do for money. */
export const CALCULATIONS = new Map<string, (a: Numeric, b: Numeric) => Numeric | null>([
  ['add', add],
  ['subtract', subtract],
  ['multiply', multiply],
  ['divide', divide],
  ['compare', compareNumbers],
  ['round', roundHalf],
]);

function roundHalf(value: Numeric, count: Numeric): Numeric {
  const places = toDouble(count);
  if (!Number.isInteger(places) || Math.abs(places) > MAX_DECIMAL_PLACES) {
    throw new Rejection(`the places must be a whole number from -${MAX_DECIMAL_PLACES} to ${MAX_DECIMAL_PLACES}`);
  }
  return round(value, places, 'half');
}

/** Answers with `{ result }` or `{ error }`, as JSON. A result that a double would alter is text. */
export function calculate(name: string, a: string, b: string): string {
  try {
    const result = CALCULATIONS.get(name)?.(
      expectNumber(a, 'the first operand'),
      expectNumber(b, 'the second operand')
    );
    if (result === null || result === undefined) {
      throw new Rejection('division by zero');
    }
    return JSON.stringify({ result: groupValue(numberText(withinRange(result))) });
  } catch (error) {
    return JSON.stringify({ error: `decimal.${name}: ${(error as Error).message}` });
  }
}
