import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import type { SecretRequest, SecretSummary } from '../../engine/model/api/secrets';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type ApiError, request } from './request';
import { useAction } from './useAction';

const PATH = '/v1/secrets';
const queryKey = ['secrets'];

const pathOf = (name: string): string => `${PATH}/${encodeURIComponent(name)}`;

export function useSecrets(): UseQueryResult<SecretSummary[]> {
  return useQuery({ queryKey, queryFn: () => requestAll<SecretSummary>(PATH) });
}

export function useSaveSecret(): UseMutationResult<void, ApiError, SecretRequest & { name: string }> {
  const client = useQueryClient();
  return useAction({
    mutationFn: ({ name, ...json }, action) => request(pathOf(name), { method: 'PUT', json, action }),
    onSuccess: (_, { name }) => {
      notifySuccess(`Saved ${name}`);
      return client.invalidateQueries({ queryKey });
    },
    gcTime: 0,
  });
}

export function useDeleteSecret(): UseMutationResult<void, ApiError, string> {
  const client = useQueryClient();
  return useAction({
    mutationFn: (name, action) => request(pathOf(name), { method: 'DELETE', action }),
    onSuccess: (_, name) => {
      notifySuccess(`Deleted ${name}`);
      return client.invalidateQueries({ queryKey });
    },
  });
}
