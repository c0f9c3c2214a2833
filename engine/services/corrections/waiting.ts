import type { Hosted } from '../../partition/hosted';
import { rejectedLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import type { Store } from '../../store/store';
import type { SavedRejection } from '../../streams/rejected/saved-rejection';
import type { Stream } from '../../streams/stream';
import { readRejectedBlocks, withdraw } from '../rejected/rejected-ledger';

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
