import { getDataSourceSrv } from '@grafana/runtime';
import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import type { NewToken, TokenRequest } from '../../../engine/model/api/access';
import { DATA_SOURCE_ID, DATA_SOURCE_UID } from '../../constants';
import { type Action, UnknownOutcome } from '../Action';
import { type ApiError, request, requestGrafana } from '../request';
import type { AppSettings } from '../settings';
import { useAction } from '../useAction';

import { createOnce } from './createOnce';

const URL = '/api/datasources';
const queryKey = ['dataSources'];

/** Which engine an app or a data source uses. */
export type Connection = AppSettings['jsonData'];

export interface DataSource {
  uid: string;
  name: string;
  type: string;
  jsonData?: Connection;
}

const listDataSources = (): Promise<DataSource[]> => requestGrafana(URL);

/** Undefined for the bundled engine. */
export function externalUrlOf(connection: Connection): string | undefined {
  return connection?.mode === 'external' ? (connection.url ?? '').replace(/\/+$/, '') : undefined;
}

export function dataSourceFor(connection: Connection, all: readonly DataSource[]): DataSource | undefined {
  return all.find(
    ({ type, jsonData }) => type === DATA_SOURCE_ID && externalUrlOf(jsonData) === externalUrlOf(connection)
  );
}

/** Those of every type. */
export function useDataSources(): UseQueryResult<DataSource[]> {
  return useQuery({ queryKey, queryFn: listDataSources });
}

export function useCreateDataSource(): UseMutationResult<void, ApiError, Connection> {
  const client = useQueryClient();
  return useAction({
    mutationFn: createDataSource,
    // Grafana reads its list of data sources only when the page loads. The token is new too.
    onSettled: () => Promise.allSettled([getDataSourceSrv().reload(), client.invalidateQueries()]),
  });
}

async function createDataSource(connection: Connection, action: Action): Promise<void> {
  const all = await listDataSources();
  if (dataSourceFor(connection, all)) {
    return;
  }
  const names = freeNames(all);
  const create = (settings: object): Promise<unknown> =>
    createOnce<unknown>(action, {
      find: async () => dataSourceFor(connection, await listDataSources()),
      create: () =>
        requestGrafana(URL, { method: 'POST', json: { ...names, type: DATA_SOURCE_ID, access: 'proxy', ...settings } }),
    });

  const url = externalUrlOf(connection);
  if (url === undefined) {
    await create({ jsonData: { mode: 'bundled' } });
    return;
  }
  // The app's token cannot be read back, and allows more than queries need.
  const json: TokenRequest = { name: `Grafana data source ${names.name}`, role: 'Viewer' };
  const { id, token } = await request<NewToken>('/v1/tokens', { method: 'POST', json, action });
  try {
    await create({ jsonData: { mode: 'external', url }, secureJsonData: { token, tokenUrl: url } });
  } catch (error) {
    if (!(error instanceof UnknownOutcome)) {
      // If this fails too, the token is listed on the same page, and nobody has it.
      await request(`/v1/tokens/${encodeURIComponent(id)}`, { method: 'DELETE' }).catch(() => undefined);
    }
    throw error;
  }
}

function freeNames(all: readonly DataSource[]): Pick<DataSource, 'uid' | 'name'> {
  let names = { uid: DATA_SOURCE_UID, name: 'Weir' };
  const isTaken = ({ uid, name }: DataSource): boolean =>
    uid === names.uid || name.toLowerCase() === names.name.toLowerCase();
  for (let number = 2; all.some(isTaken); number++) {
    names = { uid: `${DATA_SOURCE_UID}-${number}`, name: `Weir ${number}` };
  }
  return names;
}
