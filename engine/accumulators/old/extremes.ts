import { subtract } from '../../values/arithmetic';
import { Decimal } from '../../values/decimal';
import { compareNumbers } from '../../values/numbers';
import type { Numeric } from '../../values/value';

import type { Operation, States } from './operation';
import { readNumber } from './sums';

const LEAST = -1;
const GREATEST = 1;

/** A slot holds null, a double, or a Decimal's text, so that it can be stored as it is. */
function numberAt(states: States, at: number): Numeric | null {
  const held = states[at] as number | string | null;
  return typeof held === 'string' ? Decimal.parse(held) : held;
}

function keep(states: States, at: number, value: Numeric | null, direction: number): void {
  const held = numberAt(states, at);
  if (value !== null && (held === null || compareNumbers(value, held) === direction)) {
    states[at] = typeof value === 'number' ? value || 0 : value.toString();
  }
}

function differs(states: States, at: number, value: Numeric): boolean {
  return compareNumbers(value, numberAt(states, at) ?? value) !== 0;
}

function extreme(direction: number): Operation<Numeric> {
  return {
    empty: [null],
    read: readNumber,
    add: (states, at, value) => keep(states, at, value, direction),
    retract: differs,
    merge: (into, at, from, fromAt) => keep(into, at, numberAt(from, fromAt), direction),
    result: numberAt,
  };
}

export const min = extreme(LEAST);
export const max = extreme(GREATEST);

/** Slots: the least and the greatest. */
export const range: Operation<Numeric> = {
  empty: [null, null],
  read: readNumber,
  add(states, at, value) {
    keep(states, at, value, LEAST);
    keep(states, at + 1, value, GREATEST);
  },
  retract: (states, at, value) => differs(states, at, value) && differs(states, at + 1, value),
  merge(into, at, from, fromAt) {
    keep(into, at, numberAt(from, fromAt), LEAST);
    keep(into, at + 1, numberAt(from, fromAt + 1), GREATEST);
  },
  result(states, at) {
    const least = numberAt(states, at);
    const greatest = numberAt(states, at + 1);
    return least === null || greatest === null ? null : subtract(greatest, least);
  },
};
