interface Rows {
  readonly numbers: Float64Array;
  readonly width: number;
}

/**
 * The rows of these slots, column by column. A column begins with how many bytes each of its cells takes: 1 or 4 if
 * they are all whole and fit, as counts, scales and most totals do, and else 8. A commit pays for each byte three times:
 * to copy it, to sum it and to write it.
 */
export function packRows(rows: Rows, slots: Int32Array): Uint8Array {
  const bytes = Buffer.allocUnsafe(rows.width * (1 + 8 * slots.length));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = 0;
  for (let column = 0; column < rows.width; column++) {
    let size = 1;
    while (!packColumn(rows, column, slots, view, end + 1, size)) {
      size = size === 1 ? 4 : 8;
    }
    view.setUint8(end, size);
    end += 1 + size * slots.length;
  }
  return bytes.subarray(0, end);
}

/** False as soon as a cell does not fit. */
function packColumn(
  rows: Rows,
  column: number,
  slots: Int32Array,
  view: DataView,
  start: number,
  size: number
): boolean {
  const { numbers, width } = rows;
  for (let place = 0; place < slots.length; place++) {
    const cell = numbers[(slots[place] as number) * width + column] as number;
    if (size === 8) {
      view.setFloat64(start + 8 * place, cell, true);
    } else if (size === 4 && (cell | 0) === cell) {
      view.setInt32(start + 4 * place, cell, true);
    } else if (size === 1 && (cell << 24) >> 24 === cell) {
      view.setInt8(start + place, cell);
    } else {
      return false;
    }
  }
  return true;
}

/** A slot of -1 is skipped. */
export function unpackRows({ numbers, width }: Rows, bytes: Uint8Array, slots: Int32Array): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let column = 0, at = 0; column < width; column++) {
    const size = view.getUint8(at++);
    for (let place = 0; place < slots.length; place++, at += size) {
      const slot = slots[place] as number;
      if (slot >= 0) {
        numbers[slot * width + column] =
          size === 1 ? view.getInt8(at) : size === 4 ? view.getInt32(at, true) : view.getFloat64(at, true);
      }
    }
  }
}
