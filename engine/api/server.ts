import swagger from '@fastify/swagger';
import fastify, { LogController, type onRequestAsyncHookHandler } from 'fastify';
import { type ZodTypeProvider, jsonSchemaTransform, validatorCompiler } from 'fastify-type-provider-zod';

import { version } from '../../package.json';
import { ENGINE_HEADER } from '../model/api/access';
import { Problem } from '../model/api/problem';
import { MINUTE_MS } from '../model/duration';
import { stringifyJson } from '../values/json';

import { guard } from './access';
import { readBodies } from './bodies';
import { honourKeys } from './idempotency';
import { sendProblem } from './problems';
import type { Api, Gate, Routes, Services } from './route';
import { accessRoutes } from './routes/access';
import { actionRoutes } from './routes/actions';
import { connectorRoutes } from './routes/connectors';
import { correctionRoutes } from './routes/corrections';
import { definitionRoutes } from './routes/definitions';
import { engineRoutes } from './routes/engine';
import { eventRoutes } from './routes/events';
import { expositionRoutes } from './routes/exposition';
import { keptEventRoutes } from './routes/kept-events';
import { queryRoutes } from './routes/query';
import { resultRoutes } from './routes/results';
import { sessionRoutes } from './routes/sessions';
import { solutionRoutes } from './routes/solutions';
import { tableRoutes } from './routes/tables';
import { topologyRoutes } from './routes/topologies';

const ROUTES: readonly Routes[] = [
  solutionRoutes,
  definitionRoutes,
  eventRoutes,
  keptEventRoutes,
  sessionRoutes,
  actionRoutes,
  correctionRoutes,
  resultRoutes,
  tableRoutes,
  topologyRoutes,
  connectorRoutes,
  queryRoutes,
  expositionRoutes,
  accessRoutes,
  engineRoutes,
];

const STANDARD_HEADERS = { [ENGINE_HEADER]: version, 'x-content-type-options': 'nosniff' };

/** Room for a filter on a key of the greatest length, percent-encoded. */
const MAX_HEADER_BYTES = 256 * 1024;

/**
 * A guarded server with no routes yet. `isSocket`: it will listen on the socket in the data folder, whose callers need
 * no token. `first` sees each request before the guard does.
 */
export function bareApi(gate: Gate, isSocket: boolean, first?: onRequestAsyncHookHandler): Api {
  const api = fastify({
    loggerInstance: gate.runtime.context.log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (log) => log,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    routerOptions: { maxParamLength: 2000 },
    requestTimeout: 5 * MINUTE_MS,
    exposeHeadRoutes: false,
    return503OnClosing: false,
    frameworkErrors: (error, request, reply) => sendProblem(error, request, reply.headers(STANDARD_HEADERS)),
  }).withTypeProvider<ZodTypeProvider>() as unknown as Api;

  api.setValidatorCompiler(validatorCompiler);
  // Response schemas only describe: numbers must be written with all their digits.
  api.setSerializerCompiler(() => stringifyJson);
  api.setReplySerializer(stringifyJson);
  api.setErrorHandler(sendProblem);
  api.setNotFoundHandler(({ method, url }) => {
    throw new Problem(404, `There is no route ${method} ${url.replace(/\?.*/s, '')}. /openapi.json lists them.`);
  });
  api.addHook('onRequest', (_, reply, done) => {
    reply.headers(STANDARD_HEADERS);
    done();
  });
  if (first) {
    api.addHook('onRequest', first);
  }
  guard(api, gate, isSocket);
  readBodies(api, gate.runtime.context.memory);
  return api;
}

export async function buildApi(services: Services, isSocket: boolean): Promise<Api> {
  const api = bareApi(services, isSocket);
  await api.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Weir',
        version,
        description:
          'Errors are RFC 9457 problem documents. `x-weir-role` is the least role that may call an operation. ' +
          'Every operation that changes something takes an `Idempotency-Key`.',
      },
      components: {
        securitySchemes: {
          token: { type: 'http', scheme: 'bearer' },
          basic: { type: 'http', scheme: 'basic', description: 'The token is the password, with any user name.' },
        },
      },
      security: [{ token: [] }],
    },
  });
  honourKeys(api, services.keyedActions);
  ROUTES.forEach((register) => register(api, services));
  return api;
}
