import type { Unreadable } from '../batch/unreadable';
import type { Fields } from '../values/value';
import { Problem } from '../model/api/problem';

import { parseEvent } from './json-event';
import { countLineEnds, type Syntax, type TakeRecord } from './syntax';

/** What may come next, in words for the error if it does not. */
const EXPECTED = {
  top: 'an object or an array of objects',
  firstItem: 'an object or "]"',
  item: 'an object after the comma',
  comma: '"," or "]"',
} as const;

const END_OF_BARE_VALUE = /[\s,\]]/g;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** Square and curly brackets differ in this bit alone. */
const CURLY_BIT = 0x20;
const OPENING = 0x7b;
const CLOSING = 0x7d;

/** Where the value that begins at `start` ends, or -1 if it goes on past the text. The parser judges what is inside. */
function endOfValue(text: string, start: number): number {
  if (!'{["'.includes(text.charAt(start))) {
    END_OF_BARE_VALUE.lastIndex = start + 1;
    return END_OF_BARE_VALUE.exec(text)?.index ?? -1;
  }
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) {
        at += Number(text.charCodeAt(at) === BACKSLASH);
      }
    } else {
      depth += Number((code | CURLY_BIT) === OPENING) - Number((code | CURLY_BIT) === CLOSING);
    }
    if (depth === 0 && at < text.length) {
      return at + 1;
    }
  }
  return -1;
}

function notJson(line: number, cause: string): Problem {
  return new Problem(400, `The JSON is not valid on line ${line}: ${cause}`);
}

/** Objects, and arrays of them. An array is taken an item at a time, so it can be larger than memory. */
export class JsonSyntax implements Syntax {
  line = 1;
  private expected: keyof typeof EXPECTED = 'top';

  cut(text: string, last: boolean, take: TakeRecord): number {
    let at = 0;
    while (at < text.length) {
      if (this.takePunctuation(text.charAt(at))) {
        at++;
        continue;
      }
      const end = endOfValue(text, at);
      if (end < 0) {
        break;
      }
      const record = text.slice(at, end);
      take(record, this.line);
      this.line += countLineEnds(record);
      this.expected = this.expected === 'top' ? 'top' : 'comma';
      at = end;
    }
    if (last && (at < text.length || this.expected !== 'top')) {
      throw notJson(this.line, 'the file ends before a bracket or quote is closed; it may be cut short');
    }
    return at;
  }

  read(record: string, line: number): Fields | Unreadable {
    try {
      return parseEvent(record);
    } catch (error) {
      throw notJson(line, `in the value that begins there: ${(error as Error).message.replace(/\s+/g, ' ')}`);
    }
  }

  assemble(records: readonly string[]): string {
    return `[${records.join(',')}]`;
  }

  /** False if the character begins a value. */
  private takePunctuation(character: string): boolean {
    const { expected } = this;
    if (character === '\n') {
      this.line++;
    } else if (character === '[' && expected === 'top') {
      this.expected = 'firstItem';
    } else if (character === ',' && expected === 'comma') {
      this.expected = 'item';
    } else if (character === ']' && (expected === 'comma' || expected === 'firstItem')) {
      this.expected = 'top';
    } else if (character !== ' ' && character !== '\t') {
      const beginsValue = expected === 'top' ? character === '{' : expected !== 'comma' && !',]'.includes(character);
      if (!beginsValue) {
        throw notJson(this.line, `expected ${EXPECTED[expected]}, but found ${JSON.stringify(character)}`);
      }
      return false;
    }
    return true;
  }
}
