import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type {
  ActionAnswer,
  ActionPreview,
  Affected,
  AggregatorSummary,
  SessionAction,
  SessionActionRequest,
  SessionPage,
  SessionQuery,
  SessionView,
} from '../../engine/model/api/sessions';
import { counted } from '../format/numbers';

import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { type PagedQuery, usePagedQuery } from './paging';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export interface AggregatorRef {
  stream: string;
  function: string;
}

function sessionsPath(solution: string, aggregator: AggregatorRef, ...rest: string[]): string {
  return solutionPath(solution, 'streams', aggregator.stream, 'functions', aggregator.function, 'sessions', ...rest);
}

export function useAggregators(solution: string): UseQueryResult<AggregatorSummary[]> {
  return useQuery({
    queryKey: solutionKey(solution, 'aggregators'),
    queryFn: () => requestAll<AggregatorSummary>(solutionPath(solution, 'aggregators')),
  });
}

export function useSessions(
  solution: string,
  aggregator: AggregatorRef,
  query: Omit<SessionQuery, 'cursor' | 'limit'>
): PagedQuery<SessionPage> {
  return usePagedQuery(solution, sessionsPath(solution, aggregator), query);
}

export function useSession(solution: string, aggregator: AggregatorRef, id: string): UseQueryResult<SessionView> {
  const path = sessionsPath(solution, aggregator, id);
  return useQuery({ queryKey: solutionKey(solution, path), queryFn: () => request<SessionView>(path) });
}

export function useBufferedEvents(
  solution: string,
  aggregator: AggregatorRef,
  id: string
): PagedQuery<{ items: Array<Record<string, unknown>>; next: string | null }> {
  return usePagedQuery(solution, sessionsPath(solution, aggregator, id, 'events'));
}

/** What an action would touch. It is never taken from the cache: people confirm on these numbers. */
export function useActionPreview(solution: string, action: SessionActionRequest): UseQueryResult<ActionPreview> {
  return useQuery({
    queryKey: ['preview', solution, action],
    queryFn: () =>
      request<ActionPreview>(solutionPath(solution, 'sessions', 'preview'), { method: 'POST', json: action }),
    gcTime: 0,
  });
}

const DONE: Record<SessionAction, string> = { timeout: 'Set the timeout of', flush: 'Flushed', delete: 'Deleted' };

export function useSessionAction(
  solution: string,
  kind: SessionAction
): UseMutationResult<ActionAnswer, ApiError, SessionActionRequest> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: (json, action) =>
      request<ActionAnswer>(solutionPath(solution, 'sessions', kind), { method: 'POST', json, action }),
    onSuccess: ({ affected }) => {
      notifySuccess(`${DONE[kind]} ${counted(affected, 'session')}`);
      void refresh();
    },
  });
}

/** Takes the id of the deletion in the activity. */
export function useUndoDeletion(solution: string): UseMutationResult<Affected, ApiError, number> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: (activity, action) =>
      request<Affected>(solutionPath(solution, 'sessions', 'undo'), { method: 'POST', json: { activity }, action }),
    onSuccess: ({ affected }) => {
      notifySuccess(`Restored ${counted(affected, 'session')}`);
      return refresh();
    },
  });
}
