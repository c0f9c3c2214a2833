import { withRoom } from './growth';

interface Rows {
  readonly numbers: Float64Array;
  readonly width: number;
}

/** A column's size of cell, and its first cell. */
const HEADER_BYTES = 9;

/**
 * The first cells of the rows at these slots, column by column. If a column's cells differ from its first by whole
 * numbers, as ids, times, counts and most totals do, it keeps those differences in 0, 1, 2 or 4 bytes. A commit pays for
 * each byte many times over: to copy it, to sum it, to write it twice and to delete it.
 */
export function packRows(rows: Rows, slots: Int32Array, columns = rows.width): Uint8Array {
  if (slots.length === 0) {
    return new Uint8Array(0);
  }
  const bytes = Buffer.allocUnsafe(columns * (HEADER_BYTES + 8 * slots.length));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = 0;
  for (let column = 0; column < columns; column++) {
    end = packColumn(rows, column, slots, view, end);
  }
  return bytes.subarray(0, end);
}

let differences = new Int32Array(0);

/** Fills `differences`, and gives how many bytes each needs: 8 if they do not serve. */
function measure({ numbers, width }: Rows, column: number, slots: Int32Array, base: number): number {
  const found = (differences = withRoom(differences, slots.length));
  let [magnitudes, any] = [0, 0];
  for (let place = 0; place < slots.length; place++) {
    const cell = numbers[(slots[place] as number) * width + column] as number;
    const difference = (found[place] = (cell - base) | 0);
    if (base + difference !== cell) {
      return 8;
    }
    any |= difference;
    magnitudes |= difference ^ (difference >> 31);
  }
  return any === 0 ? 0 : magnitudes < 2 ** 7 ? 1 : magnitudes < 2 ** 15 ? 2 : 4;
}

function packColumn(rows: Rows, column: number, slots: Int32Array, view: DataView, start: number): number {
  const { numbers, width } = rows;
  const base = numbers[(slots[0] as number) * width + column] as number;
  const size = measure(rows, column, slots, base);
  const found = differences;
  view.setUint8(start, size);
  view.setFloat64(start + 1, base, true);
  for (let place = 0, at = start + HEADER_BYTES; size > 0 && place < slots.length; place++, at += size) {
    if (size === 8) {
      view.setFloat64(at, numbers[(slots[place] as number) * width + column] as number, true);
    } else {
      // What is too much is overwritten by the next, or cut off. A column has room for eight bytes a cell.
      view.setInt32(at, found[place] as number, true);
    }
  }
  return start + HEADER_BYTES + size * slots.length;
}

/** A slot of -1 is skipped. */
export function unpackRows({ numbers, width }: Rows, bytes: Uint8Array, slots: Int32Array): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let column = 0, at = 0; at < bytes.length; column++) {
    const [size, base] = [view.getUint8(at), view.getFloat64(at + 1, true)];
    at += HEADER_BYTES;
    for (let place = 0; place < slots.length; place++, at += size) {
      const slot = slots[place] as number;
      if (slot >= 0) {
        numbers[slot * width + column] = size === 8 ? view.getFloat64(at, true) : base + differenceAt(view, at, size);
      }
    }
  }
}

function differenceAt(view: DataView, at: number, size: number): number {
  return size === 4 ? view.getInt32(at, true) : size === 2 ? view.getInt16(at, true) : size && view.getInt8(at);
}
