import { divide, multiply, negate } from '../../values/arithmetic';
import { Decimal } from '../../values/decimal';
import { expectNumber } from '../../values/expect';
import { toDouble } from '../../values/numbers';
import type { Numeric, Value } from '../../values/value';

import { increase } from './counts';
import type { Operation, Source, States } from './operation';
import { addToTotal, decimalTotal, EMPTY_TOTAL, mergeTotals, totalOf } from './total';

export function readNumber(value: Value, { subject }: Source): Numeric {
  return typeof value === 'number' ? value : expectNumber(value, subject);
}

/** Slots: a total, whose units are null until it has a value. */
export const sum: Operation<Numeric> = {
  empty: [null, 0],
  read: readNumber,
  add(states, at, value) {
    states[at] ??= 0;
    addToTotal(states, at, value);
  },
  retract(states, at, value) {
    addToTotal(states, at, negate(value));
    return true;
  },
  merge(into, at, from, fromAt) {
    if (from[fromAt] !== null) {
      into[at] ??= 0;
      mergeTotals(into, at, from, fromAt);
    }
  },
  result: (states, at) => (states[at] === null ? null : totalOf(states, at)),
};

/** Slots: the total of the weighted values, and the total of the weights. A value with no weight is skipped. */
export const avg: Operation<Numeric | [value: Numeric, weight: Numeric]> = {
  empty: [...EMPTY_TOTAL, ...EMPTY_TOTAL],
  read(value, source, event) {
    const number = readNumber(value, source);
    const field = source.definition.weight;
    if (field === undefined) {
      return number;
    }
    const weight = source.readWeight(event);
    return weight === null ? undefined : [number, expectNumber(weight, `"${field}"`)];
  },
  add(states, at, input) {
    const weighted = Array.isArray(input);
    addToTotal(states, at, weighted ? multiply(...input) : input);
    addToTotal(states, at + 2, weighted ? input[1] : 1);
  },
  retract(states, at, input) {
    const weighted = Array.isArray(input);
    addToTotal(states, at, negate(weighted ? multiply(...input) : input));
    addToTotal(states, at + 2, weighted ? negate(input[1]) : -1);
    return true;
  },
  merge(into, at, from, fromAt) {
    mergeTotals(into, at, from, fromAt);
    mergeTotals(into, at + 2, from, fromAt + 2);
  },
  result: (states, at) => divide(decimalTotal(states, at), decimalTotal(states, at + 2)),
};

/** The sums are exact, so the textbook formula loses nothing to cancellation. */
function varianceOf(states: States, at: number, lostDegrees: number): Numeric | null {
  const count = states[at] as number;
  const total = decimalTotal(states, at + 1);
  const deviations = decimalTotal(states, at + 3)
    .times(Decimal.of(count))
    .minus(total.times(total));
  return divide(deviations, multiply(count, count - lostDegrees));
}

/** Slots: the count, the total, and the total of the squares. */
function spread(lostDegrees: number, finish: (variance: Numeric) => Value): Operation<Numeric> {
  return {
    empty: [0, ...EMPTY_TOTAL, ...EMPTY_TOTAL],
    read: readNumber,
    add(states, at, value) {
      const exact = Decimal.of(value);
      increase(states, at, 1);
      addToTotal(states, at + 1, value);
      addToTotal(states, at + 3, exact.times(exact));
    },
    retract(states, at, value) {
      increase(states, at, -1);
      addToTotal(states, at + 1, negate(value));
      addToTotal(states, at + 3, Decimal.of(value).times(Decimal.of(negate(value))));
      return true;
    },
    merge(into, at, from, fromAt) {
      increase(into, at, from[fromAt]);
      mergeTotals(into, at + 1, from, fromAt + 1);
      mergeTotals(into, at + 3, from, fromAt + 3);
    },
    result(states, at) {
      const variance = varianceOf(states, at, lostDegrees);
      return variance === null ? null : finish(variance);
    },
  };
}

/** The root of a variance may fit a double although the variance does not. */
function squareRoot(variance: Numeric): Numeric {
  const root = Math.sqrt(toDouble(variance));
  return Number.isFinite(root) ? root : multiply(squareRoot(multiply(variance, 1e-200)), 1e100);
}

export const variance = spread(1, (value) => value);
export const variancePop = spread(0, (value) => value);
export const stddev = spread(1, squareRoot);
export const stddevPop = spread(0, squareRoot);
