import { useQueries, useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';

import type { FieldList } from '../../engine/model/api/events';
import type { Affected } from '../../engine/model/api/sessions';

import type { Action } from './Action';
import { request } from './request';
import { solutionPath } from './scope';

export function eventsPath(solution: string, stream: string): string {
  return solutionPath(solution, 'streams', stream, 'events');
}

export function requestFields(solution: string, stream: string): Promise<FieldList> {
  return request(solutionPath(solution, 'streams', stream, 'fields'));
}

function fieldsQuery(solution: string, stream: string): UseQueryOptions<FieldList> {
  // Not refreshed with the solution, where the drawer that renames a stream would ask for its old name.
  return { queryKey: ['fields', solution, stream], queryFn: () => requestFields(solution, stream) };
}

export function useFields(solution: string, stream: string): UseQueryResult<FieldList> {
  return useQuery(fieldsQuery(solution, stream));
}

export function useFieldsOfEach(solution: string, streams: readonly string[]): Array<UseQueryResult<FieldList>> {
  return useQueries({ queries: streams.map((stream) => fieldsQuery(solution, stream)) });
}

export function endBackfill(solution: string, backfill: string, action: Action): Promise<Affected> {
  return request(solutionPath(solution, 'backfills', backfill, 'end'), { method: 'POST', action });
}
