import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import type { SourceRequest } from '../../engine/model/api/edits';
import type { SolutionSummary, SolutionText } from '../../engine/model/api/solutions';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type ApiError, request } from './request';
import { SOLUTION_LIST_KEY, solutionKey, solutionPath } from './scope';
import { useAction } from './useAction';

export function useSolutions(): UseQueryResult<SolutionSummary[]> {
  return useQuery({ queryKey: SOLUTION_LIST_KEY, queryFn: () => requestAll<SolutionSummary>('/v1/solutions') });
}

export function useSolution(name: string): UseQueryResult<SolutionText> {
  return useQuery({
    queryKey: solutionKey(name, 'source'),
    queryFn: () => request<SolutionText>(solutionPath(name, 'source')),
  });
}

/** Creates a solution with its tables, in one commit. It fails with 412 if the name is taken. */
export function useCreateSolution(): UseMutationResult<SolutionSummary, ApiError, SourceRequest & { name: string }> {
  const client = useQueryClient();
  return useAction({
    mutationFn: ({ name, ...json }, action) =>
      request<SolutionSummary>(solutionPath(name, 'source'), {
        method: 'PUT',
        headers: { 'if-none-match': '*' },
        json,
        action,
      }),
    onSuccess: ({ name }) => {
      notifySuccess(`Created ${name}`);
      return client.invalidateQueries({ queryKey: solutionKey(name) });
    },
  });
}

export function useDeleteSolution(): UseMutationResult<void, ApiError, string> {
  const client = useQueryClient();
  return useAction({
    mutationFn: (name, action) => request(solutionPath(name), { method: 'DELETE', action }),
    onSuccess: (_, name) => {
      notifySuccess(`Deleted ${name}`);
      client.removeQueries({ queryKey: solutionKey(name) });
      return client.invalidateQueries({ queryKey: SOLUTION_LIST_KEY });
    },
  });
}
