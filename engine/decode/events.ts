import type { WholeEvents } from '../batch/unreadable';
import { Problem } from '../model/api/problem';
import { fileSchema } from '../model/definition/file';
import type { StreamDefinition } from '../model/definition/stream';

import type { EventFormat } from './format';
import { MAX_EVENTS_PER_BODY } from './limits';
import { EventReader } from './reader';
import { readingOf, type Reading } from './reading';

export type { EventFormat };

export interface ReadEvents {
  batch: WholeEvents;
  /** The line on which each event begins. */
  lines: number[];
  warnings: string[];
}

export function readBody(
  body: Buffer,
  format: EventFormat,
  reading: Reading,
  maxEvents = MAX_EVENTS_PER_BODY
): ReadEvents {
  const reader = new EventReader(format, reading);
  const records = reader.cut(body, true, maxEvents);
  return { batch: reader.read(records), lines: records.lines, warnings: reader.warnings() };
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
