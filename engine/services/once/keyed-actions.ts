import { OUTCOME_UNKNOWN, Problem } from '../../model/api/problem';
import { refusalOf } from '../../partition/commits/refusals';
import type { Runtime } from '../../partition/runtime';
import { ENGINE_SCOPE } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';

import { type KeptAnswer, earlierAction, keepAnswer, noteBegun, withdrawBegun } from './receipts';

export interface KeyedRequest {
  /** Stands for the key, its caller and its route. */
  id: string;
  digest: string;
  /** Carrying it out twice does no harm, so one that was interrupted can be run again. */
  isRepeatable: boolean;
}

/** A request that is being carried out. Its copies wait until one of these has been called. */
export interface Attempt {
  succeed(answer: KeptAnswer): Promise<void>;
  /** Gives the error to answer with. */
  fail(error: unknown): Promise<unknown>;
}

function interrupted(): Problem {
  const detail = 'The engine was interrupted while it did this, and has no answer so far.';
  return new Problem(409, detail, OUTCOME_UNKNOWN);
}

/**
 * Carries each action out at most once for its Idempotency-Key. An action may take many commits, so its beginning is
 * committed before it and its answer after it. Whatever stops between the two is reported as unknown.
 */
export class KeyedActions {
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(private readonly runtime: Runtime) {}

  /** Gives the answer of an earlier copy, or else the attempt to make. */
  async begin(request: KeyedRequest): Promise<KeptAnswer | Attempt> {
    const { id, digest, isRepeatable } = request;
    const release = await this.lock(id);
    try {
      const earlier = await earlierAction(this.runtime.context, id);
      if (earlier?.digest && earlier.digest !== digest) {
        throw new Problem(422, 'This Idempotency-Key has been used on this route with another request');
      }
      if (earlier?.answer) {
        release();
        return earlier.answer;
      }
      if (earlier && !(isRepeatable && earlier.digest)) {
        throw interrupted();
      }
      if (!earlier) {
        await this.commit((transaction) => noteBegun(transaction, id, digest));
      }
      return {
        succeed: async (answer) => {
          // The caller gets its answer even if that cannot be kept.
          await this.tryToCommit((transaction) => keepAnswer(transaction, id, answer));
          release();
        },
        fail: (error) => this.explain(id, error, earlier !== undefined).finally(release),
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  /** A refusal frees the key, so that the request can be sent again once its cause has passed. */
  private async explain(id: string, error: unknown, wasInterrupted: boolean): Promise<unknown> {
    const refusal = refusalOf(error);
    if (!refusal || refusal.extensions.outcome) {
      return error;
    }
    if (wasInterrupted) {
      // What refuses it may be the first copy's own work.
      return interrupted();
    }
    const isFree = await this.tryToCommit((transaction) => withdrawBegun(transaction, id));
    return isFree ? refusal : new Problem(refusal.status, refusal.message, OUTCOME_UNKNOWN);
  }

  private async lock(id: string): Promise<() => void> {
    while (this.underWay.has(id)) {
      await this.underWay.get(id);
    }
    let wake: () => void;
    this.underWay.set(id, new Promise((resolve) => (wake = resolve)));
    return () => {
      this.underWay.delete(id);
      wake();
    };
  }

  private commit(change: (transaction: Transaction) => void): Promise<void> {
    return this.runtime.run(change, { scope: ENGINE_SCOPE });
  }

  /** Whether it was stored. The runtime logs why not. */
  private tryToCommit(change: (transaction: Transaction) => void): Promise<boolean> {
    return this.commit(change).then(
      () => true,
      () => false
    );
  }
}
