import { type Column, Kind } from '../../batch/column';
import { groupText, MAX_KEY_LENGTH } from '../../values/grouping';
import type { Value } from '../../values/value';
import { KeyBuffer, wordsOfKey } from '../storage/keys';

import type { Reader, Source } from './reader';
import { newRows, Scratch } from './scratch';

/** The canonical texts of a batch. The key of a row begins at `words[starts[row]]`. */
export interface Texts {
  readonly words: Int32Array;
  readonly starts: Int32Array;
}

const HIGH_BITS = 0x80808080 | 0;

/** The first byte of U+0300, below which no text changes by being composed. */
const FIRST_COMPOSING_BYTE = 0xcc;

/** Copies a span as a key, and returns where it begins; -1 if it may be too long, or not composed. */
function addSpan(keys: KeyBuffer, { spans, source: { bytes, view } }: Column, row: number): number {
  const start = spans[2 * row] as number;
  const end = spans[2 * row + 1] as number;
  if (end - start > MAX_KEY_LENGTH) {
    return -1;
  }
  const words = keys.reserve(wordsOfKey(end - start) + 1);
  const key = keys.length;
  let to = key;
  let at = start;
  let bits = 0;
  words[to++] = end - start;
  for (; at + 4 <= end; at += 4) {
    bits |= words[to++] = view.getInt32(at, true);
  }
  let last = 0;
  for (let shift = 0; at < end; at++, shift += 8) {
    last |= (bytes[at] as number) << shift;
  }
  words[to] = last;
  for (at = ((bits | last) & HIGH_BITS) === 0 ? end : start; at < end; at++) {
    if ((bytes[at] as number) >= FIRST_COMPOSING_BYTE) {
      return -1;
    }
  }
  keys.length += wordsOfKey(end - start);
  return key;
}

/** Takes a field as the text that would name a group. */
export function textReader({ field, where }: Source): Reader<string, Texts> {
  const keys = new KeyBuffer();
  const keyStarts = new Scratch(newRows);
  return {
    readEvent(event) {
      const value = where.passes(event) ? field.valueIn(event) : undefined;
      return value === undefined ? undefined : groupText(value, field.subject);
    },
    read(batch, faults) {
      const { rows } = field.select(where.select(batch, faults));
      const column = field.columnIn(batch);
      const { kinds, units, scales } = column;
      const starts = keyStarts.atLeast(batch.events.length);
      keys.reset();
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] as number;
        let start = -1;
        if (kinds[row] === Kind.text) {
          start = addSpan(keys, column, row);
        } else if (kinds[row] === Kind.number && scales[row] === 0) {
          const whole = units[row] as number;
          start = whole >= 0 && whole < 2 ** 31 ? keys.addDigits(whole) : -1;
        }
        try {
          starts[row] = start >= 0 ? start : keys.addText(groupText(column.value(row) as Value, field.subject));
        } catch (error) {
          faults.add(row, error);
        }
      }
      return { rows, values: { words: keys.words, starts } };
    },
  };
}
