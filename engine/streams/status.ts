import type { Account, StreamStatus } from '../model/api/solutions';
import type { Tables } from '../operators/operator';
import { timestampOf } from '../sessions/views';
import type { Fields } from '../values/value';

import type { Step, Stream } from './stream';

/** The events that a step has taken in and that have no outcome yet, going by its counters alone. */
export function unaccountedEvents({ tally }: Pick<Step, 'tally'>): number {
  const { passed, filtered, duplicate, rejected, released, deleted, replaced } = tally;
  return tally.in - passed - filtered - duplicate - rejected - released - deleted - replaced;
}

/** By default the sessions count the open events themselves, which checks the other counters. */
export function accountOf({ tally, aggregator }: Step, open = aggregator?.table.events ?? 0): Account {
  const { passed, filtered, duplicate, rejected, released, deleted, replaced } = tally;
  return { in: tally.in, passed, filtered, duplicate, rejected, open, released, deleted, replaced };
}

/** Why a step rejects every event, if it is a lookup and its table has these rows, or is absent. */
export function lookupFaultOf(
  { traits, function: each }: Step,
  rows: readonly Fields[] | undefined
): string | undefined {
  const table = traits.table?.name;
  if (table === undefined || each.journal) {
    return undefined;
  }
  return rows ? each.faultIn?.(table, rows) : `the table "${table}" has not been uploaded`;
}

export function statusOf(
  { name, record, steps }: Stream,
  paused: boolean,
  tables: Tables,
  eventsOf: (step: Step) => Account
): StreamStatus {
  const { waiting, dropped } = record.waiting.totals;
  return {
    name,
    paused,
    received: record.received,
    rejected: record.rejected,
    rejectedWaiting: waiting ?? undefined,
    rejectedDropped: dropped || undefined,
    results: record.results,
    lastEventAt: timestampOf(record.lastEventAtMs),
    functions: steps.map((step) => ({
      name: step.name,
      kind: step.kind,
      events: eventsOf(step),
      items: step.traits.splits === undefined ? undefined : step.tally.items,
      fault: lookupFaultOf(step, tables.get(step.traits.table?.name ?? '')),
      sessionsOpened: step.tally.sessionsOpened,
      sessionsReleased: step.tally.sessionsReleased,
      lastEventAt: timestampOf(step.tally.lastEventAtMs),
    })),
  };
}
