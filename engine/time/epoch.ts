import { Decimal, powerOfTen } from '../values/decimal';
import { toDouble } from '../values/numbers';
import type { Numeric } from '../values/value';

/** Decimal places from a unit down to nanoseconds. */
export const SECOND_PLACES = 9;
export const MILLISECOND_PLACES = 6;

/** Ten digits of seconds reach from 2001 to 2286, so the size of a number tells its unit. */
const UNITS = [
  { from: 1e12, below: 1e13, places: MILLISECOND_PLACES },
  { from: 1e9, below: 1e10, places: SECOND_PLACES },
  { from: 1e15, below: 1e16, places: 3 },
  { from: 1e18, below: 1e19, places: 0 },
];

export function epochToNanos(count: Numeric, places: number): bigint {
  if (typeof count === 'number' && Number.isSafeInteger(count)) {
    return BigInt(count) * powerOfTen(places);
  }
  return Decimal.of(count).rounded(places, 'floor').unitsAt(places);
}

/** Undefined if no unit gives a year from 2001 to 2286. */
export function guessEpoch(count: Numeric): bigint | undefined {
  const size = toDouble(count);
  for (const { from, below, places } of UNITS) {
    if (size >= from && size < below) {
      return epochToNanos(count, places);
    }
  }
  return undefined;
}
