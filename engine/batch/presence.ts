import { type IsMissing, isAlwaysMissing } from '../values/missing';

import { type Column, Kind } from './column';

const LETTER_N = 0x4e;

/** What is always missing is no number, and as text is empty, or short and begins with N. */
function isPlainlyPresent({ kinds, spans, source }: Column, row: number): boolean {
  if (kinds[row] !== Kind.text) {
    return kinds[row] === Kind.number;
  }
  const start = spans[2 * row] as number;
  const length = (spans[2 * row + 1] as number) - start;
  return length > 'NULL'.length || (length > 0 && source.bytes[start] !== LETTER_N);
}

/** The opposite of `isMissing` for the row's value, mostly with no string made. */
export function isPresent(column: Column, row: number, isMissing: IsMissing): boolean {
  return (isMissing === isAlwaysMissing && isPlainlyPresent(column, row)) || !isMissing(column.value(row));
}
