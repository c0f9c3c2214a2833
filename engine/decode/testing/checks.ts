import assert from 'node:assert';

import { fieldReader } from '../../values/fields';
import { parseJson, stringifyJson } from '../../values/json';
import { DecodedFile } from '../decoded';
import { EventReader } from '../reader';

/** Compares by JSON text, which shows every digit and the order of keys. */
export function assertSame(actual, expected, input) {
  if (stringifyJson(actual) !== stringifyJson(expected)) {
    assert.fail(stringifyJson({ actual, expected, input }));
  }
}

/** The rows of some batches, each checked to be the same by the column, whole and as text. */
export function rowsOf(batches, fields) {
  return [...batches].flatMap((events) =>
    Array.from(events.lines, (line, row) => {
      const unreadable = events.unreadable.get(row);
      if (unreadable) {
        return { line, ...unreadable };
      }
      const data = events.data(row);
      for (const field of fields) {
        assertSame(events.column(field).value(row), fieldReader(field)(data), [field, events.record(row)]);
      }
      assert.doesNotMatch(events.json(row), /[\r\n]/);
      assertSame(parseJson(events.json(row)), data, events.record(row));
      return { line, data };
    })
  );
}

/** Reads a file in pieces of random sizes, or with no `random` in one. */
export function readChecked(text, format, reading, random?) {
  const bytes = Buffer.from(text);
  const reader = new EventReader(format, reading);
  const file = new DecodedFile(format, reading);
  const most = random?.pick([2, 20, 300]);
  const rows = [];
  try {
    for (let at = 0, size = 0; at <= bytes.length; at += size) {
      size = random ? 1 + random.below(most) : bytes.length + 1;
      const piece = Buffer.from(bytes.subarray(at, at + size));
      const scan = reader.read(piece, at + size > bytes.length);
      rows.push(...rowsOf(file.take(scan), [...reading.fields, 'b']));
      piece.fill(0);
    }
  } catch (error) {
    if (error.status === undefined) {
      throw error;
    }
    return { refusal: error.message };
  }
  return { rows, warnings: file.warnings() };
}

/** Drops, adds, changes or repeats a little of the text, or cuts it short. */
export function damaged(random, text, alphabet) {
  const characters = [...text];
  for (let count = 1 + random.below(2); count > 0; count--) {
    const at = random.below(characters.length + 1);
    const added = [[], [random.pick(alphabet)], characters.slice(at, at + random.below(8))];
    characters.splice(at, random.chance(5) ? Infinity : random.below(2), ...random.pick(added));
  }
  return characters.join('');
}
