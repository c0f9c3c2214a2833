import { DefinitionFault, Rejection } from '../values/errors';
import { add, divide, multiply, negate, remainder, subtract } from '../values/arithmetic';
import { quote } from '../values/expect';
import { asNumeric } from '../values/numbers';
import type { Numeric } from '../values/value';

import { equals, ordered } from './comparisons';
import { computed, firstPresent, literal, numberOf, truthOf, withinRange, type Term } from './term';

type BinaryOperator = (left: Term, right: Term) => Term;

/** The calculation gives null for a division by zero. */
function arithmetic(calculate: (a: Numeric, b: Numeric) => Numeric | null): BinaryOperator {
  return (left, right) => {
    for (const { constant } of [left, right]) {
      if (typeof constant === 'string' && asNumeric(constant) === undefined) {
        throw new DefinitionFault(`${quote(constant)} is not a number; to join text, use concat(a, b)`);
      }
    }
    const leftNumber = numberOf(left);
    const rightNumber = numberOf(right);
    return computed((fields) => {
      const a = leftNumber(fields);
      const b = rightNumber(fields);
      if (a === null || b === null) {
        return null;
      }
      const result = calculate(a, b);
      if (result === null) {
        throw new Rejection(`division by zero: ${right.subject} is 0`);
      }
      return withinRange(result);
    });
  };
}

function logical(decisive: boolean): BinaryOperator {
  return (left, right) => {
    const first = truthOf(left);
    const second = truthOf(right);
    return computed((fields) => (first(fields) === decisive ? decisive : second(fields)));
  };
}

const BINARY_OPERATORS: Record<string, BinaryOperator> = {
  or: logical(true),
  '||': logical(true),
  and: logical(false),
  '&&': logical(false),
  '==': (left, right) => equals(left, right, true),
  '!=': (left, right) => equals(left, right, false),
  '<': (left, right) => ordered(left, right, (order) => order < 0),
  '<=': (left, right) => ordered(left, right, (order) => order <= 0),
  '>': (left, right) => ordered(left, right, (order) => order > 0),
  '>=': (left, right) => ordered(left, right, (order) => order >= 0),
  '??': (left, right) => firstPresent([left, right]),
  '+': arithmetic(add),
  '-': arithmetic(subtract),
  '*': arithmetic(multiply),
  '/': arithmetic(divide),
  '%': arithmetic(remainder),
};

const MEANT: Record<string, string> = { '=': '==', '===': '==', '!==': '!=', '<>': '!=', '&': 'and', '|': 'or' };

export function binaryOperator(operator: string): BinaryOperator {
  const build = BINARY_OPERATORS[operator];
  if (!build) {
    throw new DefinitionFault(`"${operator}" is not an operator; did you mean "${MEANT[operator]}"?`);
  }
  return build;
}

export function not(operand: Term): Term {
  const truth = truthOf(operand);
  return computed((fields) => !truth(fields));
}

export function signed(operand: Term, negative: boolean): Term {
  const constant = asNumeric(operand.constant);
  if (constant !== undefined) {
    return literal(negative ? negate(constant) : constant);
  }
  const number = numberOf(operand);
  return computed((fields) => {
    const found = number(fields);
    return negative && found !== null ? negate(found) : found;
  });
}
