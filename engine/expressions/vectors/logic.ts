import { type Column, Kind } from '../../batch/column';
import { markScratch, releaseScratch, takeRows } from '../../batch/scratch';
import type { Value } from '../../values/value';

import { evaluateInto, maskOf, UNDECIDED, valueAt, type Vector } from './vector';

/** Gives true and false, always in `out`. What is missing is false. */
export function truths(values: Vector, truthIn: (value: Value) => boolean | undefined): Vector {
  return (events, rows, out) => {
    const column = values(events, rows, out);
    const { kinds } = column;
    const mask = maskOf(column);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const kind = kinds[row & mask] as number;
      if (kind <= Kind.true || kind === UNDECIDED) {
        out.kinds[row] = Math.max(kind, Kind.false);
      } else {
        const truth = truthIn(valueAt(column, row & mask));
        out.kinds[row] = truth === undefined ? UNDECIDED : Kind.false + Number(truth);
      }
    }
    return out;
  };
}

/** Whether each row has a value, or whether it has none. */
export function presence(values: Vector, wanted: boolean): Vector {
  return (events, rows, out) => {
    const column = values(events, rows, out);
    const mask = maskOf(column);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const kind = column.kinds[row & mask] as number;
      const isPresent = kind > Kind.null;
      out.kinds[row] = kind === UNDECIDED ? kind : Kind.false + Number(isPresent === wanted);
    }
    return out;
  };
}

/** Takes `truths`, as do the two that follow. */
export function negated(operand: Vector): Vector {
  return (events, rows, out) => {
    const { kinds } = operand(events, rows, out);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const kind = kinds[row] as number;
      kinds[row] = kind === UNDECIDED ? kind : Kind.true + Kind.false - kind;
    }
    return out;
  };
}

/** The second is evaluated only for the rows that the first leaves open. */
export function decidedBy(first: Vector, second: Vector, decisive: boolean): Vector {
  const open = decisive ? Kind.false : Kind.true;
  return (events, rows, out) => {
    first(events, rows, out);
    const mark = markScratch();
    evaluateInto(second, events, rowsOfKind(out, rows, open, open, takeRows()), out);
    releaseScratch(mark, rows);
    return out;
  };
}

export function chosen(test: Vector, ifTrue: Vector, ifFalse: Vector): Vector {
  return (events, rows, out) => {
    test(events, rows, out);
    const mark = markScratch();
    const passing = rowsOfKind(out, rows, Kind.true, Kind.true, takeRows());
    const failing = rowsOfKind(out, rows, Kind.false, Kind.false, takeRows());
    evaluateInto(ifTrue, events, passing, out);
    evaluateInto(ifFalse, events, failing, out);
    releaseScratch(mark, rows);
    return out;
  };
}

export function firstPresentOf(candidates: readonly Vector[]): Vector {
  return (events, rows, out) => {
    const mark = markScratch();
    const room = takeRows();
    let open = rows;
    for (let index = 0; index < candidates.length && open.length > 0; index++) {
      evaluateInto(candidates[index] as Vector, events, open, out);
      open = rowsOfKind(out, open, Kind.absent, Kind.null, room);
    }
    releaseScratch(mark, rows);
    return out;
  };
}

/** The rows that hold one of two kinds, written into `room`, which may be `rows` itself. */
export function rowsOfKind({ kinds }: Column, rows: Int32Array, one: Kind, other: Kind, room: Int32Array): Int32Array {
  const wanted = (1 << one) | (1 << other);
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    room[count] = row;
    count += (wanted >> (kinds[row] as number)) & 1;
  }
  return count === rows.length ? rows : room.subarray(0, count);
}
