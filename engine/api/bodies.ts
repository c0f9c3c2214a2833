import { Transform } from 'node:stream';
import { MIMEType } from 'node:util';
import { gunzipSync } from 'node:zlib';

import type { FastifyRequest } from 'fastify';

import { isFields } from '../values/fields';
import { parseJson } from '../values/json';
import type { Fields, Value } from '../values/value';
import { CONTENT_TYPES, type EventFormat } from '../decode/format';
import { decodeText } from '../decode/text';
import { Problem } from '../model/api/problem';

import { tooLarge } from './problems';
import type { Api } from './route';

const SMALL_BODY_BYTES = 64 * 1024;
const MAX_HELD_BYTES = 256 * 1024 * 1024;

const FORMATS = new Map<string, EventFormat>([
  [CONTENT_TYPES.json, 'json'],
  [CONTENT_TYPES.ndjson, 'ndjson'],
  [CONTENT_TYPES.csv, 'csv'],
  ['application/ndjson', 'ndjson'],
  ['application/jsonl', 'ndjson'],
  ['text/tab-separated-values', 'csv'],
]);

function unpacked(request: FastifyRequest, body: Buffer): Buffer {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') {
    return body;
  }
  if (encoding !== 'gzip') {
    throw new Problem(415, 'The only Content-Encoding that is understood is gzip');
  }
  const { bodyLimit } = request.routeOptions;
  try {
    return gunzipSync(body, { maxOutputLength: bodyLimit });
  } catch (error) {
    throw (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge(bodyLimit)
      : new Problem(400, `The body is not valid gzip: ${(error as Error).message}`);
  }
}

function jsonOf(text: string, subject: string): Value {
  try {
    return parseJson(text);
  } catch (error) {
    throw new Problem(400, `${subject} is not valid JSON: ${(error as Error).message}`);
  }
}

/** Counts the bytes of large bodies from their arrival to their answer, and turns away the one that is too many. */
function boundBodies(api: Api): void {
  let heldBytes = 0;
  api.addHook('preParsing', ({ headers }, reply, payload, done) => {
    if (headers['transfer-encoding'] === undefined && Number(headers['content-length'] ?? 0) <= SMALL_BODY_BYTES) {
      return done(null, payload);
    }
    let ownBytes = 0;
    const counted = new Transform({
      transform(chunk: Buffer, _, next) {
        ownBytes += chunk.length;
        heldBytes += chunk.length;
        next(heldBytes > MAX_HELD_BYTES ? tooManyBodies() : null, chunk);
      },
    });
    reply.raw.once('close', () => {
      counted.destroy();
      heldBytes -= ownBytes;
    });
    done(
      null,
      payload.on('error', (error) => counted.destroy(error)).pipe(counted.on('error', () => payload.resume()))
    );
  });
}

function tooManyBodies(): Problem {
  const detail = 'Too many large requests are under way. Nothing of this one was taken; send it again.';
  return new Problem(429, detail);
}

export function readBodies(api: Api): void {
  boundBodies(api);
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, async (request: FastifyRequest, body: Buffer) => {
    const bytes = unpacked(request, body);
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
