import type { Hosted } from '../../partition/hosted';
import { type DecodedBlock, readLedger, rejectedLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { encode } from '../../store/encoding';
import type { BlockQuery, Store } from '../../store/store';
import { type SavedRejection, savedClaimsOf } from '../../streams/rejected/saved-rejection';
import { releaseHolds } from '../../streams/rejected/settling';
import type { Stream } from '../../streams/stream';
import type { Remainder } from '../clearing';
import { markAsLeft } from '../kept/resending';

const SLICE_ITEMS = 5000;
const SLICE_BLOCKS = 500;

/** An event that has left the list leaves a gap, so that the others keep their numbers. */
type RejectedBlock = Array<SavedRejection | null>;

interface Withdrawal extends Pick<Remainder, 'range' | 'isWanted'> {
  fate: 'resent' | 'dismissed' | 'dropped';
  /** The slice ends once it has taken so many. */
  enough?: number;
}

export function readRejectedBlocks(
  store: Store,
  hosted: Hosted,
  stream: Stream,
  query?: BlockQuery
): AsyncGenerator<DecodedBlock<RejectedBlock>> {
  return readLedger<RejectedBlock>(store, hosted, rejectedLedger(stream), query);
}

/** Takes some events out of a block, and clears it of the settled ones. A block with none left is dropped. */
export function takeFromBlock(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  { first, content, ...head }: DecodedBlock<RejectedBlock>,
  isWanted: (number: number) => boolean
): SavedRejection[] {
  const { waiting } = stream.record;
  const ledger = hosted.ledger(rejectedLedger(stream));
  const [taken, replaced]: [SavedRejection[], SavedRejection[]] = [[], []];
  const rest = content.map((saved, offset) => {
    if (waiting.settled.has(first + offset)) {
      waiting.forget(first + offset);
      replaced.push(...(saved ? [saved] : []));
    } else if (saved && isWanted(first + offset)) {
      taken.push(saved);
    } else {
      return saved;
    }
    return null;
  });
  markAsLeft(transaction, hosted, stream, replaced, 'replaced');
  if (rest.every((saved) => saved === null)) {
    transaction.write({ type: 'dropBlock', ledger, last: head.last });
  } else if (rest.some((saved, offset) => saved !== content[offset])) {
    transaction.write({ type: 'putBlock', ledger, ...head, content: encode(rest) });
  }
  return taken;
}

/** Takes the next slice of the wanted events off the list. No earlier command of the commit may have done so. */
export async function withdraw(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  { range, isWanted, fate, enough = Infinity }: Withdrawal
): Promise<SavedRejection[]> {
  const context = transaction.streamContext(hosted);
  const taken: SavedRejection[] = [];
  let [items, blocks, reached] = [0, 0, range.before];
  for await (const block of readRejectedBlocks(transaction.context.store, hosted, stream, { ...range })) {
    taken.push(...takeFromBlock(transaction, hosted, stream, block, isWanted));
    if ((items += block.count) >= SLICE_ITEMS || ++blocks >= SLICE_BLOCKS || taken.length >= enough) {
      reached = block.last;
      break;
    }
  }
  range.after = reached;
  for (const saved of taken) {
    stream.record.waiting.remove(saved.ticket ?? null, fate);
    if (fate !== 'resent') {
      releaseHolds(stream, savedClaimsOf(saved), saved.ticket ?? null, context);
    }
  }
  markAsLeft(transaction, hosted, stream, fate === 'resent' ? [] : taken, 'dismissed');
  return taken;
}

/** How many of a stream's rejected events are in its list. */
export async function countWaiting(store: Store, hosted: Hosted, stream: Stream): Promise<number> {
  const { totals, settled } = stream.record.waiting;
  if (totals.waiting !== null) {
    return totals.waiting;
  }
  const name = rejectedLedger(stream);
  const uncommitted = hosted.ledgerEnd(name) - ((await store.ledgers(hosted.record.uid)).get(name) ?? 0);
  let count = uncommitted - settled.size;
  for await (const { content } of readRejectedBlocks(store, hosted, stream)) {
    count += content.filter((saved) => saved !== null).length;
  }
  return count;
}
