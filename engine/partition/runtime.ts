import { setImmediate as nextTurn } from 'node:timers/promises';

import { Problem } from '../model/api/problem';
import type { Store } from '../store/store';

import type { CommandOptions } from './commits/command-queue';
import { type Command, CommandRunner, type Queued } from './commits/command-runner';
import { Committer } from './commits/committer';
import type { Hosted } from './hosted';
import { type Scope, keyOf } from './scope';
import { State } from './state';
import { SteadyClock } from './steady-clock';
import type { BackgroundTask } from './tasks/background-task';
import { SURVEY_MS } from './tasks/schedule';
import { runTasks } from './tasks/task-runner';
import type { PartitionContext } from './transaction';

const MAX_GATHERING_TURNS = 3;

/** The loop: take commands, apply them to core, commit, answer. Background tasks and rollbacks take turns with commands. */
export class Runtime {
  readonly events: Committer['events'];
  private readonly committer: Committer;
  private readonly commands: CommandRunner;
  /** What queued commands wait for. */
  private readonly awaited = new Set<Promise<unknown>>();
  private loop: Promise<void> | undefined;
  private cancelAlarm = (): void => undefined;
  private closing = false;

  private constructor(
    readonly context: PartitionContext,
    readonly steady: SteadyClock,
    /** It waits for nothing, and so may hold half a request, or what a commit will fail to store. */
    readonly latestState: State
  ) {
    this.committer = new Committer(latestState, context, steady);
    this.commands = new CommandRunner(latestState, context, this.committer);
    this.events = this.committer.events;
  }

  /** `timekeeper` is the store whose steady time it follows, if not its own. */
  static async open(context: PartitionContext, timekeeper?: Store): Promise<Runtime> {
    const steady = await SteadyClock.open(context.clock, context.store, timekeeper);
    return new Runtime(context, steady, await State.load(context));
  }

  /** Why the last commit failed, until one succeeds. */
  get trouble(): string | undefined {
    return this.committer.backoff.cause;
  }

  get isClosing(): boolean {
    return this.closing;
  }

  /** Why a solution's background tasks failed, until they succeed. */
  troubleOf(scope: Scope): string | undefined {
    return this.committer.schedule.troubleOf(scope);
  }

  /**
   * For reading: all that it holds within the scope is durable. Ask again after each pause, since a request may then
   * be half applied, and a rollback replaces a solution.
   */
  async state(scope?: Scope): Promise<State> {
    await this.committer.locks.cleared(scope);
    return this.latestState;
  }

  /** For reading, like `state`. Throws a Problem if there is no such solution. */
  async hosted(org: number, solution: string): Promise<Hosted> {
    return (await this.state({ org, solution })).hosted(org, solution);
  }

  /** Calls the listener whenever what is stored of a solution may have changed. Returns the function that ends that. */
  onChange(scope: Scope, listener: () => void): () => void {
    const key = keyOf(scope);
    this.committer.changes.on(key, listener);
    return () => this.committer.changes.off(key, listener);
  }

  addTasks(...tasks: BackgroundTask[]): void {
    this.committer.schedule.add(tasks);
    this.wake();
  }

  /** Resolves once what the command changed is durable. */
  run<Answer>(command: Command<Answer>, options: CommandOptions = {}): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const refusal = this.closing ? new Problem(503, 'The engine is stopping') : this.refusalOf(options);
      if (refusal) {
        throw refusal;
      }
      const { scope, bytes, alone, ready, prepare } = options;
      const queued = { scope, bytes, alone, ready, prepare, command, resolve: resolve as Queued['resolve'], reject };
      this.commands.queue.push(queued);
      if (ready) {
        this.awaitReadiness(queued, ready);
      }
      this.commands.prepareAhead();
      this.wake();
    });
  }

  /** Why the loop turns the organisation's input away just now, if it does. */
  inputRefusal(org: number | undefined): Problem | undefined {
    if (this.commands.queue.isFullFor(org)) {
      const detail = 'Too many requests are waiting for the engine. Nothing of this one was taken; send it again.';
      return new Problem(429, detail);
    }
    return this.committer.backoff.restMs > 0
      ? new Problem(503, `The engine cannot store anything just now: ${this.trouble}`)
      : undefined;
  }

  /** Runs what is queued and what is due, and resolves when nothing is left. */
  async settle(): Promise<void> {
    this.committer.schedule.forget();
    this.wake();
    await this.loop;
  }

  /** Finishes the queued commands. Jobs go on after the next start. */
  async close(): Promise<void> {
    this.closing = true;
    this.events.emit('closing');
    await Promise.all(this.awaited);
    await this.loop;
    this.cancelAlarm();
    this.latestState.dispose();
  }

  private refusalOf({ scope, bytes }: CommandOptions): Problem | undefined {
    return this.committer.locks.faultIn(scope) ?? (bytes === undefined ? undefined : this.inputRefusal(scope?.org));
  }

  private awaitReadiness(queued: Queued, ready: Promise<unknown>): void {
    const awaited = Promise.allSettled([ready]).then(() => {
      this.awaited.delete(awaited);
      queued.ready = undefined;
      this.wake();
    });
    this.awaited.add(awaited);
  }

  private wake(): void {
    this.loop ??= this.work();
  }

  private async work(): Promise<void> {
    const { context, committer, commands } = this;
    const { clock } = context;
    let dueMs: number;
    do {
      await this.gather();
      await commands.run();
      await this.rollBack();
      if (!this.closing && committer.backoff.restMs === 0) {
        await runTasks(this.latestState, context, committer);
        await this.rollBack();
      }
      const { restMs } = committer.backoff;
      const tasksDueMs = this.closing ? Infinity : restMs > 0 ? clock.nowMs() + restMs : committer.schedule.dueMs;
      dueMs = Math.min(tasksDueMs, committer.rollbacks.dueMs);
    } while (commands.hasWork || dueMs <= clock.nowMs());

    this.loop = undefined;
    this.cancelAlarm();
    if (!this.closing) {
      this.cancelAlarm = clock.after(Math.min(dueMs - clock.nowMs(), SURVEY_MS), () => this.wake());
    }
  }

  private async rollBack(): Promise<void> {
    if (this.committer.rollbacks.dueMs < Infinity) {
      await this.committer.rollbacks.advance();
      this.commands.refuseStranded();
    }
  }

  /** Lets reads in. While more commands keep arriving, it waits a little for them to share the next commit. */
  private async gather(): Promise<void> {
    const { queue } = this.commands;
    for (let turns = 0, known = -1; turns < MAX_GATHERING_TURNS && queue.length > known; turns++) {
      known = queue.length;
      await nextTurn();
    }
  }
}
