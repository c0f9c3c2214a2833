import type { UseMutationResult } from '@tanstack/react-query';

import type { Trial, TrialRequest } from '../../engine/model/api/trial';

import { type ApiError, request } from './request';
import { useAction } from './useAction';

export function useTrial(): UseMutationResult<Trial, ApiError, TrialRequest> {
  return useAction({ mutationFn: (json) => request<Trial>('/v1/try', { method: 'POST', json }) });
}
