import type { UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';

import { notifyWarning } from '../../../data/notify';
import { useRefreshSolution } from '../../../data/scope';
import { useAction } from '../../../data/useAction';

import { type Outcome, type Progress, type Upload, upload } from './upload';

export interface Uploading {
  mutation: UseMutationResult<Outcome, Error, Upload>;
  /** How far the last upload came. */
  progress: Progress | undefined;
  /** It has been told to stop, and waits for the answer to the part that is on its way. */
  isStopping: boolean;
  stop: () => void;
}

const LEFT = new Error('Upload the file again to send the rest. Nothing will count twice.');

/** An upload that also stops when its dialog goes. */
export function useUpload(solution: string): Uploading {
  const refresh = useRefreshSolution(solution);
  const [progress, setProgress] = useState<Progress>();
  const [isStopping, setStopping] = useState(false);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(LEFT), []);

  const mutation = useAction<Outcome, Error, Upload>({
    mutationFn: (wanted, action) => {
      const { signal } = (running.current = new AbortController());
      signal.addEventListener('abort', action.abandon);
      setStopping(false);
      setProgress({ phase: 'Checking', share: 0 });
      const report = (next: Progress): void => {
        signal.throwIfAborted();
        setProgress(next);
      };
      return upload(wanted, report, action);
    },
    onError: (error) => error === LEFT && notifyWarning('The upload stopped when you left', error.message),
    onSettled: refresh,
  });
  const stop = (): void => {
    setStopping(true);
    running.current?.abort(new Error('You stopped it.'));
  };
  return { mutation, progress, isStopping, stop };
}
