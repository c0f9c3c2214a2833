import type { Transaction } from '../../../partition/transaction';
import { msToNanos } from '../../../time/instant';
import { asRejection } from '../../../values/errors';

import type { Draft } from './draft';

const REPORTS_PER_COMMIT = 2000;

/** Input waits while a commit catches up, so what is more than this is read beforehand. */
const SHORT_TAIL = 5000;
const MAX_CATCH_UPS = 10;

export interface TableKey {
  table: string;
  key: string;
}

/** Hears of each commit, within it. */
interface TransferHooks {
  /** It may refuse. */
  before?(transaction: Transaction): void;
  after?(transaction: Transaction, slice: { keys: number; taken: number; isLast: boolean }): void;
}

/**
 * Gives the topology what a draft has found for some keys, in several commits. Each first takes the results that have
 * been stored meanwhile, so that it brings in no revision that has since been replaced.
 */
export async function transfer(draft: Draft, keys: Iterator<TableKey>, hooks: TransferHooks = {}): Promise<void> {
  const { site } = draft;
  for (let isLast = false; !isLast;) {
    for (let round = 0; round < MAX_CATCH_UPS && (await draft.catchUp()) > SHORT_TAIL;) {
      round += 1;
    }
    isLast = await site.run(async (transaction) => {
      await draft.catchUp();
      hooks.before?.(transaction);
      transaction.touch(site.hosted);
      const slice = { keys: 0, taken: 0, isLast: false };
      for (let reports = 0; reports < REPORTS_PER_COMMIT && !slice.isLast;) {
        const next = keys.next();
        if (next.done) {
          slice.isLast = true;
        } else {
          const { offered, taken } = transferKey(draft, next.value, msToNanos(transaction.nowMs));
          reports += Math.max(1, offered);
          slice.keys += 1;
          slice.taken += taken;
        }
      }
      hooks.after?.(transaction, slice);
      return slice.isLast;
    });
  }
}

function transferKey(draft: Draft, { table, key }: TableKey, now: bigint): { offered: number; taken: number } {
  const { reports } = draft.site.topology;
  const found = draft.reports.tableNamed(table)?.reportsOf(key) ?? [];
  // If what the draft found has been withdrawn since, the key is still vacant.
  reports.notes.setVacancy(table, key, draft.reports.notes.vacancyAt(table, key));
  try {
    return { offered: found.length, taken: found.length > 0 ? reports.absorb(table, key, found, now) : 0 };
  } catch (error) {
    draft.countRejection(asRejection(error).message);
    return { offered: found.length, taken: 0 };
  }
}
