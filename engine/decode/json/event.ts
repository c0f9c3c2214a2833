import { Unreadable } from '../../batch/unreadable';
import { isFields } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { RecordParser } from '../block-events';
import { MAX_EVENT_DEPTH } from '../limits';

const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;

/** Looks at the text, since parsers and all that later walks an event would run out of stack. */
function nestsTooDeeply(text: string): boolean {
  if (text.length <= 2 * MAX_EVENT_DEPTH || !opensMoreThan(text, MAX_EVENT_DEPTH)) {
    return false;
  }
  let depth = 0;
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    if (token === '}' || token === ']') {
      depth--;
    } else if ((token === '{' || token === '[') && ++depth > MAX_EVENT_DEPTH) {
      return true;
    }
  }
  return false;
}

/** A quick count that spares nearly every event the closer look. */
function opensMoreThan(text: string, limit: number): boolean {
  let count = 0;
  for (let at = text.indexOf('{'); at >= 0 && count <= limit; at = text.indexOf('{', at + 1)) {
    count++;
  }
  for (let at = text.indexOf('['); at >= 0 && count <= limit; at = text.indexOf('[', at + 1)) {
    count++;
  }
  return count > limit;
}

/** Throws a SyntaxError if the text is not JSON. */
export function parseEvent(text: string): Fields | Unreadable {
  if (nestsTooDeeply(text)) {
    return new Unreadable(text, `an event nests at most ${MAX_EVENT_DEPTH} levels deep`);
  }
  const value = parseJson(text);
  return isFields(value) ? value : new Unreadable(text, 'an event must be a JSON object');
}

export const JSON_RECORDS: RecordParser = {
  isJson: true,
  parse: (source, start, end) => parseJson(source.text(start, end)) as Fields,
};
