import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import { type BackgroundTask, perSolution } from '../../partition/tasks/background-task';
import type { Transaction } from '../../partition/transaction';
import { fromFormat1, isFormat1 } from '../../results/block/format-1';
import { checked, encode, isIntact } from '../../store/encoding';
import type { Block, LedgerId, Store } from '../../store/store';

const RESULTS_PER_SLICE = 5000;
const BLOCKS_PER_SLICE = 200;
const BYTES_PER_SLICE = 2 * 1024 * 1024;

interface Progress {
  name: string;
  /** The results from this number on are done. Undefined until the ledger has been looked at. */
  before?: number;
}

/**
 * Rewrites the blocks of format 1 that the start has left, those of streams with no aggregator, so that reads need not
 * convert them. It goes from the newest to the oldest, so a ledger is done exactly if its oldest block is.
 */
export function upgradeResults(): BackgroundTask {
  const pending = new WeakMap<Hosted, Progress[]>();
  const pendingIn = (hosted: Hosted): Progress[] => {
    const ledgers =
      pending.get(hosted) ??
      [...hosted.solution.streams.values()]
        .map((stream) => ({ name: resultsLedger(stream) }))
        .filter(({ name }) => hosted.ledgerEnd(name) > 0);
    pending.set(hosted, ledgers);
    return ledgers;
  };
  return perSolution(
    (hosted) => (pendingIn(hosted).length > 0 ? -Infinity : Infinity),
    async (transaction, hosted) => {
      const ledgers = pendingIn(hosted);
      const progress = ledgers[0] as Progress;
      const before = await upgradeSlice(transaction, hosted.ledger(progress.name), progress.before);
      transaction.afterCommit(() => (before === undefined ? ledgers.shift() : (progress.before = before)));
    }
  );
}

function isCurrent({ content }: Block): boolean {
  return isIntact(content) && !isFormat1(checked(content));
}

async function isDone(store: Store, ledger: LedgerId): Promise<boolean> {
  for await (const oldest of store.blocks(ledger)) {
    return isCurrent(oldest);
  }
  return true;
}

/** Returns where the next slice goes on, if there is one. */
async function upgradeSlice(transaction: Transaction, ledger: LedgerId, before?: number): Promise<number | undefined> {
  const { store } = transaction.context;
  if (before === undefined && (await isDone(store, ledger))) {
    return undefined;
  }
  let [results, blocks, bytes] = [0, 0, 0];
  for await (const block of store.blocks(ledger, { before, newestFirst: true })) {
    const first = block.last - block.count + 1;
    // A damaged block is left for the read that needs it to report.
    if (isIntact(block.content) && !isCurrent(block)) {
      let last = first - 1;
      for (const { content, ...head } of fromFormat1(checked(block.content))) {
        last += head.count;
        transaction.write({ type: 'putBlock', ledger, ...head, last, atMs: block.atMs, content: encode(content) });
      }
      results += block.count;
    }
    if (
      results >= RESULTS_PER_SLICE ||
      ++blocks >= BLOCKS_PER_SLICE ||
      (bytes += block.content.length) >= BYTES_PER_SLICE
    ) {
      return first;
    }
  }
  return undefined;
}
