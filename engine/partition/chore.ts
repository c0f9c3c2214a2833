import type { State } from './state';
import type { Transaction } from './transaction';

/** Work that nobody asks for. Each run is one bounded slice, and commands get their turn between slices. */
export interface Chore {
  /** When it next has something to do, or earlier. It is asked after every commit, so it must be cheap. */
  dueMs(state: State, nowMs: number): number;
  run(transaction: Transaction): void | Promise<void>;
}

/** Runs at once, and then at intervals. If `run` returns true it has more to do, and is due again at once. */
export function every(
  intervalMs: number,
  run: (transaction: Transaction) => boolean | void | Promise<boolean | void>
): Chore {
  let nextMs = -Infinity;
  return {
    // The clock may have been set back.
    dueMs: (_, nowMs) => (nextMs - nowMs > intervalMs ? nowMs : nextMs),
    async run(transaction) {
      nextMs = transaction.nowMs + intervalMs;
      if (await run(transaction)) {
        nextMs = -Infinity;
      }
    },
  };
}
