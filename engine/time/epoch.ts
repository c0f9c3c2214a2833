import { Decimal } from '../values/decimal';
import { toDouble } from '../values/numbers';
import { POWERS, scaleOf } from '../values/scaled';
import type { Numeric } from '../values/value';

import type { SplitTime } from './split-time';

/** Decimal places from a unit down to nanoseconds. */
export const SECOND_PLACES = 9;
export const MILLISECOND_PLACES = 6;

const NO_UNIT = -1;

/** Ten digits of seconds reach from 2001 to 2286, so the size of a number tells its unit. */
function guessPlaces(size: number): number {
  if (size >= 1e12 && size < 1e13) {
    return MILLISECOND_PLACES;
  }
  if (size >= 1e9 && size < 1e10) {
    return SECOND_PLACES;
  }
  if (size >= 1e15 && size < 1e16) {
    return 3;
  }
  return size >= 1e18 && size < 1e19 ? 0 : NO_UNIT;
}

/** Reads a count since 1970. With no unit given, it fails unless one gives a year from 2001 to 2286. */
export class Epoch {
  constructor(private readonly places?: number) {}

  read(count: Numeric, time: SplitTime): boolean {
    if (typeof count === 'number') {
      const scale = Number.isSafeInteger(count) ? 0 : scaleOf(count);
      if (scale >= 0 && this.readScaled(Math.round(count * (POWERS[scale] as number)), scale, time)) {
        return true;
      }
    }
    const places = this.places ?? guessPlaces(toDouble(count));
    if (places !== NO_UNIT) {
      time.set(Decimal.of(count).rounded(places, 'floor').unitsAt(places));
    }
    return places !== NO_UNIT;
  }

  /** A shortcut for `units / 10^scale`. If it fails, `read` may not. */
  readScaled(units: number, scale: number, time: SplitTime): boolean {
    const places = this.places ?? guessPlaces(scale === 0 ? units : units / (POWERS[scale] as number));
    const shift = MILLISECOND_PLACES + scale - places;
    if (places === NO_UNIT || shift > MILLISECOND_PLACES || !(units > 0)) {
      return false;
    }
    if (shift <= 0) {
      time.ms = units * (POWERS[0 - shift] as number);
      time.nanos = 0;
      return true;
    }
    const perMs = POWERS[shift] as number;
    const ms = Math.floor(units / perMs);
    const rest = units - ms * perMs;
    time.ms = ms;
    time.nanos = (rest * (POWERS[MILLISECOND_PLACES - shift] as number)) | 0;
    return rest >= 0;
  }

  /** A shortcut for digits with or without a point, however many. If it fails, `read` may not. */
  readDigits(bytes: Uint8Array, start: number, end: number, time: SplitTime): boolean {
    let point = start;
    while (point < end && bytes[point] !== 0x2e) {
      point++;
    }
    const wholeDigits = point - start;
    const places = this.places ?? guessPlaces(POWERS[wholeDigits - 1] ?? 0);
    if (places === NO_UNIT || wholeDigits === 0 || bytes[start] === 0x30 || end - start > 30) {
      return false;
    }
    const msDigits = wholeDigits + places - MILLISECOND_PLACES;
    let ms = 0;
    let nanos = 0;
    let count = 0;
    for (let at = start; at < end; at++) {
      const digit = (bytes[at] as number) - 0x30;
      if (digit < 0 || digit > 9) {
        if (at === point) {
          continue;
        }
        return false;
      }
      if (count < msDigits) {
        ms = ms * 10 + digit;
      } else if (count < msDigits + MILLISECOND_PLACES) {
        nanos = nanos * 10 + digit;
      }
      count++;
    }
    time.ms = ms * (POWERS[Math.max(0, msDigits - count)] as number);
    time.nanos = count <= msDigits ? 0 : nanos * (POWERS[Math.max(0, msDigits + MILLISECOND_PLACES - count)] as number);
    return true;
  }
}
