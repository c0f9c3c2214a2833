import { type Column, Kind } from '../../batch/column';
import { isAlwaysMissing, type IsMissing } from '../../values/missing';

import { evaluateInto, type Vector } from './vector';

export function fieldVerbatims(name: string): Vector {
  return (events) => events.column(name);
}

/** The field's own column, unless a row spells a missing value. */
export function fieldValues(name: string, isMissing: IsMissing): Vector {
  const verbatims = fieldVerbatims(name);
  const hasOwnSpellings = isMissing !== isAlwaysMissing;
  return (events, rows, out) => {
    const column = events.column(name);
    const { kinds } = column;
    let values = column;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const kind = kinds[row] as Kind;
      const isSuspect = hasOwnSpellings || kind === Kind.boxed || (kind === Kind.text && mayBeMissing(column, row));
      if (isSuspect && kind > Kind.null && isMissing(column.value(row))) {
        values = values === out ? out : evaluateInto(verbatims, events, rows, out);
        values.kinds[row] = Kind.null;
      }
    }
    return values;
  };
}

/** What is always missing is empty, or short and begins with N. */
function mayBeMissing({ spans, source }: Column, row: number): boolean {
  const start = spans[2 * row] as number;
  const length = (spans[2 * row + 1] as number) - start;
  return length === 0 || (length <= 4 && source.bytes[start] === 0x4e);
}
