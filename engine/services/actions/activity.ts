import type { Activity, TouchedSessions } from '../../model/api/activity';
import { DAY_MS } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { ACTIVITY_LEDGER, readLedger, trashLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { timestampOf } from '../../sessions/views';
import type { BlockQuery } from '../../store/store';
import { parseJson, stringifyJson } from '../../values/json';

export const UNDO_MS = DAY_MS;

/** An entry names sessions and filters of this many aggregators, and only counts those of the rest. */
const DETAILED_AGGREGATORS = 10;

export interface ActivityEntry extends Omit<Activity, 'id' | 'at' | 'undoUntil' | 'aggregators'> {
  aggregators?: Activity['aggregators'];
  /** For `delete`: the job whose trash holds the sessions. */
  job?: number;
}

export function sessionsIn(counts: readonly TouchedSessions[]): number {
  return counts.reduce((sum, { sessions }) => sum + sessions, 0);
}

function bounded(aggregators: readonly TouchedSessions[]): TouchedSessions[] {
  const largestFirst = aggregators.toSorted((one, other) => other.sessions - one.sessions);
  const detailed = new Set(largestFirst.slice(0, DETAILED_AGGREGATORS));
  return aggregators.map((each) =>
    detailed.has(each) ? each : { stream: each.stream, function: each.function, sessions: each.sessions }
  );
}

/** Returns the entry's id. */
export function recordActivity(transaction: Transaction, hosted: Hosted, entry: ActivityEntry): number {
  const aggregators = entry.aggregators && bounded(entry.aggregators);
  const id = transaction.append(hosted, ACTIVITY_LEDGER, stringifyJson({ ...entry, aggregators }));
  transaction.keepLast(hosted, ACTIVITY_LEDGER, transaction.context.settings.keepActivity);
  return id;
}

/** Takes a runtime or a transaction. */
export async function* activityOf(
  { context, steady }: Pick<Transaction, 'context' | 'steady'>,
  hosted: Hosted,
  query: BlockQuery
): AsyncGenerator<{ activity: Activity; job: number | undefined }> {
  const { store, clock } = context;
  for await (const { last, fromMs, atMs, content } of readLedger<string>(store, hosted, ACTIVITY_LEDGER, query)) {
    const { job, ...entry } = parseJson(content) as unknown as ActivityEntry;
    const activity: Activity = { id: last, at: timestampOf(fromMs), aggregators: [], ...entry };
    const leftMs = job !== undefined && hosted.ledgerEnds.has(trashLedger(job)) ? UNDO_MS - steady.ageOf(atMs) : 0;
    if (leftMs > 0) {
      // After a jump of the clock, the day since the deletion can seem to be over.
      activity.undoUntil = timestampOf(fromMs + UNDO_MS > clock.nowMs() ? fromMs + UNDO_MS : clock.nowMs() + leftMs);
    }
    yield { activity, job };
  }
}
