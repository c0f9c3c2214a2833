import type { UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';

import { useRefreshSolution } from '../../../data/scope';
import { useAction } from '../../../data/useAction';

import { type Outcome, type Progress, type Upload, upload } from './upload';

export interface Uploading {
  mutation: UseMutationResult<Outcome, Error, Upload>;
  /** How far the last upload came. */
  progress: Progress | undefined;
  stop: () => void;
}

/** An upload that also stops when its dialog goes. */
export function useUpload(solution: string): Uploading {
  const refresh = useRefreshSolution(solution);
  const [progress, setProgress] = useState<Progress>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  const mutation = useAction<Outcome, Error, Upload>({
    mutationFn: (wanted) => {
      const { signal } = (running.current = new AbortController());
      setProgress({ phase: 'Checking', share: 0 });
      return upload(wanted, (next) => {
        signal.throwIfAborted();
        setProgress(next);
      });
    },
    onSettled: refresh,
  });
  return { mutation, progress, stop: () => running.current?.abort(new Error('You stopped it.')) };
}
