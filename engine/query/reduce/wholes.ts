import type { Allowance } from '../../results/allowance';
import { combineResults, wholeOf } from '../../results/combine';
import { Joining } from '../../results/joining';
import type { StreamResult } from '../../results/result';
import { checkWorkingEntries } from '../refusals';

/**
 * The results of one group and period as one, even if an edit has kept them apart, since the values that it left alone
 * still add up. `Doubts` withholds the others.
 */
export function asOne(results: readonly StreamResult[]): StreamResult[] {
  return results.length > 1 ? [combineResults(results)] : [...results];
}

/** Gathers the open sessions and the results of each group and period, until all are in. */
export class Wholes {
  private readonly joinings = new Map<string, Joining>();

  constructor(private readonly memory: Allowance) {}

  /** Returns false for a result that is a whole by itself, and is not kept. */
  gather(result: StreamResult): boolean {
    const whole = wholeOf(result);
    if (whole === undefined) {
      return false;
    }
    const joining = this.joinings.get(whole) ?? new Joining();
    checkWorkingEntries(this.joinings.set(whole, joining).size, 'results at once');
    this.memory.give(joining.bytes);
    joining.add(result);
    this.memory.take(joining.bytes);
    return true;
  }

  /** Whether another part of its whole has been gathered. */
  awaits(result: StreamResult): boolean {
    return this.joinings.size > 0 && this.joinings.has(wholeOf(result) ?? '');
  }

  *combined(): Generator<StreamResult> {
    for (const [whole, joining] of this.joinings) {
      this.joinings.delete(whole);
      this.memory.give(joining.bytes);
      yield* asOne(joining.results());
    }
  }
}
