import { Column, Kind } from '../../batch/column';
import type { Events } from '../../batch/events';
import { copyValue, markScratch, releaseScratch, takeColumn } from '../../batch/scratch';
import { asRejection } from '../../values/errors';
import { lengthOf } from '../../values/length';
import type { Value } from '../../values/value';

/**
 * Evaluates a term for some rows. It returns `out`, of which it writes only those rows, or else a column that it has not
 * changed; one of length 1 holds the value of every row. Absent stands for null. It rejects nothing: it marks such a
 * row UNDECIDED, and the whole expression is then evaluated for that row alone, which finds the right message.
 */
export type Vector = (events: Events, rows: Int32Array, out: Column) => Column;

/** A kind that only vectors know. */
export const UNDECIDED = Kind.boxed + 1;

/** A batch of longer values could fill the memory. */
const LONGEST_HELD = 4096;

export function isTooLongToHold(value: Value): boolean {
  return lengthOf(value) > LONGEST_HELD;
}

/** `row & maskOf(column)` is where a row's value lies. */
export function maskOf(column: Column): number {
  return column.length === 1 ? 0 : -1;
}

export function valueAt(column: Column, row: number): Value {
  return column.value(row) ?? null;
}

export function constantVector(constant: Value): Vector {
  let column: Column | undefined;
  return () => {
    if (!column) {
      column = new Column(1);
      column.set(0, constant);
    }
    return column;
  };
}

/** Evaluates it into `out` itself. */
export function evaluateInto(vector: Vector, events: Events, rows: Int32Array, out: Column): Column {
  const column = rows.length > 0 ? vector(events, rows, out) : out;
  const mask = maskOf(column);
  for (let at = 0; column !== out && at < rows.length; at++) {
    copyValue(column, (rows[at] as number) & mask, out, rows[at] as number);
  }
  return out;
}

/** Evaluates both operands, and then `combine`, which may find `a` to be `out` itself. */
export function binary(
  left: Vector,
  right: Vector,
  combine: (a: Column, b: Column, rows: Int32Array, out: Column) => void
): Vector {
  return (events, rows, out) => {
    const a = left(events, rows, out);
    const mark = markScratch();
    combine(a, right(events, rows, takeColumn()), rows, out);
    releaseScratch(mark, rows);
    return out;
  };
}

/** For a row that has no shortcut: applies the general function to the values of its operands. */
export function applyTo(
  general: (a: never, b: never) => Value,
  left: Column,
  right: Column,
  out: Column,
  row: number
): void {
  const a = row & maskOf(left);
  const b = row & maskOf(right);
  if (left.kinds[a] === UNDECIDED || right.kinds[b] === UNDECIDED) {
    out.kinds[row] = UNDECIDED;
    return;
  }
  try {
    const value = valueAt(left, a);
    out.set(row, general(value as never, (right === left ? value : valueAt(right, b)) as never));
  } catch (error) {
    asRejection(error);
    out.kinds[row] = UNDECIDED;
  }
}
