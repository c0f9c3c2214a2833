import type { Column } from '../../batch/column';
import type { Value } from '../../values/value';

import type { InputReader, InputSource } from './reader';
import { newFlags, Scratch } from './scratch';

/** Takes the events that pass `where` and have the field. */
export function presenceReader({ field, where }: InputSource): InputReader<true, undefined> {
  return {
    readEvent: (event) => (where.passes(event) && field.valueIn(event) !== undefined ? true : undefined),
    read: (batch, faults) => ({ rows: field.select(where.select(batch, faults)).rows, values: undefined }),
  };
}

/** The same, with the field's value as it is. */
export function valueReader({ field, where }: InputSource): InputReader<Value, Column> {
  return {
    readEvent: (event) => (where.passes(event) ? field.valueIn(event) : undefined),
    read: (batch, faults) => ({ rows: field.select(where.select(batch, faults)).rows, values: field.columnIn(batch) }),
  };
}

/** Takes every event that has the field, and tells whether it passes `where`. */
export function conditionReader({ field, where }: InputSource): InputReader<boolean, Uint8Array> {
  const flags = new Scratch(newFlags);
  return {
    readEvent: (event) => (field.valueIn(event) === undefined ? undefined : where.passes(event)),
    read(batch, faults) {
      const present = field.select(batch);
      const values = flags.atLeast(batch.events.length);
      return { rows: present.rows, values: flagRows(values, present.rows, where.select(present, faults).rows) };
    },
  };
}

/** Sets the flag of each of `rows` to whether it is among the `chosen`. */
export function flagRows(flags: Uint8Array, rows: Int32Array, chosen: Int32Array): Uint8Array {
  for (let at = 0; at < rows.length; at++) {
    flags[rows[at] as number] = 0;
  }
  for (let at = 0; at < chosen.length; at++) {
    flags[chosen[at] as number] = 1;
  }
  return flags;
}
