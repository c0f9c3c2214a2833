import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Page } from '../../engine/model/api/common';
import type { TableSummary } from '../../engine/model/api/tables';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type PagedQuery, usePagedQuery } from './paging';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export function useTables(solution: string): UseQueryResult<TableSummary[]> {
  return useQuery({
    queryKey: solutionKey(solution, 'tables'),
    queryFn: () => requestAll<TableSummary>(solutionPath(solution, 'tables')),
  });
}

export function useTableRows(solution: string, table: string): PagedQuery<Page<Record<string, unknown>>> {
  return usePagedQuery(solution, solutionPath(solution, 'tables', table));
}

export function useDeleteTable(solution: string): UseMutationResult<void, ApiError, string> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: (table, action) => request(solutionPath(solution, 'tables', table), { method: 'DELETE', action }),
    onSuccess: (_, table) => {
      notifySuccess(`Deleted ${table}`);
      return refresh();
    },
  });
}
