import { createHash } from 'node:crypto';

import type { FastifyReply, FastifyRequest, RouteOptions } from 'fastify';

import { IDEMPOTENCY_HEADERS } from '../model/api/events';
import { Problem } from '../model/api/problem';
import type { KeyedActions, KeyedRequest, Attempt } from '../services/once/keyed-actions';
import type { KeptAnswer } from '../services/once/receipts';
import { fingerprintOf } from '../store/fingerprint';
import { stringifyJson } from '../values/json';

import type { Api } from './route';

const MAX_KEY_LENGTH = 255;

/** Events, which need only the role Ingest, keep their keys in the commit that takes them. */
function isAction({ method, schema }: RouteOptions): boolean {
  return method !== 'GET' && ['Editor', 'Admin'].includes(schema?.['x-weir-role'] ?? '');
}

/** A key is its caller's own, so nobody reads another's answer, and a lower role does not get a higher one's. */
function keyedRequestOf({ caller, method, url, headers, body }: FastifyRequest, key: string): KeyedRequest {
  if (key.length < 1 || key.length > MAX_KEY_LENGTH) {
    throw new Problem(400, `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters`);
  }
  const place = [caller.org, caller.token?.id, caller.name, caller.role, method, url, key];
  const content = Buffer.isBuffer(body) ? body : Buffer.from(stringifyJson(body ?? null));
  return {
    id: createHash('sha256').update(JSON.stringify(place)).digest('base64'),
    digest: JSON.stringify([fingerprintOf(content).toString('base64'), headers['if-match'], headers['if-none-match']]),
    isRepeatable: method !== 'POST',
  };
}

function replay(reply: FastifyReply, { status, body, etag }: KeptAnswer): FastifyReply {
  reply
    .code(status)
    .headers({ [IDEMPOTENCY_HEADERS.replayed]: 'true', 'cache-control': 'no-store', ...(etag && { etag }) });
  // As bytes, which are not serialised again.
  return body === '' ? reply.send() : reply.type('application/json; charset=utf-8').send(Buffer.from(body));
}

/** Makes every action that is registered after this honour an Idempotency-Key. */
export function honourKeys(api: Api, actions: KeyedActions): void {
  const attempts = new WeakMap<FastifyRequest, Attempt>();
  const endAttempt = (request: FastifyRequest): Attempt | undefined => {
    const attempt = attempts.get(request);
    attempts.delete(request);
    return attempt;
  };

  api.decorateRequest('receipt');
  api.addHook('onRoute', (route) => {
    if (!isAction(route)) {
      return;
    }
    const { handler } = route;
    route.handler = async function (request, reply) {
      const key = request.headers[IDEMPOTENCY_HEADERS.key]?.toString();
      if (key === undefined) {
        return handler.call(this, request, reply);
      }
      const keyed = keyedRequestOf(request, key);
      const begun = await actions.begin(keyed);
      if ('status' in begun) {
        return replay(reply, begun);
      }
      attempts.set(request, begun);
      request.receipt = keyed.id;
      try {
        return await handler.call(this, request, reply);
      } catch (error) {
        throw (await endAttempt(request)?.fail(error)) ?? error;
      }
    };
    route.onSend = async (request, reply, payload) => {
      const body = typeof payload === 'string' ? payload : '';
      await endAttempt(request)?.succeed({ status: reply.statusCode, body, etag: reply.getHeader('etag')?.toString() });
      return payload;
    };
  });
}
