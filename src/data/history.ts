import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Page } from '../../engine/model/api/common';
import type { PastDefinition, PastDefinitionText } from '../../engine/model/api/edits';

import { type PagedQuery, usePagedQuery } from './paging';
import { request } from './request';
import { solutionKey, solutionPath } from './scope';

export function usePastDefinitions(solution: string): PagedQuery<Page<PastDefinition>> {
  return usePagedQuery(solution, solutionPath(solution, 'history'));
}

export function usePastDefinition(solution: string, revision: number): UseQueryResult<PastDefinitionText> {
  const path = solutionPath(solution, 'history', String(revision));
  return useQuery({ queryKey: solutionKey(solution, path), queryFn: () => request<PastDefinitionText>(path) });
}
