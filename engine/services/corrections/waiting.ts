import type { Hosted } from '../../partition/hosted';
import { rejectedLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import type { Store } from '../../store/store';
import { type SavedRejection, savedClaimsOf } from '../../streams/rejected/saved-rejection';
import { holderOf, withdrawRejection } from '../../streams/rejected/settling';
import type { Stream } from '../../streams/stream';
import { readRejectedBlocks, withdraw } from '../rejected/rejected-ledger';

import type { Bench } from './bench';
import { inSlices } from './cells';
import type { Outcome } from './job-book';

/** What waits in a stream's list of rejected events, each with its number in that list. */
export async function* waitingIn(
  store: Store,
  hosted: Hosted,
  stream: Stream
): AsyncGenerator<Array<[number, SavedRejection]>> {
  for await (const { first, content } of readRejectedBlocks(store, hosted, stream)) {
    yield content.flatMap((saved, offset): Array<[number, SavedRejection]> =>
      saved && !stream.record.waiting.settled.has(first + offset) ? [[first + offset, saved]] : []
    );
  }
}

/** Takes these off the list, and gives them a slice at a time. */
export async function* takeOffList(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  numbers: ReadonlySet<number>,
  fate: 'resent' | 'dismissed'
): AsyncGenerator<SavedRejection[]> {
  const range = { after: 0, before: hosted.ledgerEnd(rejectedLedger(stream)) + 1 };
  while (numbers.size > 0 && range.after + 1 < range.before) {
    yield withdraw(transaction, hosted, stream, { range, isWanted: (number) => numbers.has(number), fate });
  }
}

/** The numbers of the events that no longer wait in a list, and those that are to wait there from now on. */
export interface ListAmendment {
  places: ReadonlySet<number>;
  rejected: readonly SavedRejection[];
}

/** On a copy it only counts. The ids of those that leave have counted from now on. */
export async function amendList(
  bench: Bench,
  stream: Stream,
  { places, rejected }: ListAmendment,
  counts: Outcome['counts']
): Promise<void> {
  const { transaction, hosted, context } = bench;
  counts.cleared += places.size;
  counts.rejected += rejected.length;
  if (!transaction) {
    return;
  }
  for await (const taken of takeOffList(transaction, hosted, stream, places, 'resent')) {
    await inSlices(bench, taken, (saved) => {
      withdrawRejection(stream, saved.functionId ?? null);
      savedClaimsOf(saved).forEach((claim) =>
        holderOf(stream, claim)?.reclaim(claim[1], saved.ticket ?? null, context)
      );
    });
  }
  await inSlices(bench, rejected, (saved) => {
    const tally = stream.steps.find(({ id }) => id === saved.functionId)?.tally;
    (tally ?? stream.record).rejected += 1;
    if (tally) {
      tally.in += 1;
    }
    transaction.touch(hosted).keepRejection(stream.name, saved);
  });
}
