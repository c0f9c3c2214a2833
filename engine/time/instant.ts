import { HOUR_MS, MINUTE_MS } from '../model/duration';
import { Rejection } from '../values/errors';
import { quote } from '../values/expect';

import { civilToNanos } from './civil';
import { parseIso } from './iso';
import { remembered } from './remembered';

const NANOS_PER_MS = 1_000_000n;

export function msToNanos(ms: number): bigint {
  const whole = Math.floor(ms);
  const nanos = BigInt(whole) * NANOS_PER_MS;
  return whole === ms ? nanos : nanos + BigInt(Math.round((ms - whole) * 1e6));
}

/** Rounds down, before 1970 too. */
export function floorDivide(nanos: bigint, length: bigint): bigint {
  return (nanos >= 0n ? nanos : nanos - length + 1n) / length;
}

export function nanosToMs(nanos: bigint): number {
  return Number(floorDivide(nanos, NANOS_PER_MS));
}

const hourTexts = remembered((hour) => new Date(hour * HOUR_MS).toISOString().slice(0, -'00:00.000Z'.length));

/** Each result has four times, and `toISOString` for each would be most of what it costs to release one. */
function formatMs(ms: number): string {
  const hour = Math.floor(ms / HOUR_MS);
  const rest = ms - hour * HOUR_MS;
  const digits = String(1e7 + Math.floor(rest / MINUTE_MS) * 1e5 + (rest % MINUTE_MS));
  return `${hourTexts(hour)}${digits.slice(1, 3)}:${digits.slice(3, 5)}.${digits.slice(5)}Z`;
}

/** ISO 8601 in UTC, with three decimals, or six or nine where they are needed. */
export function formatInstant(nanos: bigint): string {
  const ms = floorDivide(nanos, NANOS_PER_MS);
  const text = formatMs(Number(ms));
  const rest = nanos - ms * NANOS_PER_MS;
  return rest === 0n ? text : `${text.slice(0, -1)}${String(rest).padStart(6, '0').replace(/000$/, '')}Z`;
}

/** Reads ISO 8601, in UTC if it has no offset. Throws a Rejection for anything else. */
export function parseInstant(text: string): bigint {
  const civil = parseIso(text);
  const nanos = civil && civilToNanos(civil, () => 0);
  if (nanos === undefined) {
    throw new Rejection(`${quote(text)} is not a time such as 2024-03-31T12:00:00Z`);
  }
  return nanos;
}
