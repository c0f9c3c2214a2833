import { POWERS, scaleOf } from '../values/scaled';
import type { Value } from '../values/value';

import { Utf8 } from './utf8';

/** How a column holds one row's value. Any value may be boxed, so a reader treats the other kinds as shortcuts. */
export const enum Kind {
  absent,
  null,
  false,
  true,
  /** `units / 10^scale`, with whole units below MAX_UNITS in size and a scale of at most 22. It may end in zeros. */
  number,
  /** The bytes of `source` from `spans[2 * row]` up to `spans[2 * row + 1]`, with no escape in them. */
  text,
  /** In `boxes`: a longer number, text that is no span, a list or an object. */
  boxed,
}

/** A number's units and a text's span share eight bytes. */
export const COLUMN_BYTES_PER_ROW = 10;

/** The values of one field, by row. */
export class Column {
  readonly kinds: Uint8Array;
  readonly units: Float64Array;
  readonly scales: Uint8Array;
  readonly spans: Int32Array;
  boxes: Value[] = [];

  /** Every row begins absent. Columns can share a buffer, at offsets that are multiples of 8. */
  constructor(
    readonly length: number,
    public source = Utf8.EMPTY,
    buffer: ArrayBufferLike = new ArrayBuffer(length * COLUMN_BYTES_PER_ROW),
    offset = 0
  ) {
    this.units = new Float64Array(buffer, offset, length);
    this.spans = new Int32Array(buffer, offset, 2 * length);
    this.kinds = new Uint8Array(buffer, offset + 8 * length, length);
    this.scales = new Uint8Array(buffer, offset + 9 * length, length);
  }

  value(row: number): Value | undefined {
    switch (this.kinds[row] as Kind) {
      case Kind.number:
        return (this.units[row] as number) / (POWERS[this.scales[row] as number] as number);
      case Kind.text:
        return this.source.text(this.spans[2 * row] as number, this.spans[2 * row + 1] as number);
      case Kind.boxed:
        return this.boxes[row];
      case Kind.absent:
        return undefined;
      case Kind.null:
        return null;
      default:
        return this.kinds[row] === Kind.true;
    }
  }

  set(row: number, value: Value | undefined): void {
    const scale = typeof value === 'number' ? scaleOf(value) : -1;
    if (scale >= 0) {
      this.kinds[row] = Kind.number;
      this.units[row] = Math.round((value as number) * (POWERS[scale] as number));
      this.scales[row] = scale;
    } else if (value === undefined || value === null) {
      this.kinds[row] = value === null ? Kind.null : Kind.absent;
    } else if (typeof value === 'boolean') {
      this.kinds[row] = value ? Kind.true : Kind.false;
    } else {
      this.kinds[row] = Kind.boxed;
      this.boxes[row] = value;
    }
  }
}
