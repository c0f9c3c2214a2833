import { SECOND_MS } from '../../model/duration';
import type { Settings } from '../../model/settings';
import type { Hosted } from '../../partition/hosted';
import { rejectedLedger } from '../../partition/ledgers';
import { type BackgroundTask, perSolution } from '../../partition/tasks/background-task';
import type { Transaction } from '../../partition/transaction';
import type { Stream } from '../../streams/stream';

import { countWaiting, readRejectedBlocks, takeFromBlock, withdraw } from './rejected-ledger';

/** Settled events are cleared out together, so that a run of retries does not rewrite a block for each. */
const CLEARING_MS = 10 * SECOND_MS;
const BLOCKS_PER_CLEARING = 20;

type Task = (transaction: Transaction, hosted: Hosted, stream: Stream) => Promise<void>;

const count: Task = async (transaction, hosted, stream) => {
  transaction.flush(hosted);
  const waiting = await countWaiting(transaction.context.store, hosted, stream);
  transaction.touch(hosted);
  stream.record.waiting.setCount(waiting);
};

const dropOldest: Task = async (transaction, hosted, stream) => {
  let excess = (stream.record.waiting.totals.waiting ?? 0) - (transaction.context.settings.keepRejected ?? Infinity);
  const range = { after: 0, before: Number.MAX_SAFE_INTEGER };
  await withdraw(transaction, hosted, stream, { range, isWanted: () => excess-- > 0, fate: 'dropped', enough: excess });
};

/** Returns whether it stopped for its budget. */
async function clearSettled(transaction: Transaction, hosted: Hosted, stream: Stream): Promise<boolean> {
  const { settled } = stream.record.waiting;
  let blocks = 0;
  transaction.touch(hosted);
  // Clearing a block takes all its numbers out of the set, so none is read twice.
  for (const number of settled) {
    const query = { after: number - 1, before: number + 1 };
    for await (const block of readRejectedBlocks(transaction.context.store, hosted, stream, query)) {
      takeFromBlock(transaction, hosted, stream, block, () => false);
      if (++blocks >= BLOCKS_PER_CLEARING) {
        return true;
      }
    }
  }
  return false;
}

/** Counts the lists that format 1 began, keeps each to the bound that the user has set, and frees what is settled. */
export function rejectedUpkeep(settings: Settings): BackgroundTask {
  const clearedAtMs = new WeakMap<Hosted, number>();
  const urgentTaskOf = (hosted: Hosted, stream: Stream): Task | undefined => {
    const { waiting } = stream.record.waiting.totals;
    if (waiting === null) {
      return hosted.ledgerEnd(rejectedLedger(stream)) > 0 ? count : undefined;
    }
    return waiting > (settings.keepRejected ?? Infinity) ? dropOldest : undefined;
  };
  const streamsOf = ({ ledgerEnds, solution }: Hosted): Iterable<Stream> =>
    ledgerEnds.size > 0 ? solution.streams.values() : [];
  const nextClearingMs = (hosted: Hosted, nowMs: number): number => {
    const lastMs = clearedAtMs.get(hosted) ?? -Infinity;
    // The clock may have been set back.
    return Math.abs(nowMs - lastMs) >= CLEARING_MS ? nowMs : lastMs + CLEARING_MS;
  };

  return perSolution(
    (hosted, nowMs) => {
      let dueMs = Infinity;
      for (const stream of streamsOf(hosted)) {
        if (urgentTaskOf(hosted, stream)) {
          return nowMs;
        }
        if (stream.record.waiting.settled.size > 0) {
          dueMs = nextClearingMs(hosted, nowMs);
        }
      }
      return dueMs;
    },
    async (transaction, hosted) => {
      const { nowMs } = transaction;
      const clears = nextClearingMs(hosted, nowMs) <= nowMs;
      let isBehind = false;
      for (const stream of streamsOf(hosted)) {
        // One task for each, since the second would not see what the first has written.
        const task = urgentTaskOf(hosted, stream);
        if (task) {
          await task(transaction, hosted, stream);
        } else if (clears && stream.record.waiting.settled.size > 0) {
          isBehind = (await clearSettled(transaction, hosted, stream)) || isBehind;
        }
      }
      if (clears && !isBehind) {
        clearedAtMs.set(hosted, nowMs);
      }
    }
  );
}
