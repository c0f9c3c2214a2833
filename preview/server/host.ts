import path from 'node:path';

import fastifyStatic from '@fastify/static';
import fastify, { type FastifyInstance } from 'fastify';

import { APP, DATA_SOURCE, executablePath, type Plugin } from '../../engine/grafana/layout';
import { Problem } from '../../engine/model/api/problem';
import { APP_PAGE } from '../addresses';

import { Backend } from './backend';
import { addDashboardRoutes } from './dashboard-routes';
import { addDataSourceRoutes } from './data-source-routes';
import { addFolderRoutes } from './folder-routes';
import { refusalOf } from './guard';
import { sendPage } from './page';
import { addAppRoutes, type Backends } from './plugin-routes';
import { addRuleRoutes } from './rule-routes';

export interface PreviewOptions {
  /** The built plugin. */
  pluginDir: string;
  /** The built shell, which stands where Grafana's own frontend would. */
  shellDir: string;
  dashboardsDir: string;
  /** 0 takes a free one. */
  port: number;
  /** GF_PLUGIN_* settings for both backends. */
  env: Record<string, string>;
  onLog: (line: string) => void;
}

export interface Preview {
  url: string;
  backends: Backends;
  close(): Promise<void>;
}

const PAGES = ['/a/*', '/plugins/*', '/connections/*', '/explore', '/d/*', '/alerting/*'];

/** Starts both backend executables as Grafana would, and serves the plugin's pages on loopback. */
export async function startPreview(options: PreviewOptions): Promise<Preview> {
  const backendOf = (plugin: Plugin): Backend =>
    new Backend({
      executable: executablePath(options.pluginDir, plugin),
      env: { GF_PLUGIN_NODE_PATH: process.execPath, ...options.env },
      onLog: options.onLog,
    });
  const backends = { app: backendOf(APP), dataSource: backendOf(DATA_SOURCE) };
  const server = createServer(options, backends);
  const close = async (): Promise<void> => {
    await server.close();
    await Promise.all([backends.app.stop(), backends.dataSource.stop()]);
  };

  try {
    const url = await server.listen({ host: '127.0.0.1', port: options.port });
    await backends.app.start();
    await backends.dataSource.start();
    // It answers once the engine runs; the data source cannot wait for that by itself.
    await backends.app.process.checkHealth({ orgId: 1 });
    return { url, backends, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function createServer({ pluginDir, shellDir, dashboardsDir }: PreviewOptions, backends: Backends): FastifyInstance {
  const server = fastify({ forceCloseConnections: true });

  server.addHook('onRequest', async (request, reply) => {
    reply.headers({ 'x-frame-options': 'deny', 'x-content-type-options': 'nosniff' });
    const refusal = refusalOf(request.headers, request.socket.localPort ?? 0);
    if (refusal !== undefined) {
      throw new Problem(403, refusal);
    }
  });

  addAppRoutes(server, backends.app, pluginDir);
  addDataSourceRoutes(server, backends.dataSource, pluginDir);
  const folders = addFolderRoutes(server);
  addDashboardRoutes(server, { pluginDir, dashboardsDir }, folders);
  addRuleRoutes(server, folders);

  void server.register(fastifyStatic, { root: shellDir, prefix: '/public/' });
  for (const { id, folder } of [APP, DATA_SOURCE]) {
    const root = path.join(pluginDir, folder);
    void server.register(fastifyStatic, { root, prefix: `/public/plugins/${id}/`, decorateReply: false });
  }

  server.get('/', (_, reply) => reply.redirect(APP_PAGE));
  for (const page of PAGES) {
    server.get(page, sendPage);
  }
  return server;
}
