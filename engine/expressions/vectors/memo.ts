import { type Column, Kind } from '../../batch/column';
import { KeyIndex, NO_KEY } from '../../state/key-index';
import { hashOf } from '../../state/keys';
import { detach } from '../../values/grouping';
import type { Value } from '../../values/value';

const MAX_KEY_WORDS = 80;
const MAX_VALUE_LENGTH = 256;

/** For all memos together. When they are full, all is forgotten. */
const MAX_BYTES = 8 * 2 ** 20;
const BYTES_PER_VALUE = 32;

/** A memo that misses most rows of a trial rests for so many trials' worth. */
const TRIAL_ROWS = 32_768;
const RESTING_TRIALS = 30;

let index = new KeyIndex();
let values: Value[] = [];
let valueBytes = 0;
let memoCount = 0;

/** The inputs that were last sought. Unlike a group's key, it tells `7` from `"7"`. */
const key = { words: new Int32Array(MAX_KEY_WORDS), starts: Int32Array.of(0), ends: Int32Array.of(0) };

/** Remembers what a term gave for short inputs, by their bytes, so that a repeated text is not even decoded. */
export class Memo {
  private readonly id = memoCount++;
  /** In this trial. It is negative during a rest. */
  private rows = 0;
  private misses = 0;

  /** Call it for each batch. */
  isWorthTrying(rowCount: number): boolean {
    if (this.rows >= TRIAL_ROWS) {
      this.rows = this.misses > 0.75 * this.rows ? -RESTING_TRIALS * TRIAL_ROWS : 0;
      this.misses = 0;
    }
    this.rows += rowCount;
    return this.rows > 0;
  }

  recall(columns: readonly Column[], row: number): Value | undefined {
    key.words[0] = this.id;
    let end = 1;
    for (let at = 0; at < columns.length && end > 0; at++) {
      end = writeInput(columns[at] as Column, row, end);
    }
    key.ends[0] = end;
    const handle = end > 0 ? index.find(key, 0, hashOf(key.words, 0, end)) : NO_KEY;
    if (handle === NO_KEY) {
      this.misses++;
      return undefined;
    }
    return values[index.valueAt(handle)];
  }

  /** For the inputs that `recall` has just missed. */
  keep(value: Value): void {
    const length = typeof value === 'string' ? value.length : 0;
    if (key.ends[0] === 0 || length > MAX_VALUE_LENGTH || (typeof value === 'object' && value !== null)) {
      return;
    }
    if (index.bytes + valueBytes > MAX_BYTES) {
      [index, values, valueBytes] = [new KeyIndex(), [], 0];
    }
    index.add(key, 0, values.length);
    values.push(typeof value === 'string' ? detach(value) : value);
    valueBytes += BYTES_PER_VALUE + 2 * length;
  }
}

/** Writes a word of kind and length, then the value. Returns where it ends, or 0 if it cannot be part of a key. */
function writeInput(column: Column, row: number, start: number): number {
  const { words } = key;
  const { spans } = column;
  const kind = column.kinds[row] as Kind;
  if (start + 3 > MAX_KEY_WORDS) {
    return 0;
  }
  switch (kind) {
    case Kind.text:
      return writeSpan(column, spans[2 * row] as number, spans[2 * row + 1] as number, start);
    case Kind.boxed: {
      const value = column.boxes[row];
      return typeof value === 'string' ? writeString(value, start) : 0;
    }
    case Kind.number:
      // The two words of a span are those of the units.
      words[start] = kind | ((column.scales[row] as number) << 8);
      words[start + 1] = spans[2 * row] as number;
      words[start + 2] = spans[2 * row + 1] as number;
      return start + 3;
    default:
      words[start] = kind;
      return start + 1;
  }
}

function writeSpan({ source: { view, bytes } }: Column, from: number, to: number, start: number): number {
  const { words } = key;
  if (start + 2 + ((to - from) >> 2) > MAX_KEY_WORDS) {
    return 0;
  }
  let end = start;
  let at = from;
  words[end++] = Kind.text | ((to - from) << 8);
  for (; at + 4 <= to; at += 4) {
    words[end++] = view.getInt32(at, true);
  }
  let last = 0;
  for (; at < to; at++) {
    last = (last << 8) | (bytes[at] as number);
  }
  words[end++] = last;
  return end;
}

function writeString(text: string, start: number): number {
  const { words } = key;
  if (start + 2 + (text.length >> 1) > MAX_KEY_WORDS) {
    return 0;
  }
  let end = start;
  words[end++] = Kind.boxed | (text.length << 8);
  for (let at = 0; at < text.length; at += 2) {
    words[end++] = text.charCodeAt(at) | (at + 1 < text.length ? text.charCodeAt(at + 1) << 16 : 0);
  }
  return end;
}
