import { DefinitionFault } from '../values/errors';
import { parseNumeric } from '../values/numbers';

import { civilToNanos, type CivilTime, type LocalOffsets } from './civil';
import { epochToNanos, MILLISECOND_PLACES, SECOND_PLACES } from './epoch';
import { OFFSET_PATTERN, offsetMsAt } from './iso';

/** Undefined if the text does not fit the format, or names no real time. */
export type TimeParser = (text: string) => bigint | undefined;

type Part = keyof CivilTime | 'weekday' | 'halfDayHours';

interface Token {
  part: Part;
  pattern: string;
  read: (text: string) => number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');

const EPOCH_FORMATS = new Map([
  ['X', SECOND_PLACES],
  ['x', MILLISECOND_PLACES],
]);

function digits(part: Part, count: string, read: Token['read'] = Number): Token {
  return { part, pattern: String.raw`\d{${count}}`, read };
}

function names(part: Part, fullNames: readonly string[], length?: number): Token {
  const spellings = fullNames.map((name) => name.slice(0, length));
  return { part, pattern: spellings.join('|'), read: (text) => spellings.indexOf(text.toLowerCase()) + 1 };
}

const fraction = digits('nanosecond', '1,9', (text) => Number(text.padEnd(9, '0')));
const halfDay: Token = { part: 'halfDayHours', pattern: '[ap]m', read: (text) => (/^p/i.test(text) ? 12 : 0) };
const offset: Token = { part: 'offsetMs', pattern: OFFSET_PATTERN, read: (text) => offsetMsAt(text, 0) };

const TOKENS = new Map<string, Token>(
  Object.entries({
    YYYY: digits('year', '4'),
    YY: digits('year', '2', (text) => Number(text) + (Number(text) > 68 ? 1900 : 2000)),
    MMMM: names('month', MONTHS),
    MMM: names('month', MONTHS, 3),
    MM: digits('month', '2'),
    M: digits('month', '1,2'),
    DD: digits('day', '2'),
    D: digits('day', '1,2'),
    dddd: names('weekday', WEEKDAYS),
    ddd: names('weekday', WEEKDAYS, 3),
    HH: digits('hour', '2'),
    H: digits('hour', '1,2'),
    hh: { part: 'hour', pattern: '0[1-9]|1[0-2]', read: (text) => Number(text) % 12 },
    h: { part: 'hour', pattern: '1[0-2]|0?[1-9]', read: (text) => Number(text) % 12 },
    mm: digits('minute', '2'),
    m: digits('minute', '1,2'),
    ss: digits('second', '2'),
    s: digits('second', '1,2'),
    S: fraction,
    A: halfDay,
    a: halfDay,
    ZZ: offset,
    Z: offset,
  } satisfies Record<string, Token>)
);

/** Text in brackets, a run of one letter, or any other character. `T` stands for itself. */
const PIECE = /\[([^\]]*)\]|([A-SU-Za-z])\2*|[^]/g;

/** Takes Day.js's tokens. Day.js itself keeps only milliseconds, and cannot read an offset strictly. */
export function formatParser(format: string, offsets: LocalOffsets): TimeParser {
  const places = EPOCH_FORMATS.get(format);
  if (places !== undefined) {
    return (text) => {
      const count = parseNumeric(text);
      return count === undefined ? undefined : epochToNanos(count, places);
    };
  }
  const { pattern, tokens } = compileFormat(format);
  return (text) => {
    const match = pattern.exec(text);
    if (!match) {
      return undefined;
    }
    const found: Partial<Record<Part, number>> = {};
    tokens.forEach(({ part, read }, index) => (found[part] = read(match[index + 1] ?? '')));
    const { year = 0, month = 1, day = 1, minute = 0, second = 0, nanosecond = 0, offsetMs } = found;
    const hour = (found.hour ?? 0) + (found.halfDayHours ?? 0);
    return civilToNanos({ year, month, day, hour, minute, second, nanosecond, offsetMs }, offsets);
  };
}

function compileFormat(format: string): { pattern: RegExp; tokens: Token[] } {
  const used = new Map<Part, { name: string; token: Token }>();
  const source = format.replace(PIECE, (name, bracketed: string | undefined, letter: string | undefined) => {
    if (letter === undefined) {
      return (bracketed ?? name).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', String.raw`\s`);
    }
    const token = TOKENS.get(letter === 'S' ? letter : name);
    if (!token) {
      throw new DefinitionFault(
        `"${name}" is not one of ${[...TOKENS.keys()].join(', ')}; other letters go in [brackets]`
      );
    }
    if (used.has(token.part)) {
      throw new DefinitionFault(`the format has the ${token.part} twice; MM is the month and mm the minute`);
    }
    used.set(token.part, { name, token });
    return `(${token.pattern})`;
  });
  if (!used.has('year') || !used.has('month')) {
    throw new DefinitionFault('the format needs a year and a month, as in DD.MM.YYYY HH:mm; mm is the minute');
  }
  if (used.has('halfDayHours') !== (used.get('hour')?.name.startsWith('h') ?? false)) {
    throw new DefinitionFault('h and hh count to 12 and go with A for AM or PM; H and HH count to 23');
  }
  return { pattern: new RegExp(`^${source}$`, 'i'), tokens: [...used.values()].map(({ token }) => token) };
}
