import { Decimal } from '../../values/decimal';
import { narrow } from '../../values/numbers';
import type { Numeric } from '../../values/value';

import type { States } from './operation';

/**
 * An exact total in two slots: its units and its scale. The units are a double for as long as that is exact, and a
 * bigint from then on.
 */
export const EMPTY_TOTAL = [0, 0] as const;

/** The powers of ten that a double holds exactly. */
const POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Two decimals of at most 15 digits never share a double. */
const UNAMBIGUOUS_UNITS = 1e15;

export function addToTotal(states: States, at: number, value: Numeric): void {
  if (typeof value === 'number') {
    for (let scale = states[at + 1] as number; scale < POWERS.length; scale++) {
      const power = POWERS[scale] ?? NaN;
      const units = Math.round(value * power);
      if (Math.abs(units) >= UNAMBIGUOUS_UNITS) {
        break;
      }
      if (units / power === value) {
        return addUnits(states, at, units, scale);
      }
    }
  }
  setTotal(states, at, decimalTotal(states, at).plus(Decimal.of(value)));
}

/** The scale is no smaller than the total's. */
function addUnits(states: States, at: number, units: number, scale: number): void {
  const held = states[at];
  if (typeof held === 'number') {
    const rescaled = held * (POWERS[scale - (states[at + 1] as number)] ?? NaN);
    const sum = rescaled + units;
    if (Number.isSafeInteger(rescaled) && Number.isSafeInteger(sum)) {
      states[at] = sum;
      states[at + 1] = scale;
      return;
    }
  }
  setTotal(states, at, decimalTotal(states, at).plus(new Decimal(BigInt(units), scale)));
}

function setTotal(states: States, at: number, { units, scale }: Decimal): void {
  const double = Number(units);
  states[at] = Number.isSafeInteger(double) ? double : units;
  states[at + 1] = scale;
}

export function mergeTotals(into: States, at: number, from: States, fromAt: number): void {
  const units = from[fromAt];
  const scale = from[fromAt + 1] as number;
  if (typeof units === 'number' && scale >= (into[at + 1] as number)) {
    addUnits(into, at, units, scale);
  } else {
    setTotal(into, at, decimalTotal(into, at).plus(decimalTotal(from, fromAt)));
  }
}

export function decimalTotal(states: States, at: number): Decimal {
  return new Decimal(BigInt(states[at] as number | bigint), states[at + 1] as number);
}

export function totalOf(states: States, at: number): Numeric {
  const units = states[at];
  const power = POWERS[states[at + 1] as number];
  return typeof units === 'number' && Math.abs(units) < UNAMBIGUOUS_UNITS && power !== undefined
    ? units / power
    : narrow(decimalTotal(states, at));
}
