import type { Account, StreamStatus } from '../../model/api/solutions';
import { Aggregator } from '../sessions/aggregator';
import { timestampOf } from '../sessions/views';

import type { Step, Stream } from './stream';

export function accountOf({ tally, function: each }: Step): Account {
  const { passed, filtered, duplicate, rejected, released, deleted } = tally;
  const unaccounted = tally.in - passed - filtered - duplicate - rejected - released - deleted;
  // A table counts its own events, which checks the other counters. Of sessions kept elsewhere, only those tell.
  const open = each instanceof Aggregator ? (each.standIn ? unaccounted : each.table.events) : 0;
  return { in: tally.in, passed, filtered, duplicate, rejected, open, released, deleted };
}

export function statusOf({ name, record, steps }: Stream, paused: boolean): StreamStatus {
  return {
    name,
    paused,
    received: record.received,
    rejected: record.rejected,
    results: record.results,
    lastEventAt: timestampOf(record.lastEventAtMs),
    functions: steps.map((step) => ({
      name: step.name,
      kind: step.kind,
      events: accountOf(step),
      sessionsOpened: step.tally.sessionsOpened,
      sessionsReleased: step.tally.sessionsReleased,
      lastEventAt: timestampOf(step.tally.lastEventAtMs),
    })),
  };
}
