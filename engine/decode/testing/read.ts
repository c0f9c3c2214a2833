import { Unreadable } from '../../batch/unreadable';
import { DecodedFile } from '../decoded';
import { readBody } from '../events';
import { EventReader } from '../reader';

/** Reads a whole body. An event that cannot be read is given as `{ unreadable, reason }`. */
export function read(body, format, reading = {}) {
  const { events, warnings } = readBody(Buffer.from(body), format, { fields: [], ...reading });
  return { events: events.whole().map(plain), lines: events.records().lines, warnings };
}

/** The same, from pieces of this many bytes. */
export function readInPieces(body, format, size, reading = {}) {
  const bytes = Buffer.from(body);
  const reader = new EventReader(format, { fields: [], ...reading });
  const file = new DecodedFile(format, { fields: [], ...reading });
  const events = [];
  const lines = [];
  for (let at = 0; at < bytes.length + size; at += size) {
    const piece = file.take(reader.read(bytes.subarray(at, at + size), at >= bytes.length));
    piece.whole().forEach((event) => events.push(plain(event)));
    piece.records().lines.forEach((line) => lines.push(line));
  }
  return { events, lines, warnings: file.warnings() };
}

function plain(event) {
  return event instanceof Unreadable ? { unreadable: event.text, reason: event.reason } : event;
}

export const unreadable = (text, reason) => ({ unreadable: text, reason: expect.stringContaining(reason) });
