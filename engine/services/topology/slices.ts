import { setImmediate } from 'node:timers/promises';

import type { Sliced } from '../../topology/sliced';

const COST_PER_SLICE = 5000;

/** Lets other things run now and then. */
export async function inSlices<Outcome>(work: Sliced<Outcome>): Promise<Outcome> {
  for (let cost = 0; ;) {
    const step = work.next();
    if (step.done) {
      return step.value;
    }
    cost += step.value;
    if (cost >= COST_PER_SLICE) {
      cost = 0;
      await setImmediate();
    }
  }
}
