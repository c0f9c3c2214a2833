import { Runtime } from '../partition/runtime';
import type { Share } from '../partition/share';
import type { Transaction } from '../partition/transaction';
import { upkeepTasks } from '../services/background-tasks';
import { sharedSpace } from '../store/postgres/space';

import { FollowerStore } from './catalogue';
import { WorkerDispatch } from './exchange/dispatch';
import { Post } from './exchange/post';
import type { Member } from './member';

/** No partition has it, and nothing is ever written there. */
const NO_SPACE = 0;

/**
 * The runtime that takes an engine's requests with events. It runs each stream up to its first stage, and keeps
 * nothing but receipts, so it needs no partition and goes on while partitions move.
 */
export async function openIntake(member: Member): Promise<Runtime> {
  const store = new FollowerStore(sharedSpace(member.database, NO_SPACE), member.catalogue, [
    'solution',
    'table',
    'token',
  ]);
  const post = new Post(member, store);
  const share: Share<Transaction> = {
    outboxOf: (transaction, hosted) => new WorkerDispatch(transaction, hosted, post),
    commit: (transactions, writes) =>
      post.commit(
        transactions,
        writes.filter(({ type }) => type === 'putReceipt' || type === 'trimReceipts')
      ),
    admit: ({ record }) => member.directory.admit(record.uid),
  };
  const runtime = await Runtime.open({ ...member, store, share }, member.catalogue.coordinator);
  // Their commits also show when the database is back, and the engine ready again.
  runtime.addTasks(...upkeepTasks(runtime));
  return runtime;
}
