import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Page } from '../../engine/model/api/common';
import type { SolutionText } from '../../engine/model/api/solutions';
import type { TableSummary } from '../../engine/model/api/tables';

import { requestChange } from './edits';
import { requestAll } from './lists';
import { notifySuccess, notifyWarning } from './notify';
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

/** `withoutEntry` is for a table that has settings in the definition, and gives its YAML without them. */
export function useDeleteTable(
  solution: string,
  withoutEntry?: (yaml: string) => string
): UseMutationResult<void, ApiError, string> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    async mutationFn(table, action) {
      await request(solutionPath(solution, 'tables', table), { method: 'DELETE', action });
      if (!withoutEntry) {
        return;
      }
      try {
        const { yaml, revision } = await action.wait(() => request<SolutionText>(solutionPath(solution, 'source')));
        await requestChange(solution, { revision, yaml: withoutEntry(yaml) }, {}, action);
      } catch (error) {
        // The table is gone, so the deletion must not be reported as failed.
        notifyWarning(`The settings of ${table} may still be under "tables" in the YAML`, (error as Error).message);
      }
    },
    onSuccess: (_, table) => {
      notifySuccess(`Deleted ${table}`);
      return refresh();
    },
  });
}
