import { MAX_ROWS } from '../../batch/events';

/** Something with a place for each row, made when it is first needed and no larger than the batches so far. */
export class Scratch<Rows extends { readonly length: number }> {
  private rows: Rows | undefined;

  constructor(private readonly make: (length: number) => Rows) {}

  atLeast(length: number): Rows {
    if (this.rows === undefined || this.rows.length < length) {
      this.rows = this.make(Math.max(length, Math.min(2 * length, MAX_ROWS)));
    }
    return this.rows;
  }
}

export const newRows = (length: number): Int32Array => new Int32Array(length);
export const newFlags = (length: number): Uint8Array => new Uint8Array(length);
