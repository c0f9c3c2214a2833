import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { ResultPage, ResultQuery, ResultRevision } from '../../engine/model/api/results';
import type { Parameters } from '../navigation/paths';
import { instantsOf, type RawRange } from '../navigation/timeRange';

import { requestAll } from './lists';
import { type PagedQuery, usePagedQuery } from './paging';
import { downloadHref, request } from './request';
import { solutionKey, solutionPath } from './scope';

export interface ResultFilter {
  solution: string;
  stream: string;
  range: RawRange | undefined;
  group: string | undefined;
  search: string | undefined;
  combine: ResultQuery['combine'];
}

function resultsPath(solution: string, stream: string, ...rest: string[]): string {
  return solutionPath(solution, 'streams', stream, 'results', ...rest);
}

function parametersOf({ range, group, search, combine }: ResultFilter): Parameters {
  return { ...instantsOf(range), group, search, combine };
}

/** Newest first. `withdrawn` also lists the results that no longer exist. */
export function useResults(filter: ResultFilter, withdrawn: boolean): PagedQuery<ResultPage> {
  const { solution, stream, range, group, search, combine } = filter;
  const path = resultsPath(solution, stream);
  // A relative range names the list; its bounds are taken anew with each request.
  return usePagedQuery(solution, path, { ...range, group, search, combine, withdrawn }, ({ limit, cursor }) => {
    const query = { ...parametersOf(filter), withdrawn: withdrawn || undefined, order: 'desc', limit, cursor };
    return request<ResultPage>(path, { query });
  });
}

/** Oldest first. */
export function useRevisions(solution: string, stream: string, key: string): UseQueryResult<ResultRevision[]> {
  const path = resultsPath(solution, stream, key, 'revisions');
  return useQuery({ queryKey: solutionKey(solution, path), queryFn: () => requestAll<ResultRevision>(path) });
}

export function resultsExportHref(filter: ResultFilter, format: string): string {
  return downloadHref(resultsPath(filter.solution, filter.stream, 'export'), { ...parametersOf(filter), format });
}
