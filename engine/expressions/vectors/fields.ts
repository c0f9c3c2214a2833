import { Kind } from '../../batch/column';
import { isPresent } from '../../batch/presence';
import type { IsMissing } from '../../values/missing';

import { evaluateInto, type Vector } from './vector';

export function fieldVerbatims(name: string): Vector {
  return (events) => events.column(name);
}

/** The field's own column, unless a row spells a missing value. */
export function fieldValues(name: string, isMissing: IsMissing): Vector {
  const verbatims = fieldVerbatims(name);
  return (events, rows, out) => {
    const column = events.column(name);
    const { kinds } = column;
    let values = column;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if ((kinds[row] as Kind) > Kind.null && !isPresent(column, row, isMissing)) {
        values = values === out ? out : evaluateInto(verbatims, events, rows, out);
        values.kinds[row] = Kind.null;
      }
    }
    return values;
  };
}
