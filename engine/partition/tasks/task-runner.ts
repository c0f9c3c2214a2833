import { setImmediate as nextTurn } from 'node:timers/promises';

import type { Committer } from '../commits/committer';
import type { Context } from '../context';
import type { Scope } from '../scope';
import type { State } from '../state';
import type { Transaction } from '../transaction';

import { TimeSlice } from './sliced-task';

/** Gives the background tasks that are due one slice for each organisation, and commits them together. */
export async function runTasks(state: State, { clock, log }: Context, committer: Committer): Promise<void> {
  const { schedule, locks } = committer;
  if (schedule.dueSolutions().length === 0 && schedule.dueForEngine().length === 0) {
    return;
  }
  // Reads that have waited for the last commit go first.
  await nextTurn();

  const finished: Transaction[] = [];
  const attempt = async (
    scope: Scope | undefined,
    work: (transaction: Transaction) => Promise<void>
  ): Promise<{ error: unknown } | undefined> => {
    const transaction = committer.begin(scope);
    try {
      await work(transaction);
      transaction.finish();
      finished.push(transaction);
      return undefined;
    } catch (error) {
      log.error({ err: error, ...scope }, 'Background work failed, so what it changed is read again from the store');
      committer.abort(transaction);
      return { error };
    }
  };

  const forEngine = schedule.dueForEngine();
  if (forEngine.length > 0) {
    const failure = await attempt(undefined, async (transaction) => {
      for (const task of forEngine) {
        await task.run(transaction);
        await transaction.settle();
      }
    });
    if (failure) {
      committer.backoff.fail(failure.error);
    }
    // They may have changed what any solution waits for.
    schedule.forget();
  }

  for (const scopes of schedule.dueSolutions()) {
    const slice = new TimeSlice(clock);
    for (const scope of scopes) {
      const hosted = state.at(scope);
      if (!hosted || locks.has(scope)) {
        schedule.review(scope);
        continue;
      }
      const tasks = schedule.takeTurn(hosted);
      const failure = await attempt(scope, async (transaction) => {
        for (const task of tasks) {
          await task.run(transaction, hosted);
          await transaction.settle();
        }
      });
      schedule.noteOutcome(scope, failure);
      if (slice.isOver) {
        break;
      }
    }
  }
  await (finished.length > 0 && committer.commit(finished));
}
