import { Problem } from '../../model/api/problem';
import { type ActionAnswer, SESSION_ACTIONS } from '../../model/api/sessions';
import { timestampOf } from '../../sessions/views';
import type { Slice } from '../../solution/agenda';

import { recordActivity } from './activity';
import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import type { Scope } from '../../partition/scope';
import type { State } from '../../partition/state';
import type { Transaction } from '../../partition/transaction';
import { putInTrash } from './trash';

export interface StartedJob {
  hosted: Hosted;
  jobId: number;
}

/** Stores what a slice of a job leaves behind. After the last, it returns the job's answer. */
export function recordSlice(
  runtime: Runtime,
  transaction: Transaction,
  hosted: Hosted,
  { job, trashed, affected }: Slice
): ActionAnswer | undefined {
  trashed.forEach((sessions, aggregator) => putInTrash(transaction, hosted, job.id, aggregator, sessions));
  if (!affected) {
    return undefined;
  }
  const action = SESSION_ACTIONS.find((each) => each === job.action);
  const activity = action
    ? recordActivity(transaction, hosted, {
        action,
        actor: job.actor,
        job: job.id,
        timeoutAt: timestampOf(job.timeoutAtMs) ?? undefined,
        aggregators: job.targets.map(({ stream, function: name }, index) => ({
          stream,
          function: name,
          sessions: affected[index] ?? 0,
        })),
      })
    : 0;
  const answer = { affected: affected.reduce((sum, count) => sum + count, 0), activity };
  transaction.afterCommit(() => runtime.events.emit('jobDone', hosted.record.uid, job.id, answer));
  return answer;
}

/** Starts a job and waits until it is done. It goes on if the caller, or the engine, stops meanwhile. */
export async function runJob(
  runtime: Runtime,
  scope: Scope,
  start: (transaction: Transaction) => StartedJob
): Promise<ActionAnswer> {
  const { answer } = await runtime.run(
    (transaction) => {
      const started = start(transaction);
      transaction.touch(started.hosted);
      // Listening begins with the commit, before the first slice can run.
      return {
        answer: new Promise<ActionAnswer>((resolve) =>
          transaction.afterCommit(() => resolve(answerOf(runtime, started)))
        ),
      };
    },
    { scope }
  );
  return answer;
}

function answerOf({ events, isClosing }: Runtime, { hosted, jobId }: StartedJob): Promise<ActionAnswer> {
  const { uid, org, name } = hosted.record;
  return new Promise((resolve, reject) => {
    const stopListening = (): void =>
      void events
        .off('jobDone', onDone)
        .off('solutionDeleted', onDeleted)
        .off('rolledBack', onRolledBack)
        .off('closing', onClosing);
    const onDone = (solutionUid: string, id: number, answer: ActionAnswer): void => {
      if (solutionUid === uid && id === jobId) {
        stopListening();
        resolve(answer);
      }
    };
    const onDeleted = (solutionUid: string): void => onDone(solutionUid, jobId, { affected: 0, activity: 0 });
    // A commit that fails may still have taken effect, and then nobody says that the job is done.
    const onRolledBack = (scope: Scope, state: State): void => {
      if (scope.org === org && scope.solution === name && !state.find(org, name)?.solution.agenda.isUnderWay(jobId)) {
        stopListening();
        reject(
          new Problem(503, 'The action is done, but the store failed before its answer was given. See the activity.')
        );
      }
    };
    const onClosing = (): void => {
      stopListening();
      reject(new Problem(503, 'The engine is stopping. The action goes on when it starts again.'));
    };
    events
      .on('jobDone', onDone)
      .on('solutionDeleted', onDeleted)
      .on('rolledBack', onRolledBack)
      .on('closing', onClosing);
    if (isClosing) {
      onClosing();
    }
  });
}
