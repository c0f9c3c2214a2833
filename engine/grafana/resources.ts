import { STATUS_CODES } from 'node:http';

import type { EngineClient } from '../client/client';
import type { RawAnswer } from '../client/connection';
import { IDEMPOTENCY_HEADERS } from '../model/api/events';
import type { Problem, ProblemDocument } from '../model/api/problem';
import { EXPORT_HEADERS } from '../model/api/results';

import { asProblem, refusedToken } from './problems';
import { fromWireHeaders, toWireHeaders } from './protocol/headers';
import type { ResourceReply, ResourceRequest } from './protocol/messages';

/** Only these cross. The rest hold Grafana's cookies and tokens, or could claim to be someone else. */
const REQUEST_HEADERS = [
  'accept',
  'content-type',
  'content-encoding',
  'if-match',
  'if-none-match',
  IDEMPOTENCY_HEADERS.key,
];
const ANSWER_HEADERS = [
  'content-type',
  'content-disposition',
  'etag',
  'retry-after',
  IDEMPOTENCY_HEADERS.replayed,
  ...Object.values(EXPORT_HEADERS),
];

/** The answers appear on Grafana's own origin, and an external engine is not trusted with that. */
const INERT = {
  'content-security-policy': 'sandbox',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** The engine that a request may reach, and the headers that say as whom. */
export interface Passage {
  client: EngineClient;
  identity: Record<string, string>;
}

/** Streams a resource call to the engine and back. `admit` throws a Problem to refuse it. */
export async function* passThrough(
  request: ResourceRequest,
  signal: AbortSignal,
  admit: () => Promise<Passage>
): AsyncIterable<ResourceReply> {
  let answer: RawAnswer;
  try {
    answer = await forward(request, await admit(), signal);
  } catch (error) {
    yield problemReply(asProblem(error));
    return;
  }
  yield { status: answer.status, headers: toWireHeaders({ ...pick(answer.headers, ANSWER_HEADERS), ...INERT }) };
  for await (const body of answer.body) {
    yield { body };
  }
}

async function forward(request: ResourceRequest, passage: Passage, signal: AbortSignal): Promise<RawAnswer> {
  const answer = await passage.client.request({
    method: request.method,
    path: enginePathOf(request),
    headers: { ...pick(fromWireHeaders(request.headers), REQUEST_HEADERS), ...passage.identity },
    body: request.body,
    signal,
    // A bulk action answers when it is done. Grafana cancels the call when its user stops waiting.
    timeoutMs: request.method === 'GET' ? undefined : 0,
  });
  if (answer.status === 401) {
    answer.body.resume();
    throw refusedToken();
  }
  return answer;
}

function enginePathOf({ path, url }: ResourceRequest): string {
  const target = new URL('http://engine');
  target.pathname = path;
  target.search = /\?.*/s.exec(url)?.[0] ?? '';
  return target.pathname + target.search;
}

function pick(headers: Record<string, unknown>, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.filter((name) => name in headers).map((name) => [name, String(headers[name])]));
}

function problemReply({ status, message, extensions }: Problem): ResourceReply {
  const problem: ProblemDocument = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? '',
    status,
    detail: message,
    ...extensions,
  };
  return {
    status,
    headers: toWireHeaders({ 'content-type': 'application/problem+json', ...INERT }),
    body: Buffer.from(JSON.stringify(problem)),
  };
}
