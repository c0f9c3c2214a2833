import type { AggregatorSummary, SessionView } from '../model/api/sessions';
import { formatEventTime, formatInstant } from '../time/instant';

import type { Aggregator } from './aggregator';
import type { Session } from './table/session';
import type { Census } from './table/session-table';

const LATEST_MS = Date.UTC(9999, 11, 31);

/** A wall-clock time as the API gives it; null for none, or never. */
export function timestampOf(timeMs: number): string;
export function timestampOf(timeMs: number | null | undefined): string | null;
export function timestampOf(timeMs: number | null | undefined): string | null {
  return typeof timeMs === 'number' ? new Date(Math.min(timeMs, LATEST_MS)).toISOString() : null;
}

/** Whether a backfill is what keeps the session open. */
function waitsForBackfill(aggregator: Aggregator, session: Session, nowMs: number): boolean {
  return aggregator.isHeld(session) && aggregator.endMs(session) <= nowMs;
}

/** Infinity while the clock will not release the session. */
export function shownTimeoutMs(aggregator: Aggregator, session: Session, nowMs: number): number {
  return waitsForBackfill(aggregator, session, nowMs) ? Infinity : aggregator.timeoutMs(session);
}

export function viewOf(aggregator: Aggregator, session: Session, nowMs: number): SessionView {
  const { start, end } = aggregator.boundsOf(session);
  const timeoutMs = shownTimeoutMs(aggregator, session, nowMs);
  return {
    id: aggregator.idOf(session),
    group: aggregator.grouping.groupOf(session.key),
    ...aggregator.contentsOf(session),
    count: session.count,
    start: formatInstant(start),
    end: formatInstant(end),
    firstEventAt: formatEventTime(session.first, aggregator.setup.upstream.marksEnd),
    lastEventAt: formatEventTime(session.last, aggregator.setup.upstream.marksEnd),
    createdAt: timestampOf(session.createdAtMs),
    updatedAt: timestampOf(session.updatedAtMs),
    timeoutAt: timeoutMs === Infinity ? null : timestampOf(timeoutMs),
    pinned: session.pinnedMs !== null,
    held: waitsForBackfill(aggregator, session, nowMs),
    late: session.late,
  };
}

export function summaryOf({ setup, settings }: Aggregator, census: Census): AggregatorSummary {
  return {
    stream: setup.stream.name,
    function: setup.name,
    kind: settings.kind,
    groupBy: [...settings.groupBy],
    period: settings.period,
    zone: setup.stream.time.zone,
    sessions: census.sessions,
    oldestCreatedAt: timestampOf(census.oldestMs),
    newestCreatedAt: timestampOf(census.newestMs),
  };
}
