import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { Fate, KeptPage, KeptSummary } from '../../engine/model/api/kept-events';
import type { Parameters } from '../navigation/paths';
import { instantsOf, type RawRange } from '../navigation/timeRange';

import { type PagedQuery, usePagedQuery } from './paging';
import { ApiError, downloadHref, request } from './request';
import { solutionKey, solutionPath } from './scope';

const KEEPS_NONE = 409;

export interface EventFilter {
  solution: string;
  stream: string;
  /** A result's key, or an open session's id. */
  result?: string;
  range?: RawRange;
  where?: string;
  fate?: Fate;
}

function parametersOf({ stream, result, range, where, fate }: EventFilter): Parameters {
  return { stream, result, ...instantsOf(range), where, fate };
}

/** Null if neither the stream nor one above it keeps events. */
export function useKeptSummary(solution: string, stream: string): UseQueryResult<KeptSummary | null> {
  const path = solutionPath(solution, 'streams', stream, 'kept');
  return useQuery({
    queryKey: solutionKey(solution, path),
    queryFn: () =>
      request<KeptSummary>(path).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === KEEPS_NONE) {
          return null;
        }
        throw error;
      }),
  });
}

export function useKeptEvents(filter: EventFilter): PagedQuery<KeptPage> {
  const { solution, range, ...others } = filter;
  const path = solutionPath(solution, 'events');
  return usePagedQuery(solution, path, { ...others, ...range }, ({ limit, cursor }) =>
    request<KeptPage>(path, { query: { ...parametersOf(filter), limit, cursor } })
  );
}

export function eventsExportHref(filter: EventFilter, format: string): string {
  return downloadHref(solutionPath(filter.solution, 'events', 'export'), { ...parametersOf(filter), format });
}
