import { readFile } from 'node:fs/promises';
import path from 'node:path';

import type { FastifyInstance, FastifyRequest } from 'fastify';

import { APP, type Plugin } from '../../engine/grafana/layout';
import { APP_API } from '../addresses';

import { type Backend, callerOf } from './backend';
import { byOrg, requireRole } from './orgs';
import { NO_SETTINGS, type Settings, updated, visible } from './settings';

export interface Backends {
  app: Backend;
  dataSource: Backend;
}

/** Above the engine's own limits, so that it is the engine that refuses a large body. */
const BODY_LIMIT_BYTES = 256 * 1024 * 1024;

/** The preview's own, which are none of a plugin's business. */
const WITHHELD_HEADERS = ['authorization', 'cookie', 'host', 'connection', 'content-length', 'transfer-encoding'];

const RESOURCES = '/resources/';

interface Manifest {
  includes?: Array<{ type: string; path: string }>;
}

export async function manifestOf(pluginDir: string, { folder }: Plugin): Promise<Manifest> {
  return JSON.parse(await readFile(path.join(pluginDir, folder, 'plugin.json'), 'utf8'));
}

/** The part of Grafana's HTTP API through which pages reach the app. */
export function addAppRoutes(server: FastifyInstance, backend: Backend, pluginDir: string): void {
  const appOf = byOrg(() => ({ settings: NO_SETTINGS }));

  addBackendRoutes(server, APP_API, backend, (request) => appOf(request).settings);
  server.get(`${APP_API}/settings`, async (request) => ({
    ...(await manifestOf(pluginDir, APP)),
    ...visible(appOf(request).settings),
    enabled: true,
    pinned: true,
  }));
  server.post(`${APP_API}/settings`, async (request) => {
    requireRole(request, 'Admin');
    const app = appOf(request);
    app.settings = updated(app.settings, request.body);
    return { message: 'Plugin settings updated' };
  });
}

export function addBackendRoutes(
  server: FastifyInstance,
  base: string,
  backend: Backend,
  settingsOf: (request: FastifyRequest) => Settings
): void {
  server.get(`${base}/health`, async (request, reply) => {
    const health = await backend.process.checkHealth(callerOf(request, settingsOf(request)));
    return reply.code(health.status === 'OK' ? 200 : 400).send(health);
  });

  void server.register(async (resources) => {
    resources.removeAllContentTypeParsers();
    resources.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    resources.all<{ Body?: Buffer }>(
      `${base}${RESOURCES}*`,
      { bodyLimit: BODY_LIMIT_BYTES },
      async (request, reply) => {
        const passed = Object.entries(request.headers).filter(([name]) => !WITHHELD_HEADERS.includes(name));
        const { status, headers, body } = await backend.process.callResource(callerOf(request, settingsOf(request)), {
          method: request.method,
          url: request.url.slice(request.url.indexOf(RESOURCES) + RESOURCES.length),
          headers: Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
          body: request.body,
        });
        return reply.code(status).headers(headers).header('content-security-policy', 'sandbox').send(body);
      }
    );
  });
}
