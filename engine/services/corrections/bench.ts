import type { StreamContext } from '../../exchange/context';
import type { StatefulFunction } from '../../operators/operator';
import { Hosted } from '../../partition/hosted';
import { fulfil } from '../../partition/loading';
import { RequestWatch } from '../../partition/memory/overrun';
import type { Transaction } from '../../partition/transaction';
import type { Aggregator } from '../../sessions/aggregator';
import type { Journal } from '../../state/journal';
import type { Loading } from '../../state/loading';
import type { Store } from '../../store/store';
import type { Stream } from '../../streams/stream';
import type { ReadContext } from '../results/results';

import { aggregatorsIn, reachOf } from './reach';

const LIMITS = { isUntimed: true, remedy: 'Choose fewer events, or fewer periods.' };

/** Where a correction is carried out: on the solution itself, or for a plan on a copy that is then thrown away. */
export interface Bench {
  readonly hosted: Hosted;
  readonly steadyMs: number;
  /** Asking for it begins a change. */
  readonly context: StreamContext;
  /** Only a copy has none. */
  readonly transaction?: Transaction;
  load<Result>(work: Loading<Result>): Promise<Result>;
  /** To be called often. It lets other work in if that is due. */
  pause(): Promise<void> | undefined;
}

export function liveBench(transaction: Transaction, hosted: Hosted): Bench {
  const watch = new RequestWatch(transaction, hosted, LIMITS);
  let context: StreamContext | undefined;
  return {
    hosted,
    transaction,
    steadyMs: transaction.steadyMs,
    get context() {
      return (context ??= transaction.streamContext(hosted, null, watch.betweenEvents));
    },
    load: (work) => transaction.load(work),
    pause: () => (transaction.isOverdue ? watch.pause() : undefined),
  };
}

function journalsOf(root: Stream): Journal[] {
  return aggregatorsIn(reachOf(root)).flatMap(
    ({ journal, otherJournals = [], archives }: StatefulFunction & Aggregator) => [
      journal,
      ...otherJournals,
      ...archives,
    ]
  );
}

/** The archives of a copy must not see the pages that are written after it. */
async function frozenArchives(store: Store, journals: readonly Journal[]): Promise<Pick<Store, 'blocks' | 'blocksAt'>> {
  const ends = new Map<string, Map<string, number>>();
  for (const { stateId } of journals) {
    ends.set(stateId, await store.ledgers(stateId));
  }
  return {
    blocksAt: (...request) => store.blocksAt(...request),
    blocks(ledger, query = {}) {
      const end = ends.get(ledger.owner)?.get(ledger.name) ?? 0;
      return store.blocks(ledger, { ...query, before: Math.min(query.before ?? Infinity, end + 1) });
    },
  };
}

/** Copies the sessions and archives that a stream's events reach. The caller disposes of the copy's solution. */
export async function copyOf(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream,
  read: ReadContext
): Promise<Bench> {
  const { context, nowMs, steadyMs } = transaction;
  const journals = journalsOf(root);
  let countedBytes = 0;
  const count = (own: readonly Journal[]): void => {
    const more = Math.max(0, own.reduce((sum, { bytes }) => sum + bytes, 0) - countedBytes);
    read.memory.take(more);
    countedBytes += more;
  };
  count(journals);
  const store = await frozenArchives(context.store, journals);
  const copy = new Hosted(hosted.record, context);
  hosted.tables.forEach((rows, name) => copy.tables.set(name, rows));
  copy.ledgerEnds = new Map(hosted.ledgerEnds);
  const copies = journalsOf(copy.solution.stream(root.name));
  for (const [index, journal] of journals.entries()) {
    const [rows, into] = [journal.snapshot(), copies[index] as Journal];
    for (let row = rows.next(); !row.done; row = rows.next()) {
      into.replay(row.value.content);
      await (transaction.isOverdue && transaction.pause());
    }
    into.recovered(nowMs);
  }
  const pause = (): Promise<void> => {
    count(copies);
    return read.pacer.pauseIfDue();
  };
  const outlet = { results: () => undefined, rejected: () => undefined };
  return {
    hosted: copy,
    steadyMs,
    context: { nowMs, steadyMs, backfill: null, outlet, exchange: copy.solution.exchange },
    load: (work) => fulfil(work, store, [], pause),
    pause,
  };
}
