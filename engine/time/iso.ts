import { HOUR_MS, MINUTE_MS } from '../model/duration';

import { CivilTime, type LocalOffsets, NO_OFFSET, resolveCivil } from './civil';
import type { TimeParser } from './split-time';

const enum Char {
  space = 0x20,
  plus = 0x2b,
  comma = 0x2c,
  minus = 0x2d,
  point = 0x2e,
  zero = 0x30,
  colon = 0x3a,
  t = 0x74,
  z = 0x7a,
}

const LOWER_CASE = 0x20;

/** By the count of decimals. */
export const NANOS_PER_LAST_DECIMAL = Int32Array.of(1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1);

/** Anything but a digit makes the pair that it is in negative. */
const DIGITS = Int16Array.from({ length: 256 }, (_, byte) => (byte >= 0x30 && byte <= 0x39 ? byte - 0x30 : -1000));

const civil = new CivilTime();

export function isoParser(offsets: LocalOffsets): TimeParser {
  return (bytes, start, end, time) => spellsIso(bytes, start, end) && resolveCivil(civil, offsets, time);
}

/** Whether it has the form of ISO 8601, be it on the calendar or not. */
export function spellsIso(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start < 10 || bytes[start + 4] !== Char.minus || bytes[start + 7] !== Char.minus) {
    return false;
  }
  const century = pairAt(bytes, start);
  const year = pairAt(bytes, start + 2);
  const month = pairAt(bytes, start + 5);
  const day = pairAt(bytes, start + 8);
  let hour = 0;
  let minute = 0;
  let second = 0;
  let nanosecond = 0;
  let at = start + 10;
  if (at < end) {
    const separator = bytes[at] as number;
    if (end - at < 6 || bytes[at + 3] !== Char.colon) {
      return false;
    }
    if ((separator | LOWER_CASE) !== Char.t && separator !== Char.space) {
      return false;
    }
    hour = pairAt(bytes, at + 1);
    minute = pairAt(bytes, at + 4);
    at += 6;
    if (end - at >= 3 && bytes[at] === Char.colon) {
      second = pairAt(bytes, at + 1);
      at += 3;
      if (at < end && (bytes[at] === Char.point || bytes[at] === Char.comma)) {
        const first = ++at;
        for (const last = Math.min(end, at + 9); at < last && (DIGITS[bytes[at] as number] as number) >= 0; at++) {
          nanosecond = nanosecond * 10 + (bytes[at] as number) - Char.zero;
        }
        nanosecond = at === first ? -1 : nanosecond * (NANOS_PER_LAST_DECIMAL[at - first] as number);
      }
    }
  }
  const offsetMs = at === end ? NO_OFFSET : offsetMsAt(bytes, bytes[at] === Char.space ? at + 1 : at, end);
  if ((century | year | month | day | hour | minute | second | nanosecond) < 0 || offsetMs === undefined) {
    return false;
  }
  civil.year = century * 100 + year;
  civil.month = month;
  civil.day = day;
  civil.hour = hour;
  civil.minute = minute;
  civil.second = second;
  civil.nanosecond = nanosecond;
  civil.offsetMs = offsetMs;
  return true;
}

/** Reads `Z`, `+02`, `+0200` or `+02:00`, which must run up to `end`. */
export function offsetMsAt(bytes: Uint8Array, start: number, end: number): number | undefined {
  const length = end - start;
  if (length === 1) {
    return ((bytes[start] as number) | LOWER_CASE) === Char.z ? 0 : undefined;
  }
  if (length !== 3 && length !== 5 && (length !== 6 || bytes[start + 3] !== Char.colon)) {
    return undefined;
  }
  const sign = bytes[start];
  const hours = pairAt(bytes, start + 1);
  const minutes = length > 3 ? pairAt(bytes, end - 2) : 0;
  if ((sign !== Char.plus && sign !== Char.minus) || (hours | minutes) < 0 || hours > 23 || minutes > 59) {
    return undefined;
  }
  const size = hours * HOUR_MS + minutes * MINUTE_MS;
  return sign === Char.minus ? 0 - size : size;
}

function pairAt(bytes: Uint8Array, at: number): number {
  return (DIGITS[bytes[at] as number] as number) * 10 + (DIGITS[bytes[at + 1] as number] as number);
}
