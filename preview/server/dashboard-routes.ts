import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import type { FastifyInstance } from 'fastify';
import { z } from 'zod';

import { APP } from '../../engine/grafana/layout';
import { Problem } from '../../engine/model/api/problem';
import { DASHBOARDS_API } from '../addresses';

import type { Folders } from './folder-routes';
import { byOrg, type ByUid, found, requireRole } from './orgs';
import { manifestOf } from './plugin-routes';

const importSchema = z.object({
  pluginId: z.literal(APP.id),
  path: z.string(),
  folderUid: z.string(),
  overwrite: z.boolean().default(false),
});

const searchSchema = z.union([
  z.object({ type: z.literal('dash-folder') }),
  z.object({ dashboardUIDs: z.union([z.string(), z.array(z.string())]) }),
]);

interface Dashboard {
  uid: string;
  title: string;
}

function readDashboard(folder: string, file: string): Dashboard {
  return JSON.parse(readFileSync(path.join(folder, file), 'utf8'));
}

/** Each organisation starts with those of `dashboardsDir`, and can import those of the built plugin. */
export function addDashboardRoutes(
  server: FastifyInstance,
  { pluginDir, dashboardsDir }: { pluginDir: string; dashboardsDir: string },
  folders: Folders
): void {
  const dashboardsOf = byOrg(() => {
    const files = readdirSync(dashboardsDir).filter((file) => file.endsWith('.json'));
    return new Map(
      files
        .sort()
        .map((file) => readDashboard(dashboardsDir, file))
        .map((each) => [each.uid, each])
    );
  });

  server.get(DASHBOARDS_API, async (request) => [...dashboardsOf(request).values()]);
  server.get('/api/search', async (request) => {
    const search = searchSchema.parse(request.query);
    if ('type' in search) {
      return folders.all(request).map(({ uid, title, parentUid }) => ({ uid, title, folderUid: parentUid, ...search }));
    }
    return [search.dashboardUIDs]
      .flat()
      .flatMap((uid) => dashboardsOf(request).get(uid) ?? [])
      .map(({ uid, title }) => ({ uid, title, type: 'dash-db' }));
  });
  server.post('/api/dashboards/import', async (request) => {
    requireRole(request, 'Editor');
    const { path: file, folderUid, overwrite } = importSchema.parse(request.body);
    const { includes = [] } = await manifestOf(pluginDir, APP);
    found(
      includes.find((each) => each.type === 'dashboard' && each.path === file),
      'Plugin dashboard'
    );
    folders.named(request, folderUid);
    const dashboard = readDashboard(pluginDir, file);
    if (dashboardsOf(request).has(dashboard.uid) && !overwrite) {
      throw new Problem(412, 'There is a dashboard with this uid already.');
    }
    dashboardsOf(request).set(dashboard.uid, dashboard);
    return { uid: dashboard.uid, imported: true };
  });
  server.delete<ByUid>('/api/dashboards/uid/:uid', async (request) => {
    requireRole(request, 'Editor');
    const { uid, title } = found(dashboardsOf(request).get(request.params.uid), 'Dashboard');
    dashboardsOf(request).delete(uid);
    return { title };
  });
}
