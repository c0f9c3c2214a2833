import { Kind } from '../../batch/column';
import { setSpan } from '../../batch/scratch';
import { isComposed } from '../../values/grouping';
import type { Value } from '../../values/value';
import { applyTo, maskOf, type Vector } from '../vectors/vector';

import { Found } from './automaton';
import type { Pattern } from './pattern';

/** `matches` or `extract`, on the bytes of each text. What is extracted is a span too, so no string is made. */
export function matchedSpans(
  texts: Vector,
  pattern: Pattern,
  extracts: boolean,
  general: (value: Value) => Value
): Vector {
  return (events, rows, out) => {
    const column = texts(events, rows, out);
    const { kinds, spans, source } = column;
    const { bytes } = source;
    const { automaton, longestText } = pattern;
    const mask = maskOf(column);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const start = spans[2 * (row & mask)] as number;
      const end = spans[2 * (row & mask) + 1] as number;
      let found = Found.unknown;
      if (
        kinds[row & mask] === Kind.text &&
        start < end &&
        end - start <= longestText &&
        isComposed(bytes, start, end)
      ) {
        found = extracts ? automaton.findGroup(bytes, start, end) : automaton.test(bytes, start, end);
      }
      if (found === Found.unknown) {
        applyTo(general, column, column, out, row);
      } else if (!extracts) {
        out.kinds[row] = found === Found.yes ? Kind.true : Kind.false;
      } else if (found === Found.no || automaton.groupStart === automaton.groupEnd) {
        out.kinds[row] = Kind.null;
      } else {
        setSpan(out, row, source, automaton.groupStart, automaton.groupEnd);
      }
    }
    return out;
  };
}
