import { setImmediate as nextTurn } from 'node:timers/promises';

import { OUTCOME_UNKNOWN, Problem } from '../../model/api/problem';
import type { Context } from '../context';
import { Overrun } from '../memory/overrun';
import type { State } from '../state';
import { SlicedTask, TimeSlice } from '../tasks/sliced-task';
import type { Transaction } from '../transaction';

import { type CommandOptions, CommandQueue, type Lane } from './command-queue';
import type { Committer } from './committer';
import { refusalOf } from './refusals';

/** For each organisation. Small enough that a few senders fill two commits, so that one's are read while the other syncs. */
const MAX_SHARED_BYTES = 1024 * 1024;
const MAX_SHARED_COMMANDS = 500;

/** It must throw any refusal before it changes anything. */
export type Command<Answer> = (transaction: Transaction) => Answer | Promise<Answer>;

export interface Queued extends CommandOptions {
  command: Command<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** What is left of an organisation's part of one commit. */
interface Quota {
  bytes: number;
  commands: number;
}

/** Commands of one lane, in one transaction. */
interface Run {
  transaction: Transaction;
  task: SlicedTask;
  commands: Queued[];
  hasFailed: boolean;
}

function notStored({ message }: Error): Problem {
  return new Problem(
    503,
    `The change could not be stored: ${message}. It is safe to retry with the same Idempotency-Key.`,
    OUTCOME_UNKNOWN
  );
}

/** Applies queued commands. Each organisation gets a slice of time for each commit, and a long command takes several. */
export class CommandRunner {
  readonly queue: CommandQueue<Queued>;
  private readonly paused = new Map<Lane<Queued>, Run>();

  constructor(
    private readonly state: State,
    private readonly context: Context,
    private readonly committer: Committer
  ) {
    this.queue = new CommandQueue(context.settings);
  }

  get hasWork(): boolean {
    return (
      this.paused.size > 0 ||
      (this.queue.length > 0 && [this.queue.unscoped, ...this.lanesByOrg().flat()].some((lane) => this.canRun(lane)))
    );
  }

  async run(): Promise<void> {
    await this.runAndCommit(this.lanesByOrg());
    if (this.canRun(this.queue.unscoped)) {
      // Reads that have waited for the last commit go first.
      await nextTurn();
      await this.runAndCommit([[this.queue.unscoped]]);
    }
  }

  prepareAhead(): void {
    if (this.committer.isCommitting) {
      this.queue.prepare(this.state);
    }
  }

  /** Answers the commands that wait for a rollback which cannot read the store. */
  refuseStranded(): void {
    for (const lane of this.committer.locks.isEmpty ? [] : [this.queue.unscoped, ...this.lanesByOrg().flat()]) {
      const fault = lane.waiting.length > 0 && this.committer.locks.faultIn(lane.scope);
      while (fault && lane.waiting.length > 0) {
        this.queue.take(lane).reject(fault);
      }
    }
  }

  private lanesByOrg(): Array<Array<Lane<Queued>>> {
    return this.queue.lanesByOrg((lane) => this.paused.has(lane));
  }

  private canRun({ scope, waiting: [first] }: Lane<Queued>): boolean {
    const { locks } = this.committer;
    return first !== undefined && !first.ready && (scope ? !locks.has(scope) : locks.isEmpty);
  }

  private async runAndCommit(lanesByOrg: ReadonlyArray<ReadonlyArray<Lane<Queued>>>): Promise<void> {
    const finished: Run[] = [];
    for (const lanes of lanesByOrg) {
      const slice = new TimeSlice(this.context.clock);
      const quota = { bytes: MAX_SHARED_BYTES, commands: MAX_SHARED_COMMANDS };
      for (const lane of lanes) {
        const run = this.paused.get(lane) ?? (this.canRun(lane) ? this.start(lane, quota) : undefined);
        if (!run) {
          continue;
        }
        await run.task.runIn(slice);
        this.queue.sendToBack(lane);
        this.paused.delete(lane);
        if (!run.task.isDone) {
          this.paused.set(lane, run);
        } else if (!run.hasFailed) {
          finished.push(run);
        }
        if (slice.isOver || quota.bytes <= 0 || quota.commands <= 0) {
          break;
        }
      }
    }
    const transactions = finished.map(({ transaction }) => transaction);
    const error = finished.length > 0 && (await this.committer.commit(transactions, () => this.prepareAhead()));
    if (error) {
      finished.forEach(({ commands }) => commands.forEach(({ reject }) => reject(notStored(error))));
    }
  }

  private start(lane: Lane<Queued>, quota: Quota): Run {
    const transaction = this.committer.begin(lane.scope);
    const task = new SlicedTask(() => this.apply(lane, run, quota).catch((error) => this.abandon(lane, run, error)));
    const run: Run = { transaction, task, commands: [], hasFailed: false };
    // Nothing else could go on while a transaction with no scope was paused.
    transaction.task = lane.scope && task;
    return run;
  }

  private async apply(lane: Lane<Queued>, { transaction, task, commands }: Run, quota: Quota): Promise<void> {
    const mayFollow = (last: Queued, next: Queued | undefined): boolean =>
      !last.alone && next !== undefined && !next.alone && !next.ready && quota.bytes > 0 && quota.commands > 0;
    let queued: Queued;
    do {
      const { command, resolve, reject, bytes = 0 } = (queued = this.queue.take(lane));
      commands.push(queued);
      quota.bytes -= bytes;
      quota.commands -= 1;
      transaction.readClocks();
      try {
        const answer = await command(transaction);
        await transaction.settle();
        transaction.afterCommit(() => resolve(answer));
      } catch (error) {
        const refusal = refusalOf(error);
        if (!refusal) {
          throw error;
        }
        // A refusal may rest on what an earlier command of this transaction did.
        transaction.afterCommit(() => reject(refusal));
      }
    } while (mayFollow(queued, lane.waiting[0]) && !task.isOverdue);
    transaction.finish();
  }

  /** The last command has failed halfway. Those before it are not to blame, and run again after the rollback. */
  private abandon({ scope }: Lane<Queued>, run: Run, error: Error): void {
    const { log } = this.context;
    run.hasFailed = true;
    this.committer.abort(run.transaction);
    if (error instanceof Overrun) {
      log.warn({ org: scope?.org, solution: scope?.solution }, `A request is rolled back: ${error.message}`);
    } else {
      log.error(
        { err: error, org: scope?.org, solution: scope?.solution },
        'A command failed, so what it changed is read again from the store'
      );
    }
    run.commands.pop()?.reject(error instanceof Overrun ? error.problem : notStored(error));
    this.queue.putBack(scope, run.commands);
  }
}
