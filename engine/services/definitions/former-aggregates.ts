import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import { aggregateOf, differ, formersOf, type SavedFormers } from '../../query/doubts/aggregates';
import type { Solution } from '../../solution/solution';

/** Results from before all of them are taken for the oldest one's. */
const MAX_FORMER_AGGREGATES = 32;

/** What the next record says of them. All that has been released must be among the stored results by now. */
export function formerAggregatesOf(hosted: Hosted, next: Solution): SavedFormers {
  const entries = [...hosted.solution.streams.values()].flatMap((stream) => {
    const successor = [...next.streams.values()].find(({ id }) => id === stream.id);
    const known = formersOf(hosted.record.formerAggregates, stream);
    const before = aggregateOf(hosted.solution, stream.name);
    const upTo = hosted.ledgerEnd(resultsLedger(stream));
    const isFormer =
      successor && before && upTo > (known.at(-1)?.upTo ?? 0) && differ(before, aggregateOf(next, successor.name));
    const all = isFormer ? [...known, { ...before, upTo }].slice(-MAX_FORMER_AGGREGATES) : known;
    return successor && all.length > 0 ? [[stream.id, JSON.stringify(all)] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
