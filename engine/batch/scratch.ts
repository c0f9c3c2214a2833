import type { Value } from '../values/value';

import { Column, Kind } from './column';
import { MAX_ROWS } from './events';
import { Utf8 } from './utf8';

/**
 * Columns for the time of a call. Calls nest and never wait, so one stack serves every solution, and one that is idle
 * holds none.
 */
const columns: Column[] = [];
let taken = 0;

/** No more are kept between calls. */
const KEPT_COLUMNS = 512;

/** For a caller that can do without. */
export function hasScratchFor(columnCount: number): boolean {
  return taken + columnCount <= KEPT_COLUMNS;
}

/** Every row may hold anything. It is valid until a mark from before it is released. */
export function takeColumn(): Column {
  if (taken === columns.length) {
    const column = new Column(MAX_ROWS);
    column.boxes = new Array(MAX_ROWS).fill(null);
    columns.push(column);
  }
  return columns[taken++] as Column;
}

/** Room for a list of rows, on the same terms. */
export function takeRows(): Int32Array {
  return takeColumn().spans;
}

export function markScratch(): number {
  return taken;
}

/** Gives back what was taken since the mark, and lets go of the texts that it held for these rows. */
export function releaseScratch(mark: number, rows: Int32Array): void {
  while (taken > mark) {
    const column = columns[--taken] as Column;
    column.source = Utf8.EMPTY;
    column.boxes.fill(null, rows[0] ?? 0, (rows[rows.length - 1] ?? -1) + 1);
  }
  if (taken === 0 && columns.length > KEPT_COLUMNS) {
    columns.length = KEPT_COLUMNS;
  }
}

/** Releases whatever `work` takes for these rows, even if it throws. */
export function withScratch<Outcome>(rows: Int32Array, work: () => Outcome): Outcome {
  const mark = markScratch();
  try {
    return work();
  } finally {
    releaseScratch(mark, rows);
  }
}

/** A scratch column takes the source of the first span that it gets, and boxes those of any other. */
export function setSpan(column: Column, row: number, source: Utf8, start: number, end: number): void {
  if (column.source === Utf8.EMPTY) {
    column.source = source;
  }
  if (column.source === source) {
    column.kinds[row] = Kind.text;
    column.spans[2 * row] = start;
    column.spans[2 * row + 1] = end;
  } else {
    column.set(row, source.text(start, end));
  }
}

/** Into a scratch column. */
export function copyValue(from: Column, at: number, to: Column, row: number): void {
  const kind = from.kinds[at] as Kind;
  if (kind === Kind.text) {
    return setSpan(to, row, from.source, from.spans[2 * at] as number, from.spans[2 * at + 1] as number);
  }
  to.kinds[row] = kind;
  if (kind === Kind.boxed) {
    to.boxes[row] = from.boxes[at] as Value;
  } else {
    to.units[row] = from.units[at] as number;
    to.scales[row] = from.scales[at] as number;
  }
}
