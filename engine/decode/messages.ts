import { isUtf8 } from '../batch/platform';
import { Unreadable } from '../batch/unreadable';
import { Utf8 } from '../batch/utf8';
import { withoutStacks } from '../values/errors';
import { stringifyJson } from '../values/json';
import { parseNumeric } from '../values/numbers';
import type { Fields } from '../values/value';

import { BlockWriter } from './block';
import { Byte, trimmedEnd, trimmedStart } from './bytes';
import { Decoded } from './decoded';
import { readBody } from './events';
import { JSON_RECORDS, parseEvent } from './json/event';
import { JsonScanner } from './json/scanner';
import { MAX_EVENT_BYTES } from './limits';
import { joined, NO_BYTES } from './text';

const KEPT_OF_OVERSIZED = 1000;
const EXPECTED = 'expected a JSON object, an array of them, or a number';

/** What a broker delivers: a JSON object, an array of them, or a number. */
export interface BrokerMessage {
  payload: Buffer;
  /** When the broker got it. */
  atMs?: number | undefined;
  /** Where it came from, for the reason of a rejection. */
  origin(): string;
  /** Added to each of its events, in place of any of the same name. */
  fields?: Fields | undefined;
  /** Why it is rejected whatever it holds. */
  refusal?: string | undefined;
}

/** One event of a message: what stands between its braces is yet to be checked. */
type Found = Buffer | Unreadable;

function notJson(text: string, error: unknown): Unreadable {
  return new Unreadable(text, `the message is not valid JSON: ${(error as Error).message}`);
}

function parseMessage(text: string): Fields | Unreadable {
  try {
    return parseEvent(text);
  } catch (error) {
    return notJson(text, error);
  }
}

function itemsOf(payload: Buffer): Found[] {
  return [...readBody(payload, 'json', { fields: [] }).events].flatMap((events) =>
    Array.from(events.lines, (_, row) => events.unreadable.get(row) ?? Buffer.from(events.record(row)))
  );
}

function eventsIn({ payload, refusal }: BrokerMessage): Found[] {
  if (refusal !== undefined) {
    return [new Unreadable(payload.toString(), refusal)];
  }
  if (payload.length > MAX_EVENT_BYTES) {
    const start = `${payload.toString('utf8', 0, KEPT_OF_OVERSIZED)}…`;
    return [new Unreadable(start, `a message is at most ${MAX_EVENT_BYTES / 2 ** 20} MiB`)];
  }
  if (!isUtf8(payload)) {
    return [new Unreadable(payload.toString().trim(), 'the message is not UTF-8 text')];
  }
  const start = trimmedStart(payload, 0, payload.length);
  const end = trimmedEnd(payload, start, payload.length);
  if (payload[start] === Byte.openCurly && payload[end - 1] === Byte.closeCurly) {
    return [end - start === payload.length ? payload : payload.subarray(start, end)];
  }
  const text = payload.toString('utf8', start, end);
  if (payload[start] === Byte.openCurly) {
    return [parseMessage(text) as Unreadable];
  }
  try {
    if (payload[start] === Byte.openSquare) {
      return itemsOf(payload);
    }
  } catch (error) {
    return [notJson(text, error)];
  }
  const value = parseNumeric(text);
  return [value === undefined ? new Unreadable(text, EXPECTED) : Buffer.from(stringifyJson({ value }))];
}

/** The last of a repeated key counts, so the fields go at the end. The text is valid only if it was so before. */
function withFields(object: Buffer, fields: Fields | undefined): Uint8Array {
  const members = fields === undefined ? '}' : stringifyJson(fields).slice(1);
  if (members === '}') {
    return object;
  }
  const comma = object[trimmedEnd(object, 0, object.length - 1) - 1] === Byte.openCurly ? '' : ',';
  return joined([object.subarray(0, -1), Buffer.from(comma + members)]);
}

/** The events of many messages, and when the broker got each. What cannot be read is rejected alone. */
export function decodeMessages(
  messages: readonly BrokerMessage[],
  fields: readonly string[]
): { events: Decoded; arrivedMs: Array<number | undefined> } {
  return withoutStacks(() => {
    const rows: Array<{ message: BrokerMessage; found: Found; length: number }> = [];
    const records: Uint8Array[] = [];
    for (const message of messages) {
      for (const found of eventsIn(message)) {
        const record = found instanceof Unreadable ? undefined : withFields(found, message.fields);
        rows.push({ message, found, length: record?.length ?? 0 });
        records.push(record ?? NO_BYTES);
      }
    }

    const text = joined(records);
    const writer = new BlockWriter(new Utf8(text), fields);
    const scanner = new JsonScanner(writer, true);
    let end = 0;
    for (const { message, found, length } of rows) {
      const start = end;
      end += length;
      writer.begin(start);
      if (length > 0 && scanner.scanUpTo(start, end) === end) {
        writer.add(start, end, 1);
        if (scanner.lineEnds > 0) {
          writer.markIndented();
        }
        continue;
      }
      const event = found instanceof Unreadable ? found : parseMessage(found.toString());
      const isUnreadable = event instanceof Unreadable;
      const whole = isUnreadable
        ? new Unreadable(event.text, `${message.origin()}: ${event.reason}`)
        : { ...event, ...message.fields };
      writer.addWhole(start, end, 1, whole);
      writer.markIndented();
    }
    const events = new Decoded({ text, blocks: writer.finish(), endsInRecord: false }, fields, JSON_RECORDS);
    return { events, arrivedMs: rows.map(({ message }) => message.atMs) };
  });
}
