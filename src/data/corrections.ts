import type { UseMutationResult, UseQueryResult } from '@tanstack/react-query';

import type {
  CorrectionAnswer,
  CorrectionJob,
  CorrectionKind,
  CorrectionPlan,
  RetractRequest,
} from '../../engine/model/api/corrections';

import type { Action } from './Action';
import { useProgress } from './progress';
import { type ApiError, request } from './request';
import { solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export interface Correction {
  solution: string;
  stream: string;
  kind: CorrectionKind;
  request: Omit<RetractRequest, 'apply' | 'limit'>;
}

/** Without an action it only plans. */
function requestCorrection(correction: Correction, action?: Action): Promise<Required<CorrectionAnswer>> {
  const path = solutionPath(correction.solution, 'streams', correction.stream, correction.kind);
  return request(path, { method: 'POST', json: { ...correction.request, apply: action !== undefined }, action });
}

/** What a correction would change. It is asked for anew each time: people confirm on these numbers. */
export function useCorrectionPlan(): UseMutationResult<CorrectionPlan, ApiError, Correction> {
  return useAction({ mutationFn: async (correction) => (await requestCorrection(correction)).plan });
}

export function useStartCorrection(solution: string): UseMutationResult<CorrectionJob, ApiError, Correction> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: async (correction, action) => (await requestCorrection(correction, action)).job,
    onSuccess: () => void refresh(),
  });
}

export function isUnderWay({ state }: CorrectionJob): boolean {
  return state === 'waiting' || state === 'running';
}

/** The latest jobs, newest first. */
export function useJobs(solution: string): UseQueryResult<{ items: CorrectionJob[] }> {
  return useProgress(solution, solutionPath(solution, 'jobs'), {
    isUnderWay: ({ items }) => items.some(isUnderWay),
    endedOf: ({ items }) => items.flatMap((job) => (isUnderWay(job) ? [] : job.id)).join(),
  });
}

/** Takes the job's id. */
export function useCancelJob(solution: string): UseMutationResult<unknown, ApiError, number> {
  const refresh = useRefreshSolution(solution);
  return useAction({
    mutationFn: (id, action) => request(solutionPath(solution, 'jobs', String(id)), { method: 'DELETE', action }),
    onSettled: refresh,
  });
}
