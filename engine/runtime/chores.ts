import { DAY_MS, SECOND_MS, durationMs } from '../model/duration';

import { diskWarningOf } from './admission';
import { type Chore, every } from './chore';
import { deliveredUpTo } from './cursors';
import type { Hosted } from './hosted';
import { recordSlice } from './jobs';
import { resultsLedger } from './ledgers';
import type { Runtime } from './runtime';
import type { State } from './state';
import type { Transaction } from './transaction';
import { emptyOldTrash } from './trash';

const HOUSEKEEPING_MS = 10 * SECOND_MS;
const EXPIRED_BLOCKS_PER_SLICE = 5000;
const EXPIRED_RESULTS_PER_SLICE = 100_000;
const RECEIPT_LIFE_MS = 7 * DAY_MS;

/** A chore that each solution has for itself. */
export function perSolution(
  dueMs: (hosted: Hosted) => number,
  run: (transaction: Transaction, hosted: Hosted) => void
): Chore {
  const all = ({ solutions }: State): Hosted[] => [...solutions.values()];
  return {
    dueMs: (state) => all(state).reduce((earliest, hosted) => Math.min(earliest, dueMs(hosted)), Infinity),
    run: (transaction) =>
      all(transaction.state)
        .filter((hosted) => dueMs(hosted) <= transaction.nowMs)
        .forEach((hosted) => run(transaction, hosted)),
  };
}

export function standardChores(runtime: Runtime): Chore[] {
  return [
    perSolution(
      ({ solution }) => solution.nextDueMs,
      (transaction, hosted) => {
        const turn = transaction.turn(hosted);
        const { sliceSize } = transaction.context.settings;
        hosted.solution.tick(turn, sliceSize);
        const slice = hosted.solution.agenda.work(turn, sliceSize);
        if (slice) {
          recordSlice(runtime, transaction, hosted, slice);
        }
      }
    ),
    ...upkeepChores(),
  ];
}

export function upkeepChores(): Chore[] {
  return [
    perSolution(
      ({ isCompacting }) => (isCompacting ? -Infinity : Infinity),
      (transaction, hosted) => void transaction.touch(hosted)
    ),
    every(HOUSEKEEPING_MS, keepHouse),
  ];
}

async function keepHouse(transaction: Transaction): Promise<boolean> {
  let isBehind = false;
  for (const hosted of transaction.state.solutions.values()) {
    await emptyOldTrash(transaction, hosted);
    for (const { name, retention } of hosted.solution.definition.streams) {
      if (retention !== undefined && (await expireResults(transaction, hosted, name, durationMs(retention)))) {
        isBehind = true;
      }
    }
  }
  transaction.write({ type: 'trimReceipts', upToMs: transaction.nowMs - RECEIPT_LIFE_MS });
  const { store, settings } = transaction.context;
  await store.tidy(diskWarningOf(await store.diskUse(), settings) !== undefined);
  return isBehind;
}

/** Returns whether more have expired than one slice drops. */
async function expireResults(
  transaction: Transaction,
  hosted: Hosted,
  stream: string,
  retentionMs: number
): Promise<boolean> {
  const ledger = hosted.ledger(resultsLedger(hosted.solution.stream(stream)));
  const delivered = deliveredUpTo(hosted.solution.stream(stream));
  let [upTo, blocks, results] = [0, 0, 0];
  const isFull = (): boolean => blocks >= EXPIRED_BLOCKS_PER_SLICE || results >= EXPIRED_RESULTS_PER_SLICE;
  for await (const { last, count, atMs } of transaction.context.store.heads(ledger)) {
    if (atMs + retentionMs > transaction.nowMs || last > delivered || isFull()) {
      break;
    }
    [upTo, blocks, results] = [last, blocks + 1, results + count];
  }
  if (upTo > 0) {
    transaction.write({ type: 'trimLedger', ledger, upTo });
  }
  return isFull();
}
