import { HOUR_MS, MINUTE_MS } from '../model/duration';

import type { CivilTime } from './civil';

/** `Z`, `+02`, `+0200` or `+02:00`. */
export const OFFSET_PATTERN = String.raw`(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)`;

const ISO = new RegExp(
  String.raw`^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?${OFFSET_PATTERN})?)?$`,
  'i'
);

const ZERO = 48;
const NANOS_PER_LAST_DECIMAL = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1];

/** This runs for every event, so it reads digits in place and makes no substrings. */
export function parseIso(text: string): CivilTime | undefined {
  if (!ISO.test(text)) {
    return undefined;
  }
  const hasClock = text.length > 10;
  const hasSeconds = text[16] === ':';
  let end = hasSeconds ? 19 : 16;
  let nanosecond = 0;
  if (text[end] === '.' || text[end] === ',') {
    for (end++; isDigitAt(text, end); end++) {
      nanosecond = nanosecond * 10 + text.charCodeAt(end) - ZERO;
    }
    nanosecond *= NANOS_PER_LAST_DECIMAL[end - 20] ?? 0;
  }
  return {
    year: pairAt(text, 0) * 100 + pairAt(text, 2),
    month: pairAt(text, 5),
    day: pairAt(text, 8),
    hour: hasClock ? pairAt(text, 11) : 0,
    minute: hasClock ? pairAt(text, 14) : 0,
    second: hasSeconds ? pairAt(text, 17) : 0,
    nanosecond,
    offsetMs: end < text.length ? offsetMsAt(text, text[end] === ' ' ? end + 1 : end) : undefined,
  };
}

/** Reads the offset that runs from `at` to the end of the text. */
export function offsetMsAt(text: string, at: number): number {
  const length = text.length - at;
  if (length === 1) {
    return 0;
  }
  const size = pairAt(text, at + 1) * HOUR_MS + (length > 3 ? pairAt(text, text.length - 2) * MINUTE_MS : 0);
  return text[at] === '-' ? -size : size;
}

function isDigitAt(text: string, at: number): boolean {
  return at < text.length && text.charCodeAt(at) >= ZERO && text.charCodeAt(at) <= ZERO + 9;
}

function pairAt(text: string, at: number): number {
  return (text.charCodeAt(at) - ZERO) * 10 + text.charCodeAt(at + 1) - ZERO;
}
