import { Rejection } from '../values/errors';
import { expectNumber, quote } from '../values/expect';
import { isFields } from '../values/fields';
import { canonicalJson, scalarText } from '../values/grouping';
import { asNumeric, compareNumbers, compareTexts } from '../values/numbers';
import type { Scalar, Value } from '../values/value';

import { computed, truthIn, type Evaluate, type Term } from './term';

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

/** Null if a side is missing, which makes both `==` and `!=` false. */
function equality(left: Term, right: Term): Evaluate<boolean | null> {
  if (right.constant !== undefined) {
    return equalityWithLiteral(left, right.constant);
  }
  if (left.constant !== undefined) {
    return equalityWithLiteral(right, left.constant);
  }
  return (fields) => {
    const a = left.value(fields);
    const b = right.value(fields);
    return a === null || b === null ? null : areEqual(a, b);
  };
}

/** A literal says what is meant: quoted text is compared as text, and `region == "NA"` finds that very text. */
function equalityWithLiteral({ value, verbatim }: Term, constant: Value): Evaluate<boolean | null> {
  if (constant === null) {
    return (fields) => value(fields) === null;
  }
  const matches =
    typeof constant === 'string'
      ? (found: Value) => isScalar(found) && scalarText(found) === constant
      : (found: Value) => areEqual(found, constant);
  return (fields) => matches(verbatim(fields)) || (value(fields) === null ? null : false);
}

export function equals(left: Term, right: Term, wanted: boolean): Term {
  const test = equality(left, right);
  return computed((fields) => test(fields) === wanted);
}

/** `x in [a, b]` is `x == a or x == b`, and `x not in [a, b]` is `x != a and x != b`. */
export function among(item: Term, candidates: readonly Term[], wanted: boolean): Term {
  const tests = candidates.map((candidate) => equality(item, candidate));
  return computed(
    wanted
      ? (fields) => tests.some((test) => test(fields) === true)
      : (fields) => tests.every((test) => test(fields) === false)
  );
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
export function ordered(left: Term, right: Term, accepts: (order: number) => boolean): Term {
  return computed((fields) => {
    const a = left.value(fields);
    const b = right.value(fields);
    if (a === null || b === null) {
      return false;
    }
    if (typeof a === 'string' && typeof b === 'string' && (asNumeric(a) === undefined || asNumeric(b) === undefined)) {
      return accepts(compareTexts(a, b));
    }
    return accepts(compareNumbers(expectNumber(a, left.subject), expectNumber(b, right.subject)));
  });
}
