import { parse as parseLosslessly } from 'lossless-json';

import { Decimal } from './decimal';
import { parseNumeric } from './numbers';
import type { Fields, Value } from './value';

/**
 * Signs of more digits, or a larger exponent, than a double is sure to hold. They may also lie inside text. Written out
 * in full, a run of digits lets V8 skip ahead.
 */
const MANY_DIGITS = new RegExp(String.raw`[\d.]`.repeat(16), 'g');
const LARGE_EXPONENT = /\d[eE][+-]?\d\d\d/g;

const NUMBER_CHARACTERS = asciiSet('0123456789.eE+-');
const BEFORE_VALUE = asciiSet(':,[');

/** Below this a double begins to lose digits. */
const SMALLEST_FULL_DOUBLE = 2.3e-308;
const WALKED_DEPTH = 4;

/**
 * Keeps every digit, and throws a SyntaxError if the text is no JSON. A number past the limits is kept as text, so
 * that it rejects only an event that needs it as a number.
 */
export function parseJson(text: string): Value {
  if (holdsLongNumber(text, MANY_DIGITS)) {
    return parseExactly(text);
  }
  const value = JSON.parse(text) as Value;
  return !isInRange(value, WALKED_DEPTH) && holdsLongNumber(text, LARGE_EXPONENT) ? parseExactly(text) : value;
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
    const member = (value as Fields)[name];
    if (typeof member !== 'string' && !isInRange(member, depth - 1)) {
      return false;
    }
  }
  return true;
}

/** Whether a number with this sign in it, standing where a value may, is one that no double holds. */
function holdsLongNumber(text: string, sign: RegExp): boolean {
  for (sign.lastIndex = 0; sign.test(text);) {
    let start = sign.lastIndex;
    let end = start;
    while (start > 0 && isOneOf(NUMBER_CHARACTERS, text, start - 1)) {
      start--;
    }
    while (end < text.length && isOneOf(NUMBER_CHARACTERS, text, end)) {
      end++;
    }
    let before = start - 1;
    while (before >= 0 && text.charCodeAt(before) <= 0x20) {
      before--;
    }
    if (
      (before < 0 || isOneOf(BEFORE_VALUE, text, before)) &&
      typeof parseNumeric(text.slice(start, end)) !== 'number'
    ) {
      return true;
    }
    sign.lastIndex = end;
  }
  return false;
}

function asciiSet(characters: string): Uint8Array {
  return Uint8Array.from({ length: 128 }, (_, code) => Number(characters.includes(String.fromCharCode(code))));
}

function isOneOf(set: Uint8Array, text: string, at: number): boolean {
  return set[text.charCodeAt(at)] === 1;
}

/** Like JSON.stringify, but a Decimal is a JSON number with all its digits. */
export function stringifyJson(value: unknown): string {
  const { timesWritten } = Decimal;
  const json = JSON.stringify(value);
  return Decimal.timesWritten === timesWritten ? json : writeExactly(value);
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
  let members = '';
  for (const name of Object.keys(value)) {
    const member = (value as Record<string, unknown>)[name];
    if (member !== undefined) {
      members += `${members && ','}${JSON.stringify(name)}:${writeExactly(member)}`;
    }
  }
  return `{${members}}`;
}
