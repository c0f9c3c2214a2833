import { Decimal, endOfSignificant } from './decimal';
import { MAX_UNITS, POWERS } from './scaled';
import type { Numeric, Value } from './value';

/** Every double fits, and so does any sum of doubles. */
export const MAX_DECIMAL_PLACES = 400;

export const NUMBER_LIMITS = `a number is below 1.8e308 in size and has at most ${MAX_DECIMAL_PLACES} decimal places`;

/** Any decimal of this many digits survives the trip through a double. */
const DOUBLE_DIGITS = 15;

const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || value instanceof Decimal;
}

/** Whether the text is written like a number, within the limits or not. */
export function looksNumeric(text: string): boolean {
  return NUMBER.test(text.trim());
}

/** Reads `7`, `-0.50`, `+.5` or `1e3` exactly. Other text, and a number past the limits, gives undefined. */
export function parseNumeric(text: string): Numeric | undefined {
  if (beginsWithLetter(text)) {
    return undefined;
  }
  if (text.length <= DOUBLE_DIGITS && PLAIN_NUMBER.test(text)) {
    return Number(text) || 0;
  }
  const double = Number(text);
  if (!Number.isFinite(double)) {
    return undefined;
  }
  return String(double) === text ? double : parseDigits(text);
}

/** Rules most names out at once, which counts when a million of them are sorted. */
function beginsWithLetter(text: string): boolean {
  const lowerCase = text.charCodeAt(0) | 0x20;
  return lowerCase >= 0x61 && lowerCase <= 0x7a;
}

function parseDigits(text: string): Numeric | undefined {
  const match = NUMBER.exec(text.trim());
  if (!match) {
    return undefined;
  }
  const [, sign, whole = '', fraction = '', exponent = '0'] = match;
  const digits = whole + fraction;
  const end = endOfSignificant(digits);
  if (end === 0) {
    return 0;
  }
  const places = end - whole.length - Number(exponent);
  return places > MAX_DECIMAL_PLACES
    ? undefined
    : narrow(Decimal.scientific(BigInt(sign + digits.slice(0, end)), -places));
}

/** The value as a number, if it is one or is numeric text. */
export function asNumeric(value: unknown): Numeric | undefined {
  if (typeof value === 'string') {
    return parseNumeric(value);
  }
  return isNumeric(value) ? value : undefined;
}

/** A double if one prints as this very number, else the Decimal. */
export function narrow(decimal: Decimal): Numeric {
  const units = Number(decimal.units);
  if (Math.abs(units) < MAX_UNITS && decimal.scale < POWERS.length) {
    return units / (POWERS[decimal.scale] as number);
  }
  const text = decimal.toString();
  const double = Number(text);
  return text.length <= DOUBLE_DIGITS || (Number.isFinite(double) && numberText(double) === text) ? double : decimal;
}

/** The nearest double. */
export function toDouble(value: Numeric): number {
  return typeof value === 'number' ? value : Number(value.toString());
}

/** The one spelling of a number: every digit, and no exponent. */
export function numberText(value: Numeric): string {
  const text = String(value);
  return text.includes('e') ? Decimal.parse(text).toString() : text;
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  if (typeof a === 'number' && typeof b === 'number') {
    return a < b ? -1 : Number(a > b);
  }
  return Decimal.of(a).compare(Decimal.of(b));
}

export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A total order: nothing, then numbers and numeric text by size, then everything else by its text. */
export function compareValues(a: unknown, b: unknown): number {
  const numberA = asNumeric(a);
  const numberB = asNumeric(b);
  return (
    rankOf(a, numberA) - rankOf(b, numberB) ||
    (numberA !== undefined && numberB !== undefined ? compareNumbers(numberA, numberB) : 0) ||
    compareTexts(sortText(a), sortText(b))
  );
}

function rankOf(value: unknown, number: Numeric | undefined): number {
  if (number !== undefined) {
    return 1;
  }
  return value === undefined || value === null || value === '' ? 0 : 2;
}

function sortText(value: unknown): string {
  if (isNumeric(value)) {
    return numberText(value);
  }
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

/**
 * `first`, `last` and `mode` show a number that no double holds as text. A whole one may be an id, and so stays text
 * unless it follows or precedes a number.
 */
export function asShownNumber(value: Value | undefined, beside?: Value): Value | undefined {
  const number =
    typeof value === 'string' && (value.includes('.') || isNumeric(beside)) ? parseNumeric(value) : undefined;
  const isLong = number instanceof Decimal || Math.abs(number ?? 0) > Number.MAX_SAFE_INTEGER;
  return isLong && numberText(number as Numeric) === value ? number : value;
}
