import { Unreadable } from '../../batch/unreadable';
import { isFields } from '../../values/fields';
import { parseJson } from '../../values/json';
import { nestsDeeperThan } from '../../values/json-depth';
import type { Fields } from '../../values/value';
import type { RecordParser } from '../block-events';
import { MAX_EVENT_DEPTH } from '../limits';

/** Throws a SyntaxError if the text is not JSON. */
export function parseEvent(text: string): Fields | Unreadable {
  if (nestsDeeperThan(text, MAX_EVENT_DEPTH)) {
    return new Unreadable(text, `an event nests at most ${MAX_EVENT_DEPTH} levels deep`);
  }
  const value = parseJson(text);
  return isFields(value) ? value : new Unreadable(text, 'an event must be a JSON object');
}

export const JSON_RECORDS: RecordParser = {
  isJson: true,
  parse: (source, start, end) => parseJson(source.text(start, end)) as Fields,
};
