import { durationMs } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { KEPT_TABLES_PREFIX, keptLedger, keptMarksLedger, keptPagesLedger } from '../../partition/kept/setting';
import type { Transaction } from '../../partition/transaction';
import { type Setting, versionIn } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';

import { addGap } from './coverage';
import { Shelf } from './segments';

const SEGMENTS_PER_SLICE = 20;

async function forgetUpTo(transaction: Transaction, hosted: Hosted, root: Stream, upTo: number): Promise<void> {
  const { kept } = root.record;
  const { timings, recomputations, sealedUpTo } = kept.facts;
  transaction.write({ type: 'trimLedger', ledger: hosted.ledger(keptLedger(root)), upTo });
  kept.change({
    goneUpTo: upTo,
    sealedUpTo: Math.max(sealedUpTo, upTo),
    timings: timings.filter((_, at) => (timings[at + 1]?.[0] ?? Infinity) > upTo),
    recomputations: recomputations.filter((each) => each.upTo > upTo),
  });
  const ledger = hosted.ledger(keptMarksLedger(root));
  for await (const { last, toMs: lastNumber } of transaction.context.store.heads(ledger, { toMs: upTo })) {
    if (lastNumber <= upTo) {
      transaction.write({ type: 'dropBlock', ledger, last });
    }
  }
}

/** Drops a slice of what has expired. Gives the setting of the oldest segment that stays, and whether it should not. */
async function expireIn(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream
): Promise<{ oldest?: Setting; isBehind?: boolean }> {
  const expiredUpToMs = transaction.steady.expiredUpTo(durationMs(root.definition.keepEvents ?? 0));
  const ledger = hosted.ledger(keptPagesLedger(root));
  let [upTo, dropped, rest] = [0, 0, {}];
  for await (const { head, stored, pageNumbers } of new Shelf(transaction.context.store, hosted, root).segments()) {
    if (head.atMs > expiredUpToMs || ++dropped > SEGMENTS_PER_SLICE) {
      rest = { oldest: stored.setting, isBehind: head.atMs <= expiredUpToMs };
      break;
    }
    const { fromMs, toMs, timing, lastArrivalMs: arrivedMs } = stored;
    transaction.touch(hosted);
    pageNumbers.forEach((last) => transaction.write({ type: 'dropBlock', ledger, last }));
    // Events that have no time have counted nowhere.
    if (fromMs <= toMs) {
      addGap(root, { cause: 'expired', fromMs, toMs, timing, arrivedMs });
    }
    root.record.kept.change({ expiredAtMs: head.atMs });
    upTo = head.last;
  }
  if (upTo > 0) {
    await forgetUpTo(transaction, hosted, root, upTo);
  }
  return rest;
}

/** Drops expired events, and the replaced tables that no kept event has met. Returns whether there is more to drop. */
export async function expireKept(transaction: Transaction, hosted: Hosted): Promise<boolean> {
  const rests = [];
  for (const stream of hosted.solution.streams.values()) {
    if (stream.definition.keepEvents !== undefined) {
      rests.push(await expireIn(transaction, hosted, stream));
    }
  }
  for (const [name, end] of hosted.ledgerEnds) {
    if (name.startsWith(KEPT_TABLES_PREFIX)) {
      const table = name.slice(KEPT_TABLES_PREFIX.length);
      const met = rests.flatMap(({ oldest }) => (oldest ? versionIn(oldest, table) : []));
      transaction.write({ type: 'trimLedger', ledger: hosted.ledger(name), upTo: Math.min(end, ...met) });
    }
  }
  return rests.some(({ isBehind }) => isBehind);
}
