import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { Problem } from '../model/api/problem';
import type { ActionAnswer } from '../model/api/sessions';
import { SECOND_MS } from '../model/duration';
import type { Store } from '../store/store';

import type { Chore } from './chore';
import { type CommandOptions, CommandQueue } from './command-queue';
import type { Context } from './context';
import { Overrun } from './memory/overrun';
import { refusalOf } from './refusals';
import { State } from './state';
import { SteadyClock } from './steady-clock';
import { Transaction } from './transaction';

const MAX_GATHERING_TURNS = 3;
const MAX_BACKOFF_MS = 30 * SECOND_MS;

/** Timers follow a clock that does not jump, so the wall clock is looked at this often. */
const MAX_SLEEP_MS = SECOND_MS;

/** It must throw any Problem before it changes anything. */
export type Command<Answer> = (transaction: Transaction) => Answer | Promise<Answer>;

interface Queued extends CommandOptions {
  command: Command<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

interface Events {
  committed: [];
  /** The job's id within the solution with that uid. */
  jobDone: [solutionUid: string, jobId: number, answer: ActionAnswer];
  solutionDeleted: [solutionUid: string];
  /** A commit failed, and this is what the store turned out to hold. */
  reloaded: [state: State];
  closing: [];
}

/** The loop: take commands, apply them to core, commit, answer. Chores take turns with commands. */
export class Runtime {
  readonly events = new EventEmitter<Events>().setMaxListeners(0);
  private readonly queue: CommandQueue<Queued>;
  private readonly chores: Chore[] = [];
  private loop: Promise<void> | undefined;
  private cancelAlarm = (): void => undefined;
  private failure: { cause: string; count: number; atMs: number; backoffMs: number } | undefined;
  private closing = false;
  private committing: { state: State; ended: Promise<void> } | undefined;

  private constructor(
    readonly context: Context,
    readonly steady: SteadyClock,
    private loading: Promise<State>
  ) {
    this.queue = new CommandQueue(context.settings);
  }

  /** `timekeeper` is the store whose steady time it follows, if not its own. */
  static async open(context: Context, timekeeper?: Store): Promise<Runtime> {
    const steady = await SteadyClock.open(context.clock, context.store, timekeeper);
    return new Runtime(context, steady, Promise.resolve(await State.load(context)));
  }

  /** Why the last commit failed, until one succeeds. */
  get trouble(): string | undefined {
    return this.failure?.cause;
  }

  get isClosing(): boolean {
    return this.closing;
  }

  /** For reading: it holds only what is durable. Ask again after each pause, since a failed commit replaces it. */
  state(): Promise<State> {
    return this.committing?.ended.then(() => this.loading) ?? this.loading;
  }

  /** It does not wait for a commit that is under way, and so may hold what that commit will fail to store. */
  latestState(): Promise<State> {
    return this.loading;
  }

  addChores(...chores: Chore[]): void {
    this.chores.push(...chores);
    this.wake();
  }

  /** Resolves once what the command changed is durable. */
  run<Answer>(command: Command<Answer>, options: CommandOptions = {}): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.refuseIfBusy(options);
      const { bytes, alone, ready, prepare } = options;
      this.queue.push({ bytes, alone, ready, prepare, command, resolve: resolve as Queued['resolve'], reject });
      this.prepareAhead();
      this.wake();
    });
  }

  /** Runs what is queued and what is due, and resolves when nothing is left. */
  async settle(): Promise<void> {
    this.wake();
    await this.loop;
  }

  /** Finishes the queued commands. Jobs go on after the next start. */
  async close(): Promise<void> {
    this.closing = true;
    this.events.emit('closing');
    await this.loop;
    this.cancelAlarm();
    await this.disposeState();
  }

  /** How much longer it leaves a failing store alone. A clock that is set back ends the rest, and does not prolong it. */
  private get restMs(): number {
    const { atMs = Infinity, backoffMs = 0 } = this.failure ?? {};
    const sinceMs = this.context.clock.nowMs() - atMs;
    return sinceMs < 0 ? 0 : Math.max(0, backoffMs - sinceMs);
  }

  private refuseIfBusy({ bytes }: CommandOptions): void {
    if (this.closing) {
      throw new Problem(503, 'The engine is stopping');
    }
    if (bytes !== undefined && this.queue.isFull) {
      throw new Problem(
        429,
        'Too many requests are waiting for the engine. Nothing of this one was taken; send it again.'
      );
    }
    if (bytes !== undefined && this.restMs > 0) {
      throw new Problem(503, `The engine cannot store anything just now: ${this.trouble}`);
    }
  }

  private wake(): void {
    this.loop ??= this.work();
  }

  private async work(): Promise<void> {
    let dueMs: number;
    do {
      await this.gather();
      if (this.queue.length > 0) {
        await this.runCommands(this.queue.take());
      }
      dueMs = this.closing ? Infinity : await this.runChores();
    } while (this.queue.length > 0 || dueMs <= this.context.clock.nowMs());

    this.loop = undefined;
    this.cancelAlarm();
    if (!this.closing) {
      const { clock } = this.context;
      this.cancelAlarm = clock.after(Math.min(dueMs - clock.nowMs(), MAX_SLEEP_MS), () => this.wake());
    }
  }

  /** Lets reads in. While more commands keep arriving, it waits a little for them to share the next commit. */
  private async gather(): Promise<void> {
    for (let turns = 0, known = -1; turns < MAX_GATHERING_TURNS && this.queue.length > known; turns++) {
      known = this.queue.length;
      await nextTurn();
    }
  }

  private prepareAhead(): void {
    if (this.committing) {
      this.queue.prepare(this.committing.state);
    }
  }

  private async runCommands(commands: readonly Queued[]): Promise<void> {
    try {
      await Promise.all(commands.flatMap(({ ready }) => ready ?? []));
      await this.transact(async (transaction) => {
        for (const { command, resolve, reject } of commands) {
          transaction.readClocks();
          try {
            const answer = await command(transaction);
            transaction.afterCommit(() => resolve(answer));
          } catch (error) {
            if (error instanceof Overrun) {
              reject(error.problem);
            }
            const refusal = refusalOf(error);
            if (!refusal) {
              throw error;
            }
            // A refusal may rest on what an earlier command of this commit did.
            transaction.afterCommit(() => reject(refusal));
          }
        }
      });
    } catch (error) {
      const detail = `The change could not be stored: ${(error as Error).message}. It is safe to retry with the same Idempotency-Key.`;
      commands.forEach(({ reject }) => reject(new Problem(503, detail)));
    }
  }

  /** Gives each chore that is due one slice. Returns when the next is due. */
  private async runChores(): Promise<number> {
    const { clock } = this.context;
    if (this.restMs > 0) {
      return clock.nowMs() + this.restMs;
    }
    try {
      const due = await this.dueChores();
      if (due.length > 0) {
        // Reads that have waited for the last commit go first.
        await nextTurn();
        await this.transact(async (transaction) => {
          for (const chore of due) {
            await chore.run(transaction);
          }
        });
      }
      const state = await this.loading;
      return Math.min(...this.chores.map((chore) => chore.dueMs(state, clock.nowMs())));
    } catch {
      return clock.nowMs() + (this.failure ? this.restMs : MAX_SLEEP_MS);
    }
  }

  private async transact(apply: (transaction: Transaction) => Promise<void>): Promise<void> {
    let endCommit = (): void => undefined;
    // A function of its own, so that nothing holds the failed state while it is read again.
    const attempt = async (): Promise<void> => {
      const state = await this.loading;
      const transaction = new Transaction(state, this.context, this.steady);
      await apply(transaction);
      this.committing = { state, ended: new Promise((resolve) => (endCommit = resolve)) };
      const committed = transaction.commit();
      this.prepareAhead();
      if (await committed) {
        this.failure = undefined;
        this.events.emit('committed');
      }
    };
    // While the store cannot be read, only the chores try it again.
    await this.loading.then(() => undefined);
    try {
      await attempt();
    } catch (error) {
      if (error instanceof Overrun) {
        this.context.log.warn(`The state is read again from the store, since ${error.message}`);
      } else {
        this.noteFailure(error, 'A commit failed, so the state is read again from the store');
      }
      this.committing = undefined;
      await this.reload().catch(() => undefined);
      throw error;
    } finally {
      this.committing = undefined;
      endCommit();
    }
  }

  private async dueChores(): Promise<Chore[]> {
    const state = await this.loading.catch(() => this.reload());
    const nowMs = this.context.clock.nowMs();
    return this.chores.filter((chore) => chore.dueMs(state, nowMs) <= nowMs);
  }

  private async disposeState(): Promise<void> {
    (await this.loading.catch(() => undefined))?.dispose();
  }

  /** Memory is ahead of the disk. */
  private reload(): Promise<State> {
    this.loading = this.disposeState()
      .then(() => State.load(this.context))
      .catch((error: Error) => {
        this.noteFailure(error, 'The store could not be read');
        throw new Problem(503, `The engine cannot read its store: ${error.message}`);
      });
    return this.loading.then((state) => {
      this.events.emit('reloaded', state);
      return state;
    });
  }

  private noteFailure(error: unknown, message: string): void {
    const count = (this.failure?.count ?? 0) + 1;
    const backoffMs = count === 1 ? 0 : Math.min(SECOND_MS * 2 ** (count - 2), MAX_BACKOFF_MS);
    this.failure = { cause: (error as Error).message, count, atMs: this.context.clock.nowMs(), backoffMs };
    this.context.log.error({ err: error }, message);
  }
}
