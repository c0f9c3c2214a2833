import { type DefaultError, useMutation, type UseMutationOptions, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';

/**
 * A mutation that ignores `mutate` while it is under way. Disabling a button on `isPending` is not enough: that
 * is drawn a moment later, and a double click fits in between.
 */
export function useAction<Answer = unknown, Failure = DefaultError, Request = void>(
  options: UseMutationOptions<Answer, Failure, Request>
): UseMutationResult<Answer, Failure, Request> {
  const mutation = useMutation(options);
  const running = useRef<Promise<unknown>>(undefined);

  return {
    ...mutation,
    mutate(...call) {
      if (running.current) {
        return;
      }
      // A failure is shown from the mutation's `error`.
      const sent = mutation.mutateAsync(...call).catch(() => undefined);
      running.current = sent;
      void sent.then(() => {
        if (running.current === sent) {
          running.current = undefined;
        }
      });
    },
    reset() {
      running.current = undefined;
      mutation.reset();
    },
  };
}
