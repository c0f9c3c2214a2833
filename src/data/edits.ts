import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import type { EditOptions, EditPlan, EncodedTable } from '../../engine/model/api/edits';

import type { Action } from './Action';
import { notifySuccess } from './notify';
import { ApiError, request } from './request';
import { solutionPath, useRefreshSolution } from './scope';
import { useAction, waitBriefly } from './useAction';

/** The status with which a change fails if its revision is no longer the engine's. */
export const CONFLICT = 412;

/** A new text with any tables that change with it, or the way back to an earlier revision. `revision` is the one that it is made on. */
export type Change = { revision: number } & ({ yaml: string; tables?: EncodedTable[] } | { to: number });

export function requestChange<Answer>(
  solution: string,
  change: Change,
  query: Partial<EditOptions>,
  action?: Action
): Promise<Answer> {
  const options = { query, action, headers: { 'if-match': `"${change.revision}"` } };
  if ('yaml' in change && change.tables?.length) {
    const json = { yaml: change.yaml, tables: change.tables };
    return request(solutionPath(solution, 'source'), { ...options, method: 'PUT', json });
  }
  return 'yaml' in change
    ? request(solutionPath(solution), {
        ...options,
        method: 'PUT',
        body: { type: 'application/yaml', content: change.yaml },
      })
    : request(solutionPath(solution, 'rollback'), { ...options, method: 'POST', json: { to: change.to } });
}

function requestPlan(solution: string, change: Change): Promise<EditPlan> {
  return requestChange(solution, change, { dryRun: true });
}

/** What a change would do. It is never taken from the cache: people confirm on these numbers. */
export function usePlan(solution: string, change: Change): UseQueryResult<EditPlan> {
  return useQuery({
    queryKey: ['plan', solution, change],
    queryFn: () => requestPlan(solution, change),
    gcTime: 0,
  });
}

/** What a user has to agree to. Counts are left out, since on a busy stream they never stand still. */
function consequencesOf({ renames, loses, blockedBy, tables = [] }: EditPlan): string[] {
  return [
    ...renames.map(({ kind, within, from, to }) => ['rename', kind, within, from, to]),
    ...loses.map(({ what, of }) => ['lose', what, of]),
    ...blockedBy.map(({ stream, function: name }) => ['flush', stream, name]),
    ...tables.filter(({ replaces }) => replaces > 0).map(({ name }) => ['replace', name]),
    ...tables.flatMap(({ name, warnings }) => warnings.map((warning) => ['warn', name, warning])),
  ].map((consequence) => JSON.stringify(consequence));
}

export function hasConsequences(plan: EditPlan): boolean {
  return consequencesOf(plan).length > 0;
}

interface Attempt {
  change: Change;
  shown: EditPlan | undefined;
}

/**
 * Saves, or else gives the plan that the user has to see first. `allowLoss` and `flush` cover whatever the engine finds,
 * so the plan is asked for again just before they are sent.
 */
async function attempt(solution: string, { change, shown }: Attempt, action: Action): Promise<EditPlan | undefined> {
  const agreed = new Set(shown && consequencesOf(shown));
  const plan = await action.wait(() => requestPlan(solution, change));
  if (consequencesOf(plan).some((consequence) => !agreed.has(consequence))) {
    return plan;
  }
  try {
    await requestChange(
      solution,
      change,
      {
        ...(shown?.loses.length && { allowLoss: true }),
        ...(shown?.blockedBy.length && { flush: true }),
      },
      action
    );
    return undefined;
  } catch (error) {
    if (error instanceof ApiError && error.plan) {
      return error.plan;
    }
    throw error;
  }
}

export interface Saving {
  /** Saves at once if the change renames, loses and flushes nothing but what the user has been `shown`. */
  save: (change: Change, shown?: EditPlan) => void;
  /** What the last change would do, while that waits for the user's word. */
  plan: EditPlan | undefined;
  /** Saves that change, and accepts its plan. */
  confirm: () => void;
  reset: () => void;
  isPending: boolean;
  error: ApiError | null;
}

/** The one way to change a definition. */
export function useSaving(solution: string, onSaved: () => void): Saving {
  const refresh = useRefreshSolution(solution);
  const { mutate, data, variables, reset, isPending, error } = useAction({
    mutationFn: (next: Attempt, action) => attempt(solution, next, action),
    async onSuccess(plan, { change }) {
      if (!plan) {
        notifySuccess('to' in change ? `Rolled ${solution} back to revision ${change.to}` : `Saved ${solution}`);
        await waitBriefly(refresh());
        onSaved();
      }
    },
    // Someone else may have saved.
    onError: () => refresh(),
  });
  const plan = isPending ? variables.shown : data;

  return {
    save: (change, shown) => mutate({ change, shown }),
    plan,
    confirm: () => variables && mutate({ change: variables.change, shown: plan }),
    reset,
    isPending,
    error,
  };
}
