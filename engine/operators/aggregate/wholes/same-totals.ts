import { unlikeValues } from '../../../results/meaning';
import { nanosToMs } from '../../../time/instant';
import { Decimal } from '../../../values/decimal';
import type { Stored } from '../../../values/stored';

import { summaryOf } from './totals';
import { type Totals, stands } from './whole';

const MAX_SCALE = 1000;

function decimalAt(states: readonly Stored[], at: number): Decimal | undefined {
  const [units, scale] = [states[at], states[at + 1] as number];
  const isWhole = typeof units === 'bigint' || Number.isInteger(units);
  return isWhole && Number.isInteger(scale) && scale >= 0 && scale < MAX_SCALE
    ? new Decimal(BigInt(units as bigint), scale)
    : undefined;
}

/** A set lists its entries in the order in which it met them. */
function textOf(state: Stored | undefined): string {
  return Array.isArray(state) ? JSON.stringify((state as unknown[]).flat(2).map(String).sort()) : String(state);
}

/**
 * Whether two totals differ at most in how they were reached: in the scale of a decimal, the order of a set, raw
 * readings, or how arrivals within one millisecond were numbered. It does not replace a comparison of their values.
 */
export function areEquivalent(one: Totals, other: Totals): boolean {
  const [own, others] = [summaryOf(one), summaryOf(other)] as [Stored[], Stored[]];
  if (
    one.count !== other.count ||
    stands(one) !== stands(other) ||
    (one.count > 0 && (one.first !== other.first || one.last !== other.last)) ||
    own.length !== others.length
  ) {
    return false;
  }
  for (let at = 0; at < own.length; at++) {
    const [state, otherState] = [own[at], others[at]];
    if (state === otherState || textOf(state) === textOf(otherState)) {
      continue;
    }
    const [decimal, otherDecimal] = [decimalAt(own, at), decimalAt(others, at)];
    const areStamps = one.recipe.timeField === '' && typeof state === 'bigint' && typeof otherState === 'bigint';
    if (decimal && otherDecimal && decimal.compare(otherDecimal) === 0) {
      at++;
    } else if (!areStamps || nanosToMs(state) !== nanosToMs(otherState)) {
      return false;
    }
  }
  return one.recipe === other.recipe || unlikeValues(one.recipe, other.recipe).length === 0;
}
