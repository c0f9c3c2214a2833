import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough } from 'node:stream';

import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Dispatcher } from 'undici';

import type { Api } from '../api/route';
import { healthRoutes } from '../api/routes/engine';
import { ingestRoute } from '../api/routes/events';
import { bareApi } from '../api/server';
import { outwardAgent } from '../client/outward';
import { OUTCOME_UNKNOWN, Problem } from '../model/api/problem';
import type { Runtime } from '../partition/runtime';
import { hashOfToken } from '../services/access/tokens';

import { callRoute } from './calls';
import type { Coordinator } from './coordinator/coordinator';
import type { Owner } from './directory';
import type { Member } from './member';
import { COORDINATOR, missingProblem } from './partitions';
import { until } from './waiting';
import type { Worker } from './worker';

/** Marks a request that another engine has passed on, so that it is not passed on again. */
const FORWARDED = 'x-weir-forwarded';

const OF_ONE_CONNECTION = ['connection', 'keep-alive', 'transfer-encoding', 'upgrade', 'expect', 'host'];

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_CONNECTION.includes(name)));
}

/** The caller's own token goes along, and home decides what it may do. */
async function forward(agent: Dispatcher, owner: Owner, { raw }: FastifyRequest, reply: FastifyReply): Promise<void> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  reply.raw.once('close', end);
  owner.gone.addEventListener('abort', end, { signal: ended.signal });
  const hasBody = 'content-length' in raw.headers || 'transfer-encoding' in raw.headers;
  const answer = await agent
    .request({
      origin: owner.engine.url,
      path: raw.url ?? '/',
      method: raw.method as Dispatcher.HttpMethod,
      headers: { ...endToEnd(raw.headers), [FORWARDED]: 'true' },
      // A failure destroys the body, and the caller's connection has to outlast that.
      body: hasBody ? raw.pipe(new PassThrough()) : null,
      signal: ended.signal,
      headersTimeout: 0,
      bodyTimeout: 0,
    })
    .catch(() => {
      raw.resume();
      throw missingProblem([COORDINATOR], 'The request may or may not have been carried out.', OUTCOME_UNKNOWN);
    });
  await reply.code(answer.statusCode).headers(endToEnd(answer.headers)).send(answer.body);
}

/** What an engine listens with. It takes events itself, and hands every other request to home. */
export function gatewayOf(
  member: Member,
  intake: Runtime,
  homes: ReadonlyMap<string, Coordinator>,
  workers: ReadonlyMap<string, Worker>
): Api {
  const { directory, catalogue, settings } = member;
  const agent = outwardAgent();

  const toHome = async (request: FastifyRequest, reply: FastifyReply): Promise<void> => {
    const mayForward = request.headers[FORWARDED] === undefined;
    if (mayForward) {
      await until(
        () => homes.has(COORDINATOR) || !directory.isMissing(COORDINATOR),
        AbortSignal.timeout(settings.failoverAfter)
      );
    }
    const [coordinator, owner] = [homes.get(COORDINATOR), directory.ownerOf(COORDINATOR)];
    if (coordinator) {
      reply.hijack();
      return coordinator.api.routing(request.raw, reply.raw);
    }
    if (!mayForward || !owner) {
      throw missingProblem([COORDINATOR], 'Events are still taken; for all else, try again.');
    }
    await forward(agent, owner, request, reply);
  };

  const api = bareApi(
    { runtime: intake, adminTokenHash: hashOfToken(member.adminToken) },
    false,
    async (request, reply) => {
      if (request.is404) {
        await toHome(request, reply);
      } else if (request.routeOptions.schema?.['x-weir-role'] === 'Ingest') {
        // A definition, a table or a token counts from the moment that its change was answered.
        await catalogue.refresh().catch((error: Error) => {
          throw new Problem(503, `The engine cannot reach its database: ${error.message}`);
        });
        await catalogue.applyTo(intake);
      }
    }
  );
  ingestRoute(api, intake);
  healthRoutes(api, intake);
  callRoute(api, workers);
  api.addHook('onClose', () => agent.destroy());
  return api;
}
