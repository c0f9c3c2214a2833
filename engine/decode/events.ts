import { Problem } from '../model/api/problem';
import { fileSchema } from '../model/definition/file';
import type { StreamDefinition } from '../model/definition/stream';

import { type Decoded, DecodedFile } from './decoded';
import type { EventFormat } from './format';
import { MAX_EVENTS_PER_BODY } from './limits';
import { EventReader } from './reader';
import { readingOf, type Reading } from './reading';

export type { EventFormat };

export interface ReadEvents {
  events: Decoded;
  warnings: string[];
}

export function readBody(
  body: Buffer,
  format: EventFormat,
  reading: Reading,
  maxEvents = MAX_EVENTS_PER_BODY
): ReadEvents {
  const file = new DecodedFile(format, reading);
  const events = file.take(new EventReader(format, reading, maxEvents).read(body, true));
  return { events, warnings: file.warnings() };
}

/**
 * Reads a request's body. `fields` are the input fields that the stream's functions read, and `charset` is the
 * parameter of its Content-Type. Throws a Problem if the body as a whole cannot be read.
 */
export function readEvents(
  body: Buffer,
  format: EventFormat,
  stream: StreamDefinition,
  fields: readonly string[],
  charset?: string,
  maxEvents?: number
): ReadEvents {
  if (charset !== undefined && !fileSchema.safeParse({ encoding: charset }).success) {
    throw new Problem(415, `The charset "${charset}" is unknown`);
  }
  return readBody(body, format, readingOf(stream, fields, charset), maxEvents);
}
