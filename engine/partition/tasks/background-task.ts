import type { Hosted } from '../hosted';
import type { State } from '../state';
import type { Transaction } from '../transaction';

/** Work for the whole engine. It is asked when it is due after every commit, so that must not visit every solution. */
export interface EngineTask {
  /** When it next has something to do, or earlier. */
  dueMs(state: State, nowMs: number): number;
  /** It may change only `transaction.solutions`. */
  run(transaction: Transaction): void | Promise<void>;
}

/** Work that each solution has for itself. It is asked when it is due after the solution's commits, and each second. */
export interface SolutionTask {
  dueMsOf(hosted: Hosted, nowMs: number): number;
  run(transaction: Transaction, hosted: Hosted): void | Promise<void>;
}

/** Work that nobody asks for. Each run is one bounded slice, and commands get their turn between slices. */
export type BackgroundTask = EngineTask | SolutionTask;

export function perSolution(dueMsOf: SolutionTask['dueMsOf'], run: SolutionTask['run']): BackgroundTask {
  return { dueMsOf, run };
}

/** Runs at once, and then at intervals. If `run` returns true it has more to do, and is due again at once. */
export function every(
  intervalMs: number,
  run: (transaction: Transaction) => boolean | void | Promise<boolean | void>
): BackgroundTask {
  let nextMs = -Infinity;
  return {
    // The clock may have been set back.
    dueMs: (_, nowMs) => (nextMs - nowMs > intervalMs ? nowMs : nextMs),
    async run(transaction: Transaction) {
      nextMs = transaction.nowMs + intervalMs;
      if (await run(transaction)) {
        nextMs = -Infinity;
      }
    },
  };
}
