import { type Column, Kind } from '../../batch/column';
import { copyValue } from '../../batch/scratch';
import { type Calculation, ScaledNumber } from '../../values/scaled-number';
import type { Numeric, Value } from '../../values/value';

import { applyTo, binary, maskOf, type Vector } from './vector';

const first = new ScaledNumber();
const second = new ScaledNumber();

/** False unless the row holds a short number, or text that plainly is one. */
export function loadNumber(column: Column, row: number, number: ScaledNumber): boolean {
  const kind = column.kinds[row];
  if (kind === Kind.number) {
    number.units = column.units[row] as number;
    number.scale = column.scales[row] as number;
    return true;
  }
  const { spans } = column;
  return (
    kind === Kind.text && number.parse(column.source.bytes, spans[2 * row] as number, spans[2 * row + 1] as number)
  );
}

/** Gives numbers and nulls. */
export function numbers(values: Vector, general: (value: Value) => Numeric | null): Vector {
  return (events, rows, out) => {
    const column = values(events, rows, out);
    const { kinds } = column;
    const mask = maskOf(column);
    let at = 0;
    while (at < rows.length && kinds[(rows[at] as number) & mask] === Kind.number) {
      at++;
    }
    if (at === rows.length) {
      return column;
    }
    for (at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if (loadNumber(column, row & mask, first)) {
        out.kinds[row] = Kind.number;
        out.units[row] = first.units;
        out.scales[row] = first.scale;
      } else if (kinds[row & mask] === Kind.boxed && typeof column.boxes[row & mask] === 'number') {
        copyValue(column, row & mask, out, row);
      } else {
        applyTo(general, column, column, out, row);
      }
    }
    return out;
  };
}

/** Both operands give numbers and nulls. */
export function calculations(
  left: Vector,
  right: Vector,
  general: (a: Numeric | null, b: Numeric | null) => Numeric | null,
  shortcut: Calculation | undefined
): Vector {
  return binary(left, right, (a, b, rows, out) => {
    const maskA = maskOf(a);
    const maskB = maskOf(b);
    const { kinds: kindsA, units: unitsA, scales: scalesA } = a;
    const { kinds: kindsB, units: unitsB, scales: scalesB } = b;
    const { kinds, units, scales } = out;
    const [result, operand] = [first, second];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const atA = row & maskA;
      const atB = row & maskB;
      if (shortcut !== undefined && kindsA[atA] === Kind.number && kindsB[atB] === Kind.number) {
        result.units = unitsA[atA] as number;
        result.scale = scalesA[atA] as number;
        operand.units = unitsB[atB] as number;
        operand.scale = scalesB[atB] as number;
        if (result.calculate(shortcut, operand)) {
          kinds[row] = Kind.number;
          units[row] = result.units;
          scales[row] = result.scale;
          continue;
        }
      }
      applyTo(general, a, b, out, row);
    }
  });
}
