import { type Column, Kind } from '../../batch/column';
import type { TimeValues } from '../../time/time-values';
import { isComposed } from '../../values/grouping';
import { POWERS } from '../../values/scaled';
import { ScaledNumber } from '../../values/scaled-number';
import type { Value } from '../../values/value';

import { loadNumber } from './numbers';
import { timeDifferences } from './times';
import { applyTo, binary, maskOf, type Vector } from './vector';

/** Bits, so that a comparison can accept several. */
export const enum Order {
  less = 1,
  equal = 2,
  greater = 4,
}

export function orderOf(sign: number): Order {
  return sign < 0 ? Order.less : sign > 0 ? Order.greater : Order.equal;
}

const first = new ScaledNumber();
const second = new ScaledNumber();

/** `accepted` says what `general` gives for a number and another, which may be written as text, and for two times. */
export function compared(
  left: Vector,
  right: Vector,
  general: (a: Value, b: Value) => boolean,
  accepted: Order,
  times: TimeValues | undefined
): Vector {
  return binary(left, right, (a, b, rows, out) => {
    const maskA = maskOf(a);
    const maskB = maskOf(b);
    const { kinds: kindsA, units: unitsA, scales: scalesA } = a;
    const { kinds: kindsB, units: unitsB, scales: scalesB } = b;
    const { kinds } = out;
    const timeDifference = times && timeDifferences(a, b, times);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const atA = row & maskA;
      const atB = row & maskB;
      const isNumberA = kindsA[atA] === Kind.number;
      const isNumberB = kindsB[atB] === Kind.number;
      let difference: number;
      if (isNumberA && isNumberB) {
        difference =
          (unitsA[atA] as number) / (POWERS[scalesA[atA] as number] as number) -
          (unitsB[atB] as number) / (POWERS[scalesB[atB] as number] as number);
      } else if ((isNumberA || isNumberB) && loadNumber(a, atA, first) && loadNumber(b, atB, second)) {
        difference = first.value - second.value;
      } else {
        difference = timeDifference ? timeDifference(row) : NaN;
        if (Number.isNaN(difference)) {
          applyTo(general, a, b, out, row);
          continue;
        }
      }
      kinds[row] = (orderOf(difference) & accepted) === 0 ? Kind.false : Kind.true;
    }
  });
}

const encoder = new TextEncoder();

/** `general` gives `ifEqual` for this very text, and the opposite for any other in the same Unicode form. */
export function comparedWithText(
  values: Vector,
  text: string,
  general: (value: Value) => boolean,
  ifEqual: boolean
): Vector {
  const sought = text.isWellFormed() ? encoder.encode(text) : undefined;
  const [equal, unequal] = ifEqual ? [Kind.true, Kind.false] : [Kind.false, Kind.true];
  return (events, rows, out) => {
    const column = values(events, rows, out);
    const { kinds, spans } = column;
    const mask = maskOf(column);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const place = row & mask;
      const isSpan = sought !== undefined && kinds[place] === Kind.text;
      if (isSpan && spells(column, place, sought)) {
        out.kinds[row] = equal;
      } else if (
        isSpan &&
        isComposed(column.source.bytes, spans[2 * place] as number, spans[2 * place + 1] as number)
      ) {
        out.kinds[row] = unequal;
      } else {
        applyTo(general, column, column, out, row);
      }
    }
    return out;
  };
}

function spells({ spans, source: { bytes } }: Column, row: number, sought: Uint8Array): boolean {
  const start = spans[2 * row] as number;
  if ((spans[2 * row + 1] as number) - start !== sought.length) {
    return false;
  }
  let at = 0;
  while (at < sought.length && bytes[start + at] === sought[at]) {
    at++;
  }
  return at === sought.length;
}
