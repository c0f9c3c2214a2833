import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { FieldList } from '../../engine/model/api/events';
import type { Affected } from '../../engine/model/api/sessions';

import { request } from './request';
import { solutionPath } from './scope';

export function eventsPath(solution: string, stream: string): string {
  return solutionPath(solution, 'streams', stream, 'events');
}

export function requestFields(solution: string, stream: string): Promise<FieldList> {
  return request(solutionPath(solution, 'streams', stream, 'fields'));
}

export function useFields(solution: string, stream: string | undefined): UseQueryResult<FieldList> {
  return useQuery({
    // Not refreshed with the solution, where the drawer that renames a stream would ask for its old name.
    queryKey: ['fields', solution, stream],
    enabled: stream !== undefined,
    queryFn: () => requestFields(solution, stream ?? ''),
  });
}

export function endBackfill(solution: string, backfill: string): Promise<Affected> {
  return request(solutionPath(solution, 'backfills', backfill, 'end'), { method: 'POST' });
}
