import { Unreadable } from '../../batch/unreadable';
import { readBody } from '../events';
import { EventReader } from '../reader';

/** Reads a whole body. An event that cannot be read is given as `{ unreadable, reason }`. */
export function read(body, format, reading = {}) {
  const { batch, lines, warnings } = readBody(Buffer.from(body), format, { fields: [], ...reading });
  return { events: batch.map(plain), lines, warnings };
}

/** The same, from pieces of this many bytes. */
export function readInPieces(body, format, size, reading = {}) {
  const bytes = Buffer.from(body);
  const reader = new EventReader(format, { fields: [], ...reading });
  const events = [];
  const lines = [];
  for (let at = 0; at < bytes.length + size; at += size) {
    const records = reader.cut(bytes.subarray(at, at + size), at >= bytes.length);
    reader.read(records).forEach((event) => events.push(plain(event)));
    records.lines.forEach((line) => lines.push(line));
  }
  return { events, lines, warnings: reader.warnings() };
}

function plain(event) {
  return event instanceof Unreadable ? { unreadable: event.text, reason: event.reason } : event;
}

export const unreadable = (text, reason) => ({ unreadable: text, reason: expect.stringContaining(reason) });
