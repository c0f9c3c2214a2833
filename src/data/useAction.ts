import {
  type DefaultError,
  useMutation,
  type UseMutationOptions,
  type UseMutationResult,
  useQueryClient,
} from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';

import { Action, UnknownOutcome } from './Action';
import { ApiError } from './ApiError';
import { notifyError, notifyWarning } from './notify';

const REFRESH_WAIT_MS = 5000;

interface Options<Answer, Failure, Request> extends Omit<UseMutationOptions<Answer, Failure, Request>, 'mutationFn'> {
  /** Give `action` to each `request` that changes something. */
  mutationFn: (request: Request, action: Action) => Promise<Answer>;
}

/** What a dialog or a button needs to know of an action. */
export interface ActionState {
  isPending: boolean;
  error: Error | null;
}

/** Whether its answer is awaited. Nothing can call it back then, so nothing may look as if it did. */
export function isAwaited(state: ActionState | undefined): boolean {
  return state?.isPending === true && !(state.error instanceof UnknownOutcome);
}

/** An action ends once the page shows its effect, but a refresh that hangs must not hold its dialog. */
export function waitBriefly(refresh: unknown): Promise<unknown> {
  let timer: ReturnType<typeof setTimeout>;
  const limit = new Promise((resolve) => (timer = setTimeout(resolve, REFRESH_WAIT_MS)));
  return Promise.race([refresh, limit]).finally(() => clearTimeout(timer));
}

/**
 * A mutation that is carried out once.
 * - It ignores `mutate` while it is under way. A button is disabled a moment later, and a double click fits in between.
 * - If an answer is lost or overdue, it stays pending while it finds out, and its `error` is an UnknownOutcome.
 * - A failure is shown from `error`, and as a toast only if its component has gone.
 */
export function useAction<Answer = unknown, Failure = DefaultError, Request = void>(
  options: Options<Answer, Failure, Request>
): UseMutationResult<Answer, Failure, Request> {
  const client = useQueryClient();
  const [doubt, setDoubt] = useState<UnknownOutcome | null>(null);
  const running = useRef<Promise<unknown>>(undefined);
  const latest = useRef<Action>(undefined);
  const isShown = useRef(false);

  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
      latest.current?.abandon();
    };
  }, []);

  const mutation = useMutation<Answer, Failure, Request>({
    ...options,
    onSuccess: (...call) => waitBriefly(options.onSuccess?.(...call)),
    onError: (...call) => waitBriefly(options.onError?.(...call)),
    onSettled: (...call) => waitBriefly(options.onSettled?.(...call)),
    async mutationFn(request) {
      const action: Action = new Action((next) => latest.current === action && setDoubt(next));
      latest.current = action;
      try {
        return await options.mutationFn(request, action);
      } catch (error) {
        if (error instanceof UnknownOutcome) {
          void client.invalidateQueries();
        }
        if (action.hasSent && !isShown.current && error instanceof ApiError) {
          announce(error);
        }
        throw error;
      }
    },
  });

  return {
    ...mutation,
    error: doubt ?? mutation.error,
    mutate(...call) {
      if (running.current) {
        return;
      }
      const sent = mutation.mutateAsync(...call).catch(() => undefined);
      running.current = sent;
      void sent.then(() => {
        if (running.current === sent) {
          running.current = undefined;
        }
      });
    },
    reset() {
      // What has been sent cannot be taken back, so its outcome is still shown.
      if (!(running.current && latest.current?.hasSent)) {
        running.current = undefined;
        mutation.reset();
      }
    },
  } as UseMutationResult<Answer, Failure, Request>;
}

function announce(error: ApiError): void {
  if (error instanceof UnknownOutcome) {
    notifyWarning('It is not known whether your last action was done', 'Check before you do it again.');
  } else {
    notifyError('Your last action was not done', error.message);
  }
}
