import { Problem } from '../model/api/problem';
import { fileSchema } from '../model/definition/file';
import type { StreamDefinition } from '../model/definition/stream';

import { type Decoded, DecodedFile } from './decoded';
import type { EventFormat } from './format';
import { MAX_EVENTS_PER_BODY } from './limits';
import { EventReader, type Scan } from './reader';
import { readingOf, type ReadOptions } from './reading';

export type { EventFormat };

export interface ReadEvents {
  events: Decoded;
  warnings: string[];
}

/** Throws a Problem if the body as a whole cannot be read. */
export function readBody(
  body: Buffer,
  format: EventFormat,
  reading: ReadOptions,
  maxEvents = MAX_EVENTS_PER_BODY
): ReadEvents {
  return eventsOf(new EventReader(format, reading, maxEvents).read(body, true), format, reading);
}

/** The events of a whole body, on whichever thread it was scanned. */
export function eventsOf(scan: Scan, format: EventFormat, reading: ReadOptions): ReadEvents {
  const file = new DecodedFile(format, reading);
  return { events: file.take(scan), warnings: file.warnings() };
}

/** `fields` are the input fields that the stream's functions read, and `charset` is the parameter of a Content-Type. */
export function readingOfRequest(stream: StreamDefinition, fields: readonly string[], charset?: string): ReadOptions {
  if (charset !== undefined && !fileSchema.safeParse({ encoding: charset }).success) {
    throw new Problem(415, `The charset "${charset}" is unknown`);
  }
  return readingOf(stream, fields, charset);
}
