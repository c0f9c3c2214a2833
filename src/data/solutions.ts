import { type UseMutationResult, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import type { EditPlan, SourceRequest } from '../../engine/model/api/edits';
import type { SolutionSummary, SolutionText } from '../../engine/model/api/solutions';

import { hasConsequences } from './edits';
import { requestAll } from './lists';
import { notifySuccess } from './notify';
import { forgetRemembered } from './remembered';
import { type ApiError, request } from './request';
import { SOLUTION_LIST_KEY, solutionKey, solutionPath } from './scope';
import { useAction } from './useAction';

const RECOVERY_POLL_MS = 3000;

export function useSolutions(): UseQueryResult<SolutionSummary[]> {
  return useQuery({ queryKey: SOLUTION_LIST_KEY, queryFn: () => requestAll<SolutionSummary>('/v1/solutions') });
}

export function useSolution(name: string): UseQueryResult<SolutionText> {
  return useQuery({
    queryKey: solutionKey(name, 'source'),
    queryFn: () => request<SolutionText>(solutionPath(name, 'source')),
    // The tabs share it, so opening one does not read it again. After an outage it may lack the user's own last save.
    refetchInterval: ({ state }) => (state.data && state.error?.engineIsDown ? RECOVERY_POLL_MS : false),
  });
}

export interface Creation extends SourceRequest {
  name: string;
  /** Then a plan that warns of a table is the answer, and nothing is created. */
  plansFirst: boolean;
}

/** Creates a solution with its tables, in one commit. It fails with 412 if the name is taken. */
export function useCreateSolution(): UseMutationResult<EditPlan | undefined, ApiError, Creation> {
  const client = useQueryClient();
  return useAction({
    async mutationFn({ name, plansFirst, ...json }, action) {
      const path = solutionPath(name, 'source');
      const options = { method: 'PUT', headers: { 'if-none-match': '*' }, json } as const;
      const plan = plansFirst
        ? await action.wait(() => request<EditPlan>(path, { ...options, query: { dryRun: true } }))
        : undefined;
      if (plan && hasConsequences(plan)) {
        return plan;
      }
      await request(path, { ...options, action });
      return undefined;
    },
    async onSuccess(plan, creation) {
      if (!plan) {
        notifySuccess(`Created ${creation.name}`);
        forgetRemembered(creation.name);
        await client.invalidateQueries({ queryKey: solutionKey(creation.name) });
      }
    },
  });
}

export function useDeleteSolution(): UseMutationResult<void, ApiError, string> {
  const client = useQueryClient();
  return useAction({
    mutationFn: (name, action) => request(solutionPath(name), { method: 'DELETE', action }),
    onSuccess: (_, name) => {
      notifySuccess(`Deleted ${name}`);
      client.removeQueries({ queryKey: solutionKey(name) });
      return client.invalidateQueries({ queryKey: SOLUTION_LIST_KEY });
    },
  });
}
