import { parse as parseLosslessly } from 'lossless-json';

import { Decimal } from './decimal';
import { parseNumeric } from './numbers';
import type { Fields, Value } from './value';

/** A number with more digits, or a larger exponent, than a double is sure to hold. It may also match inside text. */
const LONG_NUMBER = /(?:^|[:,[])\s*(-?\d(?:[\d.]{15}[\d.eE+-]*|[\d.]{0,14}[eE][+-]?\d{3,}))/g;

/** These rule most text out far sooner. Written out in full, a run of digits lets V8 skip ahead. */
const MANY_DIGITS = new RegExp(String.raw`[\d.]`.repeat(16));
const LARGE_EXPONENT = /\d[eE][\d+-]\d\d/;

/** Below this a double begins to lose digits. */
const SMALLEST_FULL_DOUBLE = 2.3e-308;
const WALKED_DEPTH = 4;

/**
 * Keeps every digit, and throws a SyntaxError if the text is no JSON. A number past the limits is kept as text, so
 * that it rejects only an event that needs it as a number.
 */
export function parseJson(text: string): Value {
  if (MANY_DIGITS.test(text)) {
    return holdsLongNumber(text) ? parseExactly(text) : JSON.parse(text);
  }
  const value = JSON.parse(text) as Value;
  const mayBeAltered = !isInRange(value, WALKED_DEPTH) && LARGE_EXPONENT.test(text);
  return mayBeAltered && holdsLongNumber(text) ? parseExactly(text) : value;
}

function parseExactly(text: string): Value {
  return parseLosslessly(text, null, {
    parseNumber: (digits) => parseNumeric(digits) ?? digits,
    onDuplicateKey: ({ newValue }) => newValue,
  }) as Value;
}

/** Whether no number in it can have overflowed or underflowed. This is quicker than searching the text for exponents. */
function isInRange(value: Value | undefined, depth: number): boolean {
  if (typeof value !== 'object') {
    return typeof value !== 'number' || (Math.abs(value) > SMALLEST_FULL_DOUBLE && Number.isFinite(value));
  }
  if (depth === 0 || Array.isArray(value)) {
    return false;
  }
  for (const name in value) {
    if (!isInRange((value as Fields)[name], depth - 1)) {
      return false;
    }
  }
  return true;
}

function holdsLongNumber(text: string): boolean {
  LONG_NUMBER.lastIndex = 0;
  for (let match = LONG_NUMBER.exec(text); match; match = LONG_NUMBER.exec(text)) {
    if (typeof parseNumeric(match[1] ?? '') !== 'number') {
      return true;
    }
  }
  return false;
}

/** Like JSON.stringify, but a Decimal is a JSON number with all its digits. */
export function stringifyJson(value: unknown): string {
  return holdsDecimal(value) ? writeExactly(value) : JSON.stringify(value);
}

function holdsDecimal(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) {
    return false;
  }
  return value instanceof Decimal || (Array.isArray(value) ? value : Object.values(value)).some(holdsDecimal);
}

function writeExactly(value: unknown): string {
  if (value instanceof Decimal) {
    return value.toString();
  }
  if (Array.isArray(value)) {
    return `[${value.map((item) => writeExactly(item ?? null)).join(',')}]`;
  }
  if (typeof value !== 'object' || value === null || value instanceof Date) {
    return JSON.stringify(value);
  }
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `${JSON.stringify(name)}:${writeExactly(member)}`);
  return `{${members.join(',')}}`;
}
