import { Problem } from '../../model/api/problem';
import { withoutStacks } from '../../values/errors';
import { refusalOf } from '../commits/refusals';
import type { Hosted } from '../hosted';
import type { Transaction } from '../transaction';

import { watchHeap } from './heap';
import { MIB } from './limits';

const MAX_OUTPUT_BYTES = 512 * MIB;

/** A command is refused after it has changed things, so its solution is rolled back. */
export class Overrun extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** For a `catch` round work that changes state: a refusal from within it needs a rollback like any other error. */
export function asOverrun(error: unknown): unknown {
  const refusal = refusalOf(error);
  // A stack would keep the dropped state in memory.
  return refusal ? withoutStacks(() => new Overrun(refusal)) : error;
}

export interface RequestLimits {
  /** What the user can do about a refusal. */
  remedy?: string;
  /** Its size is not the sender's choice, so it takes the time that it needs. */
  isUntimed?: boolean;
}

/** Holds a request to its limits while it changes a solution. Only the definition knows what its events cost. */
export class RequestWatch {
  /** To be called between events. It looks only every few milliseconds. */
  readonly betweenEvents = watchHeap((isHeapFull) => this.look(isHeapFull));
  private firstLack: number | undefined;
  private startMs: number | undefined;

  constructor(
    private readonly transaction: Transaction,
    private readonly hosted: Hosted,
    private readonly limits: RequestLimits
  ) {}

  /** Lets others have the loop, once what it has taken so far is counted. */
  pause(): Promise<void> {
    this.look(false);
    return this.transaction.pause();
  }

  /**
   * A table grows in steps, so any request can be the one that takes it past the room. That one is let through, and
   * the next is refused before it starts. Only one that goes on growing is dropped.
   */
  private get needsTooMuch(): boolean {
    const room = this.transaction.countGrowth(this.hosted);
    if (room >= 0) {
      return false;
    }
    this.firstLack ??= room;
    return this.firstLack - room > this.transaction.context.memory.slackBytes;
  }

  private look(isHeapFull: boolean): void {
    const { appendedBytes, processorMs, context } = this.transaction;
    const { maxRequestTime } = context.settings;
    if (isHeapFull || this.needsTooMuch) {
      this.overrun('needs more memory than the engine has left');
    }
    if (appendedBytes > MAX_OUTPUT_BYTES) {
      this.overrun(`gives more than ${MAX_OUTPUT_BYTES / MIB} MiB of results`);
    }
    // Time is the processor's, so that a busy or paused machine refuses nothing.
    if (!this.limits.isUntimed && processorMs - (this.startMs ??= processorMs) > maxRequestTime) {
      this.overrun(`holds the engine for more than ${maxRequestTime / 1000} s`);
    }
  }

  private overrun(excess: string): never {
    const { remedy = 'Nothing of it was taken; send it in smaller parts.' } = this.limits;
    throw asOverrun(withoutStacks(() => new Problem(413, `This request ${excess}. ${remedy}`)));
  }
}
