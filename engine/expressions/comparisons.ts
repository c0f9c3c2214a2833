import { Rejection } from '../values/errors';
import { expectNumber, quote } from '../values/expect';
import { isFields } from '../values/fields';
import { canonicalJson, scalarText } from '../values/grouping';
import { asNumeric, compareNumbers, compareTexts } from '../values/numbers';
import type { Scalar, Value } from '../values/value';

import { computed, literal, truthIn, vectorOf, type Term } from './term';
import { compared, comparedWithText, Order, orderOf } from './vectors/comparisons';
import { presence } from './vectors/logic';

/** Such text is a code, as `007` is, and no other spelling of a number. */
const LEADING_ZERO = /^0\d/;

function isScalar(value: Value): value is Scalar {
  return !Array.isArray(value) && !isFields(value);
}

function areEqual(a: Value, b: Value): boolean {
  if (a === b) {
    return true;
  }
  if (typeof a === 'boolean' || typeof b === 'boolean') {
    return truthIn(a) === truthIn(b);
  }
  if (!isScalar(a) || !isScalar(b)) {
    return canonicalJson(a) === canonicalJson(b);
  }
  const numberA = asNumeric(a);
  const numberB = asNumeric(b);
  if (numberA === undefined || numberB === undefined) {
    return scalarText(a) === scalarText(b);
  }
  const isCode = typeof a === 'string' && typeof b === 'string' && (LEADING_ZERO.test(a) || LEADING_ZERO.test(b));
  return !isCode && compareNumbers(numberA, numberB) === 0;
}

/** If a side is missing, both `==` and `!=` are false. */
export function equals(left: Term, right: Term, wanted: boolean): Term {
  if (right.constant !== undefined) {
    return equalsLiteral(left, right.constant, wanted);
  }
  if (left.constant !== undefined) {
    return equalsLiteral(right, left.constant, wanted);
  }
  const test = (a: Value, b: Value): boolean => a !== null && b !== null && areEqual(a, b) === wanted;
  return computed(
    (fields) => test(left.value(fields), right.value(fields)),
    compared(vectorOf(left), vectorOf(right), test, ordersFor(wanted))
  );
}

function ordersFor(isEqual: boolean): Order {
  return isEqual ? Order.equal : Order.less | Order.greater;
}

/** A literal says what is meant: quoted text is compared as text, and `region == "NA"` finds that very text. */
export function equalsLiteral(term: Term, constant: Value, wanted: boolean): Term {
  if (constant === null) {
    return computed((fields) => (term.value(fields) === null) === wanted, presence(vectorOf(term), !wanted));
  }
  const view = wanted ? 'verbatim' : 'value';
  const read = term[view];
  const matches =
    typeof constant === 'string'
      ? (found: Value) => found === constant || (isScalar(found) && scalarText(found) === constant)
      : (found: Value) => areEqual(found, constant);
  const test = wanted ? matches : (found: Value) => found !== null && !matches(found);
  return computed(
    (fields) => test(read(fields)),
    typeof constant === 'string'
      ? comparedWithText(vectorOf(term, view), constant, test, wanted)
      : compared(vectorOf(term, view), vectorOf(literal(constant)), test, ordersFor(wanted))
  );
}

/** `x in [a, b]` is `x == a or x == b`, and `x not in [a, b]` is `x != a and x != b`. */
export function among(item: Term, candidates: readonly Term[], wanted: boolean): Term {
  const tests = candidates.map((candidate) => equals(item, candidate, wanted).value);
  return computed((fields) => tests.some((test) => test(fields) === wanted) === wanted);
}

/** The same, for a list that the event holds. */
export function inList(item: Term, list: Term, wanted: boolean): Term {
  return computed((fields) => {
    const sought = item.value(fields);
    const items = list.value(fields);
    if (items !== null && !Array.isArray(items)) {
      throw new Rejection(`${list.subject} is ${quote(items)}, which is not a list`);
    }
    return sought !== null && items !== null && items.some((candidate) => areEqual(sought, candidate)) === wanted;
  });
}

/** Numbers and numeric text compare by size; two texts otherwise by their characters, which suits ISO dates. */
export function ordered(left: Term, right: Term, accepted: Order): Term {
  const test = (a: Value, b: Value): boolean => {
    if (a === null || b === null) {
      return false;
    }
    const areTexts =
      typeof a === 'string' && typeof b === 'string' && (asNumeric(a) === undefined || asNumeric(b) === undefined);
    const sign = areTexts
      ? compareTexts(a, b)
      : compareNumbers(expectNumber(a, left.subject), expectNumber(b, right.subject));
    return (orderOf(sign) & accepted) !== 0;
  };
  return computed(
    (fields) => test(left.value(fields), right.value(fields)),
    compared(vectorOf(left), vectorOf(right), test, accepted)
  );
}
