import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import { APP_ID } from '../constants';

import { notifySuccess } from './notify';
import { type ApiError, requestGrafana } from './request';
import { useAction } from './useAction';

const URL = `/api/plugins/${APP_ID}/settings`;
const SETTINGS = 'settings';

/** What Grafana keeps for the app. It never gives `secureJsonData` back, only which of its fields are set. */
export interface AppSettings {
  enabled: boolean;
  pinned: boolean;
  jsonData?: { mode?: 'bundled' | 'external'; url?: string } | null;
  secureJsonFields?: { token?: boolean } | null;
  secureJsonData?: { token: string; tokenUrl: string };
}

export function useAppSettings({ enabled = true } = {}): UseQueryResult<AppSettings> {
  return useQuery({ queryKey: [SETTINGS], queryFn: () => requestGrafana<AppSettings>(URL), enabled });
}

export function useSaveAppSettings(): UseMutationResult<void, ApiError, AppSettings> {
  const client = useQueryClient();
  return useAction({
    mutationFn: (json, action) => requestGrafana(URL, { method: 'POST', json, action }),
    onSuccess: () => {
      notifySuccess('Saved the engine settings');
      // All else in the cache came from what may now be another engine.
      void client.resetQueries({ predicate: ({ queryKey }) => queryKey[0] !== SETTINGS });
      return client.invalidateQueries({ queryKey: [SETTINGS] });
    },
    gcTime: 0,
  });
}
