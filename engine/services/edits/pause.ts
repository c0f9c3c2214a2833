import { Problem } from '../../model/api/problem';
import type { StreamStatus } from '../../model/api/solutions';
import { describeStreams } from '../../model/definition/stream';
import type { Actor } from '../../partition/context';
import type { Hosted, SolutionRecord } from '../../partition/hosted';
import { putRecord } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { recordActivity } from '../actions/activity';

/** Changes what is no part of the definition, such as a pause. That is no new revision, so it overtakes nobody's edit. */
export function amendRecord(
  transaction: Transaction,
  hosted: Hosted,
  change: Pick<SolutionRecord, 'paused' | 'isFlushing' | 'isOfFormat1'>
): void {
  transaction.touch(hosted);
  hosted.record = { ...hosted.record, ...change };
  transaction.write(putRecord('solution', hosted.record.uid, hosted.record));
}

export function pauseOrResume(
  runtime: Runtime,
  actor: Actor,
  names: { solution: string; stream: string },
  action: 'pause' | 'resume'
): Promise<StreamStatus> {
  return runtime.run(
    (transaction) => {
      const hosted = transaction.state.hosted(actor.org, names.solution);
      const stream = hosted.solution.stream(names.stream);
      const { from } = stream.definition;
      if (from !== undefined) {
        throw new Problem(
          409,
          `The stream "${stream.name}" takes its input from ${describeStreams(from)}; ${action} that instead`
        );
      }
      const { paused = [] } = hosted.record;
      if (paused.includes(stream.id) !== (action === 'pause')) {
        const others = paused.filter((id) => id !== stream.id);
        amendRecord(transaction, hosted, { paused: action === 'pause' ? [...others, stream.id] : others });
        recordActivity(transaction, hosted, { action, actor: actor.name, subject: stream.name });
      }
      return hosted.statusOf(stream);
    },
    { scope: { org: actor.org, solution: names.solution } }
  );
}
