import type { Hosted } from '../../partition/hosted';
import { replacementsLedger, resultsLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import type { Stream } from '../../streams/stream';
import { expiredUpTo } from '../outputs/output-state';

import { Reads } from './reads';
import { StoredResults } from './results';
import { retentionMsOf } from './retention';

/** The stream's current results, and those of them that only the retention of its successor would drop now. */
export async function countResults(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  successor: Stream = stream
): Promise<{ results: number; expiring: number }> {
  const { context, steady } = transaction;
  const [oldMs, newMs] = [retentionMsOf(stream), retentionMsOf(successor)];
  const expires = (atMs: number): boolean => steady.ageOf(atMs) >= newMs && steady.ageOf(atMs) < oldMs;
  const end = hosted.ledgerEnd(resultsLedger(stream));
  let expiring = 0;

  if (hosted.ledgerEnd(replacementsLedger(stream)) === 0) {
    for await (const { count, atMs } of newMs < oldMs
      ? context.store.heads(hosted.ledger(resultsLedger(stream)))
      : []) {
      if (steady.ageOf(atMs) < newMs) {
        break;
      }
      expiring += expires(atMs) ? count : 0;
    }
    return { results: end - (await expiredUpTo(context.store, hosted, stream)), expiring };
  }

  return Reads.of(context).within(hosted.record.org, 'This edit', async (read) => {
    const stored = await StoredResults.open(read, hosted, stream.name);
    // Those that wait for the same commit are not in the store yet.
    let results = end - stored.end;
    for await (const { block, rows } of stored.scan({})) {
      results += rows.length;
      expiring += expires(block.atMs) ? rows.length : 0;
      if (transaction.isOverdue) {
        await transaction.pause();
      }
    }
    return { results, expiring };
  });
}
