import { isUtf8 } from 'node:buffer';

import { type WholeEvents, Unreadable } from '../batch/unreadable';
import { parseNumeric } from '../values/numbers';
import { readBody } from '../decode/events';
import { parseEvent } from '../decode/json/event';
import { MAX_EVENT_BYTES } from '../decode/limits';

const KEPT_OF_OVERSIZED = 1000;
const EXPECTED = 'expected a JSON object, an array of them, or a number';

function eventsIn(payload: Buffer): WholeEvents {
  if (payload.length > MAX_EVENT_BYTES) {
    const start = `${payload.toString('utf8', 0, KEPT_OF_OVERSIZED)}…`;
    return [new Unreadable(start, `a message is at most ${MAX_EVENT_BYTES / 2 ** 20} MiB`)];
  }
  const text = payload.toString().trim();
  if (!isUtf8(payload)) {
    return [new Unreadable(text, 'the message is not UTF-8 text')];
  }
  try {
    if (text.startsWith('{')) {
      return [parseEvent(text)];
    }
    if (text.startsWith('[')) {
      return readBody(payload, 'json', { fields: [] }).events.whole();
    }
  } catch (error) {
    return [new Unreadable(text, `the message is not valid JSON: ${(error as Error).message}`)];
  }
  const value = parseNumeric(text);
  return [value === undefined ? new Unreadable(text, EXPECTED) : { value }];
}

/** The events of one message. What cannot be read is rejected alone, and its reason says where it came from. */
export function readMessage(payload: Buffer, origin: () => string): WholeEvents {
  return eventsIn(payload).map((event) =>
    event instanceof Unreadable ? new Unreadable(event.text, `${origin()}: ${event.reason}`) : event
  );
}
