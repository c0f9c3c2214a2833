import { asNumeric, numberText } from './numbers';
import type { Value } from './value';

export type IsMissing = (value: Value | undefined) => boolean;

/** Absent, null, empty, `NA`, `N/A` or `NULL`. */
export function isAlwaysMissing(value: Value | undefined): boolean {
  if (typeof value === 'string') {
    return value === '' || value === 'NA' || value === 'N/A' || value === 'NULL';
  }
  return value === undefined || value === null;
}

/** Adds a stream's own spellings. One that is a number, such as -999, matches however that number is written. */
export function missingTest(extra: readonly string[]): IsMissing {
  if (extra.length === 0) {
    return isAlwaysMissing;
  }
  const texts = new Set(extra);
  const numbers = new Set(extra.map(numericSpelling).filter((text) => text !== undefined));
  return (value) =>
    isAlwaysMissing(value) ||
    (typeof value !== 'object' && texts.has(String(value))) ||
    (numbers.size > 0 && numbers.has(numericSpelling(value) ?? ''));
}

function numericSpelling(value: Value | undefined): string | undefined {
  const number = asNumeric(value);
  return number === undefined ? undefined : numberText(number);
}
