import { Keys } from '../../state/keys';
import { Grouping, groupText } from '../../values/grouping';

import type { InputReader, InputSource } from './reader';

/** Takes a field as the text that would name a group. */
export function textReader({ field, where }: InputSource): InputReader<string, Keys> {
  const keys = new Keys(new Grouping([field.name as string]));
  return {
    readEvent(event) {
      const value = where.passes(event) ? field.valueIn(event) : undefined;
      return value === undefined ? undefined : groupText(value, field.subject);
    },
    read(batch, faults) {
      const taken = field.select(where.select(batch, faults));
      keys.read(taken, faults);
      return { rows: taken.rows, values: keys };
    },
  };
}

const single = new Keys(new Grouping(['text']));

/** A canonical text as the key of row 0. The next call overwrites it. */
export function keyOfText(text: string): Keys {
  single.set(text);
  return single;
}
