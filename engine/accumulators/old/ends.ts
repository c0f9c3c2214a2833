import { isFields } from '../../values/fields';
import { detach, groupValue, scalarText } from '../../values/grouping';
import { parseJson, stringifyJson } from '../../values/json';
import { compareValues } from '../../values/numbers';
import type { Value } from '../../values/value';

import type { Operation, States } from './operation';

/** A scalar, or else JSON in a list of one: text alone cannot hold an object or half a surrogate pair. */
type Held = number | boolean | string | readonly [json: string];

function hold(value: Value): Held {
  if (typeof value === 'number' || typeof value === 'boolean') {
    return value;
  }
  const isPlain = typeof value === 'string' ? value.isWellFormed() : !Array.isArray(value) && !isFields(value);
  return isPlain ? detach(String(value)) : [stringifyJson(value)];
}

/** Scalars are shown as groups are, so that CSV and JSON give the same result. */
function shown(held: Held): Value {
  return typeof held === 'object' ? parseJson(held[0]) : groupValue(scalarText(held));
}

/** Slots: a time and its value. At equal times the lesser value counts as the earlier, whatever order they came in. */
function end(direction: number): Operation<Held> {
  function add(states: States, at: number, value: Held, time: bigint): void {
    const heldTime = states[at] as bigint | null;
    const order = heldTime === null ? direction : Number(time - heldTime) || compareValues(value, states[at + 1]);
    if (order * direction > 0) {
      states[at] = time;
      states[at + 1] = value;
    }
  }
  return {
    empty: [null, null],
    read: hold,
    add,
    retract: (states, at, _value, time) => states[at] !== time,
    merge(into, at, from, fromAt) {
      if (from[fromAt] !== null) {
        add(into, at, from[fromAt + 1] as Held, from[fromAt] as bigint);
      }
    },
    result: (states, at) => (states[at] === null ? null : shown(states[at + 1] as Held)),
  };
}

export const first = end(-1);
export const last = end(1);
