import { randomUUID } from 'node:crypto';

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { DATA_SOURCE } from '../../engine/grafana/layout';
import { Problem } from '../../engine/model/api/problem';
import { DATA_SOURCE_UID } from '../addresses';

import { type Backend, callerOf } from './backend';
import { byOrg, type ByUid, found, requireRole } from './orgs';
import { addBackendRoutes, manifestOf } from './plugin-routes';
import { NO_SETTINGS, type Settings, updated, visible } from './settings';

const ALL = '/api/datasources';
const ONE = `${ALL}/uid/:uid`;

const creationSchema = z.object({
  uid: z.string().default(randomUUID),
  name: z.string(),
  type: z.string(),
  access: z.literal('proxy'),
});

const queryRequestSchema = z.object({
  from: z.coerce.number(),
  to: z.coerce.number(),
  queries: z.array(z.looseObject({ refId: z.string(), datasource: z.looseObject({ uid: z.string() }).nullish() })),
});

interface DataSource extends z.output<typeof creationSchema> {
  id: number;
  settings: Settings;
}

/** Each organisation starts with the one that provisioning/ would make. */
export function addDataSourceRoutes(server: FastifyInstance, backend: Backend, pluginDir: string): void {
  let lastId = 0;
  const sourcesOf = byOrg((): DataSource[] => [
    { id: ++lastId, uid: DATA_SOURCE_UID, name: 'Weir', type: DATA_SOURCE.id, access: 'proxy', settings: NO_SETTINGS },
  ]);
  const sourceOf = (request: FastifyRequest, uid = (request.params as ByUid['Params']).uid): DataSource =>
    found(
      sourcesOf(request).find((each) => each.uid === uid),
      'Data source'
    );
  const shown = async ({ settings, ...source }: DataSource): Promise<object> => ({
    ...source,
    ...visible(settings),
    meta: await manifestOf(pluginDir, DATA_SOURCE),
  });

  server.get('/api/frontend/settings', async (request) => {
    const runnable = sourcesOf(request).filter(({ type }) => type === DATA_SOURCE.id);
    return {
      datasources: Object.fromEntries(await Promise.all(runnable.map(async (each) => [each.name, await shown(each)]))),
    };
  });
  server.get(ALL, (request) => Promise.all(sourcesOf(request).map(shown)));
  server.post(ALL, async (request) => {
    requireRole(request, 'Admin');
    const source = {
      ...creationSchema.parse(request.body),
      id: ++lastId,
      settings: updated(NO_SETTINGS, request.body),
    };
    for (const key of ['name', 'uid'] as const) {
      if (sourcesOf(request).some((each) => each[key] === source[key])) {
        throw new Problem(409, `There is a data source with this ${key} already.`);
      }
    }
    sourcesOf(request).push(source);
    return { datasource: await shown(source) };
  });
  server.get(ONE, (request) => shown(sourceOf(request)));
  server.put(ONE, async (request) => {
    requireRole(request, 'Admin');
    const source = sourceOf(request);
    source.settings = updated(source.settings, request.body);
    return {};
  });
  server.delete(ONE, async (request) => {
    requireRole(request, 'Admin');
    sourcesOf(request).splice(sourcesOf(request).indexOf(sourceOf(request)), 1);
    return {};
  });

  addBackendRoutes(server, ONE, backend, (request) => sourceOf(request).settings);
  server.post('/api/ds/query', async (request, reply) => {
    const asked = queryRequestSchema.parse(request.body);
    const { settings } = sourceOf(request, asked.queries[0]?.datasource?.uid ?? DATA_SOURCE_UID);
    const answer = await backend.process.queryData(callerOf(request, settings), asked);
    return reply.code(Object.values(answer.results).some(({ error }) => error) ? 400 : 200).send(answer);
  });
}
