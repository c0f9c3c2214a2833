import { Problem } from '../../model/api/problem';
import type { Hosted, Revision } from '../../partition/hosted';
import { dropRecord, putRecord, scopedId } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import { keyOf, scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import { refusePrivilegedChange } from '../edits/privileges';
import { refuseIfProvisioned } from '../edits/refusals';
import { placeCursors } from '../outputs/cursors';

import { formerAggregatesOf } from './former-aggregates';

/** Puts a solution's first or next revision in force, and stores it. */
export function install(transaction: Transaction, hosted: Hosted, next: Revision): void {
  const { uid } = next.record;
  const previous = next === hosted ? undefined : hosted.solution;
  transaction.touch(hosted);
  if (previous) {
    transaction.flush(hosted);
    const record = { ...next.record, formerAggregates: formerAggregatesOf(hosted, next.solution) };
    hosted.advance({ ...next, record }).forEach((stateId) => transaction.write({ type: 'dropOwner', owner: stateId }));
  }
  transaction.state.solutions.set(keyOf(scopeOf(hosted)), hosted);
  transaction.touch(hosted);
  transaction.write(...placeCursors(hosted, previous), putRecord('solution', uid, hosted.record));
}

export function uninstall(transaction: Transaction, hosted: Hosted): void {
  const { uid } = hosted.record;
  transaction.touch(hosted);
  transaction.flush(hosted);
  transaction.state.replace(scopeOf(hosted), undefined);
  transaction.write(dropRecord('solution', uid));
  hosted.owners.forEach((stateId) => transaction.write({ type: 'dropOwner', owner: stateId }));
  hosted.tables.forEach((_, table) => transaction.write(dropRecord('table', scopedId(uid, table))));
}

function refuseOpenSessions(hosted: Hosted): void {
  const aggregators = hosted.solution.aggregators
    .map((each) => ({
      stream: each.setup.stream.name,
      function: each.setup.name,
      sessions: hosted.censusOf(each).sessions,
    }))
    .filter(({ sessions }) => sessions > 0);
  const causes = aggregators.map(
    ({ stream, function: name, sessions }) =>
      `${stream}/${name} has ${sessions} open ${sessions === 1 ? 'session' : 'sessions'}`
  );
  if (causes.length > 0) {
    throw new Problem(409, `${causes.join('; ')}. Flush or delete the sessions first.`, { aggregators });
  }
}

export interface Deletion {
  org: number;
  name: string;
  isAdmin: boolean;
  /** Whether a provisioned file is still there: once it is gone, its solution may go too. */
  hasFile(file: string): boolean;
}

export function deleteSolution(runtime: Runtime, { org, name, isAdmin, hasFile }: Deletion): Promise<void> {
  const command = async (transaction: Transaction): Promise<void> => {
    const { share } = transaction.context;
    const hosted = transaction.state.hosted(org, name);
    const { uid, file } = hosted.record;
    if (file !== null && hasFile(file)) {
      refuseIfProvisioned(hosted);
    }
    if (!isAdmin) {
      refusePrivilegedChange(hosted.ancestry, undefined);
    }
    refuseOpenSessions(hosted);
    await share?.approve?.(transaction, hosted, undefined);
    uninstall(transaction, hosted);
    transaction.afterCommit(() => runtime.events.emit('solutionDeleted', uid));
  };
  return runtime.run(command, { scope: { org, solution: name }, alone: true });
}
