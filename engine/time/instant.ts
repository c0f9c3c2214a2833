import { HOUR_MS } from '../model/duration';
import { Rejection } from '../values/errors';
import { quote } from '../values/expect';

import { isoParser } from './iso';
import { type MarksEnd, asWritten } from './marks';
import { remembered } from './remembered';
import { parseText, SplitTime } from './split-time';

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

const padded = (value: number, length: number): string => String(value).padStart(length, '0');

const hourTexts = remembered((hour) => new Date(hour * HOUR_MS).toISOString().slice(0, -'00:00.000Z'.length));
const SECOND_TEXTS = Array.from(
  { length: 3600 },
  (_, at) => `${padded(Math.floor(at / 60), 2)}:${padded(at % 60, 2)}.`
);
const THOUSANDTHS = Array.from({ length: 1000 }, (_, at) => padded(at, 3));
const LAST_THOUSANDTHS = THOUSANDTHS.map((digits) => `${digits}Z`);

/**
 * ISO 8601 in UTC, with three decimals, or six or nine where they are needed. Each result has four times, and
 * `toISOString` for each would be most of what it costs to release one.
 */
export function formatInstantMs(ms: number, nanos = 0): string {
  const hour = Math.floor(ms / HOUR_MS);
  const inHour = (ms - hour * HOUR_MS) | 0;
  const second = (inHour / 1000) | 0;
  const thousandths = inHour - second * 1000;
  const upToPoint = hourTexts(hour) + (SECOND_TEXTS[second] as string);
  if (nanos === 0) {
    return upToPoint + (LAST_THOUSANDTHS[thousandths] as string);
  }
  const micros = (nanos / 1000) | 0;
  const rest =
    nanos % 1000 === 0 ? LAST_THOUSANDTHS[micros] : `${THOUSANDTHS[micros]}${LAST_THOUSANDTHS[nanos % 1000]}`;
  return `${upToPoint}${THOUSANDTHS[thousandths]}${rest}`;
}

const time = new SplitTime();

export function formatInstant(nanos: bigint): string {
  time.set(nanos);
  return formatInstantMs(time.ms, time.nanos);
}

export function formatEventTime(held: bigint, marksEnd: MarksEnd): string {
  return formatInstant(asWritten(held, marksEnd));
}

const parseUtc = isoParser(() => 0);

/** Reads ISO 8601, in UTC if it has no offset. Throws a Rejection for anything else. */
export function parseInstant(text: string): bigint {
  if (!parseText(parseUtc, text, time)) {
    throw new Rejection(`${quote(text)} is not a time such as 2024-03-31T12:00:00Z`);
  }
  return time.get();
}
