import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Page } from '../../engine/model/api/common';
import type { ConnectorStatus, RefusedResult } from '../../engine/model/api/connectors';
import type { Affected } from '../../engine/model/api/sessions';
import { counted } from '../format/numbers';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type PagedQuery, usePagedQuery } from './paging';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

const REFRESH_MS = 2000;

export function useConnectors(solution: string): UseQueryResult<ConnectorStatus[]> {
  return useQuery({
    refetchInterval: REFRESH_MS,
    queryKey: solutionKey(solution, 'connectors'),
    queryFn: () => requestAll<ConnectorStatus>(solutionPath(solution, 'connectors')),
  });
}

export interface OutputName {
  solution: string;
  stream: string;
  name: string;
}

const DONE = { redeliver: 'queued to be sent again', discard: 'given up' };

function refusedPath({ solution, stream, name }: OutputName, ...rest: string[]): string {
  return solutionPath(solution, 'streams', stream, 'outputs', name, 'refused', ...rest);
}

export function useRefusedResults(output: OutputName): PagedQuery<Page<RefusedResult>> {
  return usePagedQuery(output.solution, refusedPath(output));
}

/** With no ids it acts on all. */
export function useSettleRefused(
  output: OutputName,
  kind: keyof typeof DONE
): UseMutationResult<Affected, ApiError, { ids?: number[] | undefined }> {
  const refresh = useRefreshSolution(output.solution);
  return useAction({
    mutationFn: (json, action) => request<Affected>(refusedPath(output, kind), { method: 'POST', json, action }),
    onSuccess: ({ affected }) => notifySuccess(`${counted(affected, 'result')} ${DONE[kind]}`),
    onSettled: () => void refresh(),
  });
}
