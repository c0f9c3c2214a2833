import { EventEmitter } from 'node:events';

import type { JobAnswer } from '../../model/api/sessions';
import { Backoff } from '../backoff';
import { paceCollections } from '../memory/heap';
import { type Scope, keyOf, scopeOf } from '../scope';
import type { State } from '../state';
import type { SteadyClock } from '../steady-clock';
import { Schedule } from '../tasks/schedule';
import { type PartitionContext, Transaction } from '../transaction';

import { type Lock, Locks } from './locks';
import { Rollbacks } from './rollbacks';

interface Events {
  committed: [];
  /** The job's id within the solution with that uid. */
  jobDone: [solutionUid: string, jobId: number, answer: JobAnswer];
  solutionDeleted: [solutionUid: string];
  /** What is in the scope has been read again from the store, which may have taken a commit that seemed to fail. */
  rolledBack: [scope: Scope, state: State];
  closing: [];
}

/** Opens transactions, and ends each with a commit or a rollback. Those of different scopes share a commit. */
export class Committer {
  readonly events = new EventEmitter<Events>().setMaxListeners(0);
  /** Each event is named by `keyOf` a solution whose stored data may have changed. */
  readonly changes = new EventEmitter<Record<string, []>>().setMaxListeners(0);
  readonly locks = new Locks();
  readonly schedule: Schedule;
  readonly rollbacks: Rollbacks;
  /** Of the store's commits. */
  readonly backoff: Backoff;
  isCommitting = false;
  private readonly open = new Map<Transaction, Lock>();

  constructor(
    private readonly state: State,
    private readonly context: PartitionContext,
    private readonly steady: SteadyClock
  ) {
    this.backoff = new Backoff(context.clock);
    this.schedule = new Schedule(state, this.locks, context.clock);
    this.rollbacks = new Rollbacks(state, context, this.locks, (scope) => {
      this.announce(scope);
      this.events.emit('rolledBack', scope, state);
    });
  }

  begin(scope: Scope | undefined): Transaction {
    const transaction = new Transaction(this.state, this.context, this.steady, (each) => !this.locks.has(each));
    this.open.set(transaction, this.locks.acquire(scope));
    return transaction;
  }

  abort(transaction: Transaction, afterOutage = false): void {
    this.rollbacks.add(transaction, afterOutage);
    this.end(transaction);
    // So that listeners let go of the state that is dropped.
    transaction.changed.forEach((_, hosted) => this.changes.emit(keyOf(scopeOf(hosted))));
  }

  /** Commits finished transactions, in their order. `meanwhile` is called once the store has been handed the writes. */
  async commit(transactions: readonly Transaction[], meanwhile?: () => void): Promise<Error | undefined> {
    this.isCommitting = true;
    try {
      const written = this.write(transactions);
      meanwhile?.();
      if (await written) {
        this.backoff.succeed();
        this.events.emit('committed');
      }
    } catch (error) {
      this.backoff.fail(error);
      this.context.log.error({ err: error }, 'A commit failed, so what it changed is read again from the store');
      transactions.forEach((transaction) => this.abort(transaction, this.backoff.failures > 1));
      return error as Error;
    } finally {
      this.isCommitting = false;
    }
    for (const transaction of transactions) {
      this.end(transaction);
      transaction.changed.forEach((_, hosted) => this.announce(scopeOf(hosted)));
      transaction.followUps.forEach((followUp) => followUp());
    }
    paceCollections(this.context.memory.limitBytes);
    return undefined;
  }

  /** Returns whether there was anything to write. */
  private async write(transactions: readonly Transaction[]): Promise<boolean> {
    const { store, share } = this.context;
    const writes = transactions.flatMap((transaction) => transaction.writes);
    if (writes.some((write) => 'kind' in write && (write.kind === 'solution' || write.kind === 'secret'))) {
      this.state.edition += 1;
    }
    if (share) {
      return share.commit(transactions, writes);
    }
    await (writes.length > 0 && store.commit(writes));
    return writes.length > 0;
  }

  private end(transaction: Transaction): void {
    const lock = this.open.get(transaction) as Lock;
    this.open.delete(transaction);
    transaction.releaseMemory();
    this.locks.release(lock);
    if (lock.scope && transaction.changed.size === 0) {
      this.schedule.review(lock.scope);
    }
  }

  private announce(scope: Scope): void {
    if (!this.locks.has(scope)) {
      this.state.recount(scope);
    }
    this.schedule.review(scope);
    this.changes.emit(keyOf(scope));
  }
}
