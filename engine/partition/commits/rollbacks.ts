import { Problem } from '../../model/api/problem';
import type { Store } from '../../store/store';
import { Backoff } from '../backoff';
import { type Holds, type HostContext, Hosted, type SolutionRecord } from '../hosted';
import { readRecords } from '../records';
import { ENGINE_SCOPE, type Scope, keyOf, scopeOf } from '../scope';
import type { State } from '../state';
import { SlicedTask, TimeSlice } from '../tasks/sliced-task';
import type { Transaction } from '../transaction';

import type { Lock, Locks } from './locks';

/** What has to be read again for one scope. */
interface Rollback {
  scope: Scope;
  lock: Lock;
  backoff: Backoff;
  task: SlicedTask | undefined;
  /** Without it, only the ends of the solution's ledgers are in doubt. */
  solution?: {
    /** As it was last known to be stored. */
    before: SolutionRecord | undefined;
    /** The store may hold either of two, if one was deleted and another made under its name. */
    uids: Set<string>;
    holds: Holds | undefined;
  };
}

/** The store's logs, read so that the task pauses whenever its slice is over. */
function paced(store: Store, task: SlicedTask): Pick<Store, 'log' | 'chunks'> {
  async function* pausing<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    for await (const item of items) {
      yield item;
      await (task.isOverdue && task.pause());
    }
  }
  return { log: (...query) => pausing(store.log(...query)), chunks: (stateId) => pausing(store.chunks(stateId)) };
}

/**
 * Undoes transactions that failed, or whose commit may have. Journals keep no undo log, so each solution that one
 * has changed is read again from the store. It stays locked meanwhile, and all others go on.
 */
export class Rollbacks {
  private readonly pending = new Map<string, Rollback>();

  constructor(
    private readonly state: State,
    private readonly context: HostContext,
    private readonly locks: Locks,
    private readonly onDone: (scope: Scope) => void
  ) {}

  /** When it next has something to do. */
  get dueMs(): number {
    let restMs = Infinity;
    this.pending.forEach(({ backoff }) => (restMs = Math.min(restMs, backoff.restMs)));
    return restMs === 0 ? -Infinity : this.context.clock.nowMs() + restMs;
  }

  /**
   * Locks what the transaction has changed. `afterOutage`: the store has been away for a while, so producers have a
   * backlog, and sessions wait for it as they do after a restart.
   */
  add({ changed, writes }: Transaction, afterOutage = false): void {
    for (const [hosted, before] of changed) {
      const rollback = this.rollbackOf(scopeOf(hosted));
      rollback.solution ??= { before, uids: new Set(), holds: afterOutage ? undefined : hosted.holds };
      rollback.solution.uids.add(hosted.record.uid);
    }
    const ledgerOwners = new Set(writes.flatMap((write) => ('ledger' in write ? write.ledger.owner : [])));
    for (const hosted of ledgerOwners.size > 0 ? this.state.solutions.values() : []) {
      if (ledgerOwners.has(hosted.record.uid)) {
        this.rollbackOf(scopeOf(hosted));
      }
    }
    if (writes.some((write) => 'kind' in write && (write.kind === 'token' || write.kind === 'secret'))) {
      this.rollbackOf(ENGINE_SCOPE);
    }
  }

  /** Gives them one slice between them. No commit may be under way. */
  async advance(): Promise<void> {
    const slice = new TimeSlice(this.context.clock);
    for (const rollback of [...this.pending.values()].filter(({ backoff }) => backoff.restMs === 0)) {
      const task = (rollback.task ??= new SlicedTask((own) => this.attempt(rollback, own)));
      await task.runIn(slice);
      rollback.task = task.isDone ? undefined : task;
    }
  }

  private rollbackOf(scope: Scope): Rollback {
    const rollback = this.pending.get(keyOf(scope)) ?? {
      scope,
      lock: this.locks.acquire(scope),
      backoff: new Backoff(this.context.clock),
      task: undefined,
    };
    this.pending.set(keyOf(scope), rollback);
    return rollback;
  }

  private async attempt(rollback: Rollback, task: SlicedTask): Promise<void> {
    const { scope, lock, backoff } = rollback;
    try {
      await this.readAgain(rollback, task);
    } catch (error) {
      backoff.fail(error);
      this.context.log.error({ err: error, ...scope }, 'The store could not be read');
      return this.locks.fail(lock, new Problem(503, `The engine cannot read its store: ${backoff.cause}`));
    }
    this.pending.delete(keyOf(scope));
    this.locks.release(lock);
    this.onDone(scope);
  }

  private async readAgain({ scope, solution, backoff }: Rollback, task: SlicedTask): Promise<void> {
    const { state, context } = this;
    const { store } = context;
    if (scope.solution === undefined) {
      return state.readAccess(store);
    }
    if (!solution) {
      const hosted = state.hosted(scope.org, scope.solution);
      hosted.ledgerEnds = await store.ledgers(hosted.record.uid);
      return;
    }
    // An empty one stands in, so that the state never takes its memory twice, and its connectors are not removed.
    state.replace(scope, solution.before && new Hosted(solution.before, context));
    await (task.isOverdue && task.pause());
    let hosted: Hosted | undefined;
    for (const uid of solution.uids) {
      const [record] = await readRecords(store, 'solution', uid);
      hosted ??= record && (await Hosted.load(record, context, paced(store, task)));
    }
    if (solution.holds && backoff.failures < 2) {
      hosted?.keepHolds(solution.holds);
    }
    state.replace(scope, hosted);
    state.recount(scope);
  }
}
