import { withoutStacks } from '../../values/errors';
import { Problem } from '../../model/api/problem';

import { watchHeap } from './heap';
import type { Transaction } from '../transaction';

const MIB = 1024 * 1024;
const MAX_OUTPUT_BYTES = 512 * MIB;

/** A command gives up after it has changed things, so its whole commit is dropped and the state is read again. */
export class Overrun extends Error {
  readonly problem: Problem;

  constructor(excess: string, remedy: string) {
    super(`a request ${excess}`);
    this.problem = new Problem(413, `This request ${excess}. ${remedy}`);
  }
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Gives the function to call between a request's events, whose cost only the definition knows. Time is the processor's,
 * so that a busy or paused machine refuses nothing.
 */
export function watchRequest(
  transaction: Transaction,
  remedy = 'Nothing of it was taken; send it in smaller parts.'
): () => void {
  // A stack would keep the dropped state in memory.
  const overrun = (excess: string): Overrun => withoutStacks(() => new Overrun(excess, remedy));
  const { maxRequestTime } = transaction.context.settings;
  let startMs: number | undefined;
  return watchHeap((isFull) => {
    if (isFull) {
      throw overrun('needs more memory than the engine has left');
    }
    if (transaction.appendedBytes > MAX_OUTPUT_BYTES) {
      throw overrun(`gives more than ${MAX_OUTPUT_BYTES / MIB} MiB of results`);
    }
    if (processorMs() - (startMs ??= processorMs()) > maxRequestTime) {
      throw overrun(`holds the engine for more than ${maxRequestTime / 1000} s`);
    }
  });
}
