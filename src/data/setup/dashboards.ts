import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import manifest from '../../../plugin.json';
import { APP_ID } from '../../constants';
import { type ApiError, requestGrafana } from '../request';
import { useAction } from '../useAction';

import { createOnce } from './createOnce';
import { ensureFolder } from './folder';

const queryKey = ['dashboards'];

export const SHIPPED_DASHBOARDS = manifest.includes.flatMap(({ uid, name, path, type }) =>
  type === 'dashboard' && uid ? { uid, title: name, path } : []
);

interface Dashboard {
  uid: string;
  title: string;
}

/** A search by uid also finds a copy that was provisioned, which the plugin's own list calls not imported. */
function findDashboards(): Promise<Dashboard[]> {
  return requestGrafana(
    `/api/search?${new URLSearchParams(SHIPPED_DASHBOARDS.map(({ uid }) => ['dashboardUIDs', uid]))}`
  );
}

/** Those of the plugin's that the organisation has. */
export function useDashboards(): UseQueryResult<Dashboard[]> {
  return useQuery({ queryKey, queryFn: findDashboards });
}

/** Grafana imports them when someone enables an app, but not for one that enables itself. */
export function useImportDashboards(): UseMutationResult<void, ApiError, void> {
  const client = useQueryClient();
  return useAction({
    async mutationFn(_, action) {
      const folderUid = await ensureFolder(action);
      for (const { uid, path } of SHIPPED_DASHBOARDS) {
        const json = { pluginId: APP_ID, path, folderUid, overwrite: false, inputs: [] };
        await createOnce(action, {
          find: async () => (await findDashboards()).find((each) => each.uid === uid),
          create: () => requestGrafana<Dashboard>('/api/dashboards/import', { method: 'POST', json }),
        });
      }
    },
    onSettled: () => client.invalidateQueries({ queryKey }),
  });
}
