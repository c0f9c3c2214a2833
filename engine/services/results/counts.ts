import type { Hosted } from '../../partition/hosted';
import { replacementsLedger, resultsLedger } from '../../partition/ledgers';
import type { ReplacementsBlock } from '../../partition/result-blocks';
import type { Transaction } from '../../partition/transaction';
import { loadReplacements } from '../../results/block/replacements';
import { decode } from '../../store/encoding';
import type { Stream } from '../../streams/stream';
import { expiredUpTo } from '../outputs/output-state';

import { Reads } from './reads';
import { StoredResults } from './results';
import { retentionMsOf } from './retention';

const WITHDRAWAL_BYTES = 120;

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
  const expired = await expiredUpTo(context.store, hosted, stream);
  let expiring = 0;

  if (hosted.ledgerEnd(replacementsLedger(stream)) === 0) {
    const heads = newMs < oldMs ? context.store.heads(hosted.ledger(resultsLedger(stream))) : [];
    for await (const { count, atMs } of heads) {
      if (steady.ageOf(atMs) < newMs) {
        break;
      }
      expiring += expires(atMs) ? count : 0;
    }
    return { results: end - expired, expiring };
  }

  return Reads.of(context).within(hosted.record.org, 'This edit', async (read) => {
    const stored = await StoredResults.open(read, hosted, stream.name);
    if (expired === 0 && oldMs === Infinity && newMs === Infinity) {
      return { results: end - (await countOutdated(transaction, stored)), expiring };
    }
    // Those that wait for the same commit are not in the store yet.
    let results = end - stored.end;
    for await (const { block, rows } of stored.scan({})) {
      results += rows.length;
      expiring += expires(block.atMs) ? rows.length : 0;
      await pauseIfOverdue(transaction);
    }
    return { results, expiring };
  });
}

/** Where retention has dropped nothing, each replacement hides one row, so no result need be read. */
async function countOutdated(
  transaction: Transaction,
  { context, replacementsLedger: ledger }: StoredResults
): Promise<number> {
  const withdrawn = new Set<string>();
  let replaced = 0;
  for await (const block of context.store.blocks(ledger)) {
    const { stems, stem, serials, isWithdrawn } = loadReplacements(decode<ReplacementsBlock>(block.content)[1]);
    const before = withdrawn.size;
    isWithdrawn.forEach((withdraws, at) => {
      if (withdraws || withdrawn.size > 0) {
        withdrawn[withdraws ? 'add' : 'delete'](`${stems[stem[at] as number]}${serials[at]}`);
      }
    });
    context.memory.take(WITHDRAWAL_BYTES * (withdrawn.size - before));
    replaced += serials.length;
    await pauseIfOverdue(transaction);
  }
  return replaced + withdrawn.size;
}

async function pauseIfOverdue(transaction: Transaction): Promise<void> {
  if (transaction.isOverdue) {
    await transaction.pause();
  }
}
