import { OUTCOME_UNKNOWN, Problem } from '../../model/api/problem';
import type { JobAnswer } from '../../model/api/sessions';
import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import type { Scope } from '../../partition/scope';
import type { State } from '../../partition/state';
import type { Transaction } from '../../partition/transaction';
import type { Slice } from '../../solution/agenda';
import { stringifyJson } from '../../values/json';

import { type JobRunner, recordAction } from './actions';
import { touchedSessions } from './touched';
import { putInTrash } from './trash';

interface StartedJob {
  hosted: Hosted;
  jobId: number;
}

/** Stores what a slice of a job leaves behind. After the last, it returns the job's answer. */
export function recordSlice(
  runtime: Runtime,
  transaction: Transaction,
  hosted: Hosted,
  { job, trashed, outcome }: Slice
): JobAnswer | undefined {
  trashed.forEach((sessions, aggregator) => putInTrash(transaction, hosted, job.id, aggregator, sessions));
  if (!outcome) {
    return undefined;
  }
  const aggregators = job.targets.map((target, index) =>
    touchedSessions(hosted.solution, target, outcome.affected[index] ?? 0, outcome.named?.[index])
  );
  const answer = recordAction(transaction, hosted, job, { aggregators, trash: job.id, isCutShort: outcome.isCutShort });
  answer.named = stringifyJson(outcome.named?.flat() ?? []);
  transaction.afterCommit(() => runtime.events.emit('jobDone', hosted.record.uid, job.id, answer));
  return answer;
}

/** Starts jobs on the sessions in the runtime's memory, and waits for each. One goes on if its caller, or the engine, stops. */
export function jobRunnerOf(runtime: Runtime): JobRunner {
  return async (scope, plan) => {
    const start = (transaction: Transaction): { answer: Promise<JobAnswer> } => {
      const { state, nowMs } = transaction;
      const hosted = state.hosted(scope.org, scope.solution);
      const { agenda } = hosted.solution;
      const { job, filters } = plan(hosted.solution, nowMs);
      transaction.touch(hosted);
      const jobId =
        job.backfill === undefined
          ? agenda.start(job, filters, nowMs)
          : agenda.endBackfill(job.backfill, job.actor, nowMs);
      // Listening begins with the commit, before the first slice can run.
      return {
        answer: new Promise((resolve) => transaction.afterCommit(() => resolve(answerOf(runtime, { hosted, jobId })))),
      };
    };
    return (await runtime.run(start, { scope })).answer;
  };
}

function answerOf({ events, isClosing }: Runtime, { hosted, jobId }: StartedJob): Promise<JobAnswer> {
  const { uid, org, name } = hosted.record;
  return new Promise((resolve, reject) => {
    const stopListening = (): void =>
      void events
        .off('jobDone', onDone)
        .off('solutionDeleted', onDeleted)
        .off('rolledBack', onRolledBack)
        .off('closing', onClosing);
    const onDone = (solutionUid: string, id: number, answer: JobAnswer): void => {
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
          new Problem(
            503,
            'The action is done, but the store failed before its answer was given. See the activity.',
            OUTCOME_UNKNOWN
          )
        );
      }
    };
    const onClosing = (): void => {
      stopListening();
      reject(new Problem(503, 'The engine is stopping. The action goes on when it starts again.', OUTCOME_UNKNOWN));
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
