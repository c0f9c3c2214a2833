import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { StreamStatus } from '../../engine/model/api/solutions';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export function useStreams(solution: string, everyMs?: number): UseQueryResult<StreamStatus[]> {
  return useQuery({
    refetchInterval: everyMs,
    queryKey: solutionKey(solution, 'streams'),
    queryFn: () => requestAll<StreamStatus>(solutionPath(solution, 'streams')),
  });
}

/** Takes the stream's name. */
export function useStreamAction(
  solution: string,
  kind: 'pause' | 'resume'
): UseMutationResult<StreamStatus, ApiError, string> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: (stream, action) =>
      request<StreamStatus>(solutionPath(solution, 'streams', stream, kind), { method: 'POST', action }),
    onSuccess: ({ name, paused }) => {
      notifySuccess(`${paused ? 'Paused' : 'Resumed'} ${name}`);
      return refresh();
    },
  });
}
