import type { Action } from '../Action';
import { ApiError } from '../ApiError';

interface Creation<Item> {
  find: () => Promise<Item | undefined>;
  /** It names a fixed uid, so that Grafana refuses a second copy. */
  create: () => Promise<Item>;
}

/** Grafana knows no idempotency keys. So each try looks first, and what is there is left as it is. */
export function createOnce<Item>(action: Action, { find, create }: Creation<Item>): Promise<Item> {
  return action.send(async () => {
    try {
      return (await find()) ?? (await create());
    } catch (error) {
      if (!(error instanceof ApiError) || error.engineIsDown) {
        throw error;
      }
      const existing = await find();
      if (existing === undefined) {
        // Grafana has answered and has nothing, so the outcome is known whatever the status.
        throw new ApiError(error.status, error.message, {});
      }
      return existing;
    }
  });
}
