import { readFile } from 'node:fs/promises';
import path from 'node:path';

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { APP, DATA_SOURCE, type Plugin } from '../../engine/grafana/layout';
import { APP_API, DATA_SOURCE_API, DATA_SOURCE_UID } from '../addresses';

import type { Backend } from './backend';

export interface Backends {
  app: Backend;
  dataSource: Backend;
}

/** Above the engine's own limits, so that it is the engine that refuses a large body. */
const BODY_LIMIT_BYTES = 256 * 1024 * 1024;

/** The preview's own, which are none of a plugin's business. */
const WITHHELD_HEADERS = ['authorization', 'cookie', 'host', 'connection', 'content-length', 'transfer-encoding'];

const queryRequestSchema = z.object({
  from: z.coerce.number(),
  to: z.coerce.number(),
  queries: z.array(z.looseObject({ refId: z.string() })),
});

/** The part of Grafana's HTTP API through which pages reach the two backends. */
export function addPluginRoutes(server: FastifyInstance, { app, dataSource }: Backends, pluginDir: string): void {
  const manifestOf = async ({ folder }: Plugin): Promise<object> =>
    JSON.parse(await readFile(path.join(pluginDir, folder, 'plugin.json'), 'utf8'));

  addBackendRoutes(server, APP_API, app);
  server.get(`${APP_API}/settings`, async (request) => ({
    ...(await manifestOf(APP)),
    ...app.visibleSettings(request),
    enabled: true,
    pinned: true,
  }));
  server.post(`${APP_API}/settings`, async (request) => {
    app.saveSettings(request);
    return { message: 'Plugin settings updated' };
  });

  addBackendRoutes(server, DATA_SOURCE_API, dataSource);
  const dataSourceOf = async (request: FastifyRequest): Promise<object> => ({
    id: 1,
    uid: DATA_SOURCE_UID,
    name: 'Weir',
    type: DATA_SOURCE.id,
    meta: await manifestOf(DATA_SOURCE),
    ...dataSource.visibleSettings(request),
  });
  server.get(DATA_SOURCE_API, dataSourceOf);
  server.get('/api/frontend/settings', async (request) => ({ datasources: { Weir: await dataSourceOf(request) } }));
  server.put(DATA_SOURCE_API, async (request) => {
    dataSource.saveSettings(request);
    return {};
  });

  server.post('/api/ds/query', async (request, reply) => {
    const answer = await dataSource.process.queryData(
      dataSource.callerOf(request),
      queryRequestSchema.parse(request.body)
    );
    return reply.code(Object.values(answer.results).some(({ error }) => error) ? 400 : 200).send(answer);
  });
}

function addBackendRoutes(server: FastifyInstance, base: string, backend: Backend): void {
  server.get(`${base}/health`, async (request, reply) => {
    const health = await backend.process.checkHealth(backend.callerOf(request));
    return reply.code(health.status === 'OK' ? 200 : 400).send(health);
  });

  const prefix = `${base}/resources/`;
  void server.register(async (resources) => {
    resources.removeAllContentTypeParsers();
    resources.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    resources.all<{ Body?: Buffer }>(`${prefix}*`, { bodyLimit: BODY_LIMIT_BYTES }, async (request, reply) => {
      const passed = Object.entries(request.headers).filter(([name]) => !WITHHELD_HEADERS.includes(name));
      const { status, headers, body } = await backend.process.callResource(backend.callerOf(request), {
        method: request.method,
        url: request.url.slice(prefix.length),
        headers: Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
        body: request.body,
      });
      return reply.code(status).headers(headers).header('content-security-policy', 'sandbox').send(body);
    });
  });
}
