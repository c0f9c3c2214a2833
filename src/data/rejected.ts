import type { UseMutationResult } from '@tanstack/react-query';

import type {
  DismissAnswer,
  DismissRequest,
  IngestAnswer,
  RejectedPage,
  ResendRequest,
} from '../../engine/model/api/events';
import { counted } from '../format/numbers';

import { notifySuccess, notifyWarning } from './notify';
import { type PagedQuery, usePagedQuery } from './paging';
import { type ApiError, request } from './request';
import { solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export function useRejectedEvents(solution: string, stream: string): PagedQuery<RejectedPage> {
  return usePagedQuery(solution, solutionPath(solution, 'streams', stream, 'rejected'));
}

export function useResend(solution: string, stream: string): UseMutationResult<IngestAnswer, ApiError, ResendRequest> {
  const refresh = useRefreshSolution(solution);
  const path = solutionPath(solution, 'streams', stream, 'rejected', 'resend');
  return useAction({
    mutationFn: (json, action) => request<IngestAnswer>(path, { method: 'POST', json, action }),
    onSuccess: ({ accepted, rejected, duplicates, errors, warnings }) => {
      const copies = duplicates ? ` (${counted(duplicates, 'duplicate')})` : '';
      const taken = `${counted(accepted, 'event')} accepted${copies}`;
      if (rejected > 0) {
        const [first] = errors;
        const place = first?.stream === undefined ? '' : `It now waits in ${first.stream}: `;
        notifyWarning(`${taken}, ${counted(rejected, 'event')} rejected again`, first && place + first.reason);
      } else if (warnings) {
        notifyWarning(taken, warnings[0]);
      } else {
        notifySuccess(taken);
      }
      void refresh();
    },
  });
}

export function useDismiss(
  solution: string,
  stream: string
): UseMutationResult<DismissAnswer, ApiError, DismissRequest> {
  const refresh = useRefreshSolution(solution);
  const path = solutionPath(solution, 'streams', stream, 'rejected', 'dismiss');
  return useAction({
    mutationFn: (json, action) => request<DismissAnswer>(path, { method: 'POST', json, action }),
    onSuccess: ({ dismissed }) => {
      notifySuccess(`${counted(dismissed, 'event')} dismissed`);
      void refresh();
    },
  });
}
