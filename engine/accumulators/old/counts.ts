import { divide } from '../../values/arithmetic';

import type { Operation, States } from './operation';

export function increase(states: States, at: number, by: unknown): void {
  states[at] = (states[at] as number) + (by as number);
}

export const count: Operation<true> = {
  empty: [0],
  read: () => true,
  add: (states, at) => increase(states, at, 1),
  retract(states, at) {
    increase(states, at, -1);
    return true;
  },
  merge: (into, at, from, fromAt) => increase(into, at, from[fromAt]),
  result: (states, at) => states[at] as number,
};

/** Slots: the events that passed, and all of them. */
export const pct: Operation<boolean> = {
  empty: [0, 0],
  takesAll: true,
  read: (_value, { passes }, event) => passes(event),
  add(states, at, passed) {
    increase(states, at, Number(passed));
    increase(states, at + 1, 1);
  },
  retract(states, at, passed) {
    increase(states, at, passed ? -1 : 0);
    increase(states, at + 1, -1);
    return true;
  },
  merge(into, at, from, fromAt) {
    increase(into, at, from[fromAt]);
    increase(into, at + 1, from[fromAt + 1]);
  },
  result: (states, at) => divide(100 * (states[at] as number), states[at + 1] as number),
};
