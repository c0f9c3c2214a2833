import type { Keys } from '../state/keys';
import { Rejection } from '../values/errors';

import type { FlaggedInput } from './inputs/readers';
import type { MeasureStates } from './measure-states';

/** The most different values that one `distinct` or `mode` takes from events. */
export const MAX_DISTINCT_VALUES = 5_000_000;

/** The most readings that one value takes from events: more than one a second for a month. */
export const MAX_READINGS = 5_000_000;

export function isNearLimit({ accumulator: { sets, readings } }: MeasureStates, rowCount: number): boolean {
  return sets
    ? sets.largest + rowCount > MAX_DISTINCT_VALUES
    : !!readings && readings.records.largest + rowCount > MAX_READINGS;
}

/** Throws a Rejection if the row would take the slot past its limit. */
export function checkRoom(member: MeasureStates, slot: number, { taken, values }: FlaggedInput, row: number): void {
  const { sets, readings } = member.accumulator;
  const { name } = member.measure;
  if (taken?.[row] === 0) {
    return;
  }
  if (readings && readings.records.sizeOf(slot) >= MAX_READINGS) {
    throw new Rejection(`"${name}" is at its limit of ${MAX_READINGS} readings in one session`);
  }
  if (sets && sets.sizeOf(slot) >= MAX_DISTINCT_VALUES && !member.incomplete.get(slot)) {
    const { words, starts, ends } = values as Keys;
    if (sets.find(slot, words, starts[row] as number, ends[row] as number, false) < 0) {
      throw new Rejection(`"${name}" is at its limit of ${MAX_DISTINCT_VALUES} different values`);
    }
  }
}
