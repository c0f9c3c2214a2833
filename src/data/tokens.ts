import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import type { NewToken, Token, TokenRequest } from '../../engine/model/api/access';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type ApiError, request } from './request';
import { useAction } from './useAction';

const PATH = '/v1/tokens';
const queryKey = ['tokens'];

export function useTokens(): UseQueryResult<Token[]> {
  return useQuery({ queryKey, queryFn: () => requestAll<Token>(PATH) });
}

export function useCreateToken(): UseMutationResult<NewToken, ApiError, TokenRequest> {
  const client = useQueryClient();
  return useAction({
    mutationFn: (json, action) => request<NewToken>(PATH, { method: 'POST', json, action }),
    onSuccess: () => client.invalidateQueries({ queryKey }),
    // The token is forgotten with the dialog that shows it.
    gcTime: 0,
  });
}

export function useRevokeToken(): UseMutationResult<void, ApiError, Token> {
  const client = useQueryClient();
  return useAction({
    mutationFn: ({ id }, action) => request(`${PATH}/${encodeURIComponent(id)}`, { method: 'DELETE', action }),
    onSuccess: (_, { id, name, inUse }) => {
      notifySuccess(`Revoked ${name}`);
      // The list cannot be read again with the token that has gone.
      client.setQueryData<Token[]>(queryKey, (tokens) => tokens?.filter((token) => token.id !== id));
      return client.invalidateQueries(inUse ? undefined : { queryKey });
    },
  });
}
