import { Rejection } from '../values/errors';
import { expectNumber, quote } from '../values/expect';
import { isFields } from '../values/fields';
import { scalarText } from '../values/grouping';
import { isAlwaysMissing } from '../values/missing';
import { NUMBER_LIMITS, toDouble } from '../values/numbers';
import type { Fields, Numeric, Value } from '../values/value';

export type Evaluate<Result = Value> = (fields: Fields) => Result;

/** A compiled part of an expression. */
export interface Term {
  /** Null if it is missing. */
  value: Evaluate;
  /** As the event has it: a field that holds `NA` gives that text. */
  verbatim: Evaluate;
  /** What a message calls it. */
  subject: string;
  /** Only a literal has one. */
  constant?: Value;
}

const TRUTHS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false }));

export function computed(evaluate: Evaluate, subject = 'a value'): Term {
  return { value: evaluate, verbatim: evaluate, subject };
}

export function literal(constant: Value): Term {
  return { ...computed(() => constant), constant };
}

/** Null if it is missing. Any other text rejects the event. */
export function numberOf({ value, subject }: Term): Evaluate<Numeric | null> {
  return (fields) => {
    const found = value(fields);
    if (typeof found === 'number') {
      return found;
    }
    return isAlwaysMissing(found) ? null : expectNumber(found, subject);
  };
}

/** Null if it is absent, null or empty. `NA` is text like any other, since it may be a country or a region. */
export function textOf({ verbatim, subject }: Term): Evaluate<string | null> {
  return (fields) => {
    const found = verbatim(fields);
    if (Array.isArray(found) || isFields(found)) {
      throw new Rejection(`${subject} is ${quote(found)}, which is not text`);
    }
    return scalarText(found) || null;
  };
}

/** False if it is missing. */
export function truthOf({ value, subject }: Term): Evaluate<boolean> {
  return (fields) => {
    const found = value(fields) ?? false;
    const truth = typeof found === 'boolean' ? found : truthIn(found);
    if (truth === undefined) {
      throw new Rejection(`${subject} is ${quote(found)}, which is neither true nor false`);
    }
    return truth;
  };
}

export function truthIn(value: Value): boolean | undefined {
  return typeof value === 'object' ? undefined : TRUTHS.get(String(value).toLowerCase());
}

/** Keeps a chain of products from growing without end. */
export function withinRange(result: Numeric): Numeric {
  if (!Number.isFinite(toDouble(result))) {
    throw new Rejection(`a result is out of range: ${NUMBER_LIMITS}`);
  }
  return result;
}

/** The first that is not missing. */
export function firstPresent(terms: readonly Term[]): Term {
  return computed((fields) => {
    for (const { value } of terms) {
      const found = value(fields);
      if (found !== null) {
        return found;
      }
    }
    return null;
  });
}

/** Only the branch that is taken is evaluated. */
export function choice(test: Term, ifTrue: Term, ifFalse: Term): Term {
  const passes = truthOf(test);
  return {
    value: (fields) => (passes(fields) ? ifTrue : ifFalse).value(fields),
    verbatim: (fields) => (passes(fields) ? ifTrue : ifFalse).verbatim(fields),
    subject: 'a value',
  };
}
