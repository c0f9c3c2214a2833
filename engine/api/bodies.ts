import type { Readable } from 'node:stream';
import { MIMEType } from 'node:util';
import { createGunzip } from 'node:zlib';

import type { FastifyRequest } from 'fastify';

import { CONTENT_TYPES, type EventFormat } from '../decode/format';
import { decodeText } from '../decode/text';
import { Problem } from '../model/api/problem';
import type { MemoryBudget, Reservation } from '../partition/memory/budget';
import { isFields } from '../values/fields';
import { parseJson } from '../values/json';
import type { Fields, Value } from '../values/value';

import { tooLarge } from './problems';
import type { Api } from './route';

/** A body is there twice while its pieces are joined, and later beside the columns that are read from it. */
const BYTES_PER_BODY_BYTE = 2;

const GUNZIP_CHUNK_BYTES = 128 * 1024;

const FORMATS = new Map<string, EventFormat>([
  [CONTENT_TYPES.json, 'json'],
  [CONTENT_TYPES.ndjson, 'ndjson'],
  [CONTENT_TYPES.csv, 'csv'],
  ['application/ndjson', 'ndjson'],
  ['application/jsonl', 'ndjson'],
  ['text/tab-separated-values', 'csv'],
]);

/** Gathers a stream's bytes, and takes memory for them as they come. After a refusal it drops the rest. */
function gather(source: Readable, limitBytes: number, reservation: Reservation): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const refuse = (problem: Problem): void => {
      source.off('data', onData);
      chunks.length = 0;
      reject(problem);
    };
    const onData = (chunk: Buffer): void => {
      if ((length += chunk.length) > limitBytes) {
        return refuse(tooLarge(limitBytes));
      }
      try {
        reservation.grow(chunk.length * BYTES_PER_BODY_BYTE);
        chunks.push(chunk);
      } catch (error) {
        refuse((error as Problem).status === 413 ? (error as Problem) : tooManyBodies());
      }
    };
    source.on('data', onData);
    source.on('error', ({ message }) => refuse(new Problem(400, message)));
    source.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0))));
  });
}

async function gunzip(packed: Buffer, limitBytes: number, reservation: Reservation): Promise<Buffer> {
  const unpacking = createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }).end(packed);
  try {
    return await gather(unpacking, limitBytes, reservation);
  } catch (error) {
    const { status, message } = error as Problem;
    throw status === 400 ? new Problem(400, `The body is not valid gzip: ${message}`) : error;
  } finally {
    unpacking.destroy();
  }
}

async function readBody(
  { headers, routeOptions }: FastifyRequest,
  payload: Readable,
  reservation: Reservation
): Promise<Buffer> {
  const { bodyLimit } = routeOptions;
  if (Number(headers['content-length']) > bodyLimit) {
    throw tooLarge(bodyLimit);
  }
  const body = await gather(payload, bodyLimit, reservation);
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'identity' && encoding !== 'gzip') {
    throw new Problem(415, 'The only Content-Encoding that is understood is gzip');
  }
  return encoding === 'gzip' ? gunzip(body, bodyLimit, reservation) : body;
}

function jsonOf(text: string, subject: string): Value {
  try {
    return parseJson(text);
  } catch (error) {
    throw new Problem(400, `${subject} is not valid JSON: ${(error as Error).message}`);
  }
}

function tooManyBodies(): Problem {
  const detail = 'Too many large requests are under way. Nothing of this one was taken; send it again.';
  return new Problem(429, detail);
}

/** A body counts against its organisation's memory from its arrival to its answer. */
export function readBodies(api: Api, memory: MemoryBudget): void {
  api.decorateRequest('bodyMemory');
  api.addHook('preParsing', (request, reply, payload, done) => {
    const reservation = (request.bodyMemory = memory.reserve(request.caller?.org ?? 0, 'This body'));
    reply.raw.once('close', () => reservation.close());
    done(null, payload);
  });
  // A response that waits behind another on a connection that breaks is never closed.
  api.addHook('onSend', ({ bodyMemory }, _reply, payload, done) => {
    (bodyMemory as Reservation | undefined)?.close();
    done(null, payload);
  });
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', async (request: FastifyRequest, payload: Readable) => {
    const bytes = await readBody(request, payload, request.bodyMemory);
    if (request.routeOptions.config.rawBody) {
      return bytes;
    }
    return bytes.length === 0 ? undefined : jsonOf(decodeText(bytes), 'The body');
  });
}

/** The body of a route with `rawBody`. */
export function bytesOf({ body }: { body: unknown }): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.alloc(0);
}

/** How a file of events or rows is written, by its Content-Type. */
export function fileTypeOf({ headers }: Pick<FastifyRequest, 'headers'>): {
  format: EventFormat;
  charset: string | undefined;
} {
  const given = headers['content-type'] ?? '';
  const format = FORMATS.get(given.replace(/;.*/s, '').trim().toLowerCase());
  if (!format) {
    throw new Problem(415, `Set Content-Type to one of ${Object.values(CONTENT_TYPES).join(', ')}`);
  }
  return {
    format,
    charset: given.includes(';') ? (new MIMEType(given).params.get('charset') ?? undefined) : undefined,
  };
}

/** The `group` parameter of a list. */
export function groupOf(text: string | undefined): Fields | undefined {
  const group = text === undefined ? undefined : jsonOf(text, '"group"');
  if (group !== undefined && !isFields(group)) {
    throw new Problem(400, '"group" must be a JSON object of fields and values, such as {"carrier":"UA"}');
  }
  return group;
}
