import { type Batch, batchesOf, itemAt } from '../batch/batch';
import type { Item } from '../batch/item';
import { asRejection } from '../values/errors';

import type { Output } from './operator';

export type Outcome = 'passed' | 'filtered' | 'duplicate' | 'held';

/** Runs a function that takes whole items. */
export function rowByRow<Taken extends Item>(batch: Batch, out: Output, take: (item: Taken) => Outcome): void {
  for (const row of batch.rows) {
    const item = itemAt(batch, row) as Taken;
    let outcome: Outcome;
    try {
      outcome = take(item);
    } catch (error) {
      out.reject(batch, row, asRejection(error).message);
      continue;
    }
    if (outcome === 'passed') {
      [...batchesOf([item])].forEach((passed) => out.pass(passed));
    } else if (outcome === 'filtered') {
      out.countFiltered(1);
    } else if (outcome === 'duplicate') {
      out.dropCopy(batch, row);
    }
  }
}
