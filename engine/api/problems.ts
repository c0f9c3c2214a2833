import { STATUS_CODES } from 'node:http';

import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';

import { OUTCOME_UNKNOWN, Problem, type ProblemDocument } from '../model/api/problem';
import { refusalOf } from '../partition/commits/refusals';
import { StoreRefusal } from '../store/store';

const RETRY_AFTER_SECONDS: Record<number, number> = { 429: 1, 503: 5, 507: 30 };

export function problemOf(error: Error & Partial<FastifyError>, request: FastifyRequest): Problem {
  const refusal = refusalOf(error);
  if (refusal) {
    return refusal;
  }
  if (error instanceof StoreRefusal) {
    request.log.error({ err: error }, 'The store is damaged');
    return new Problem(500, "What this needs of the store is damaged. The cause is in the engine's log.");
  }
  if (error.validation) {
    const causes = error.validation.slice(0, 5).map(({ instancePath, message }) => {
      const path = instancePath.slice(1).replaceAll('/', '.');
      return `${path || error.validationContext}: ${message}`;
    });
    return new Problem(400, causes.join('; '));
  }
  if (error.statusCode !== undefined && error.statusCode < 500) {
    return new Problem(error.statusCode, error.message);
  }
  request.log.error({ err: error }, `${request.method} ${request.routeOptions.url} failed`);
  return new Problem(500, "The engine failed to answer. The cause is in the engine's log.", OUTCOME_UNKNOWN);
}

export function tooLarge(limitBytes: number): Problem {
  return new Problem(
    413,
    `The body is larger than ${limitBytes / 1024} KiB, which is the limit here. Send it in parts.`
  );
}

export function headersOfRefusal(status: number): Record<string, string | number> {
  const seconds = RETRY_AFTER_SECONDS[status];
  return { ...(status === 401 && { 'www-authenticate': 'Bearer' }), ...(seconds && { 'retry-after': seconds }) };
}

/** Answers any error as an RFC 9457 problem document. */
export function sendProblem(error: FastifyError | Problem, request: FastifyRequest, reply: FastifyReply): void {
  const { status, message: detail, extensions } = problemOf(error, request);
  const document: ProblemDocument = {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? 'Error',
    status,
    detail,
    ...extensions,
  };
  reply.code(status).headers(headersOfRefusal(status)).type('application/problem+json').send(JSON.stringify(document));
}
