import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Page } from '../../engine/model/api/common';
import type { TableSummary } from '../../engine/model/api/tables';
import { counted } from '../format/numbers';

import { contentTypeOfFile } from './files';
import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type PagedQuery, usePagedQuery } from './paging';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export interface TableFile {
  name: string;
  file: File;
}

export function useTables(solution: string): UseQueryResult<TableSummary[]> {
  return useQuery({
    queryKey: solutionKey(solution, 'tables'),
    queryFn: () => requestAll<TableSummary>(solutionPath(solution, 'tables')),
  });
}

export function useTableRows(solution: string, table: string): PagedQuery<Page<Record<string, unknown>>> {
  return usePagedQuery(solution, solutionPath(solution, 'tables', table));
}

export function useSaveTable(solution: string): UseMutationResult<TableSummary, ApiError, TableFile> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    async mutationFn({ name, file }, action) {
      const body = { type: await contentTypeOfFile(file), content: file };
      return request<TableSummary>(solutionPath(solution, 'tables', name), { method: 'PUT', body, action });
    },
    onSuccess: ({ name, rows }) => {
      notifySuccess(`Saved ${counted(rows, 'row')} as ${name}`);
      return refresh();
    },
  });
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
