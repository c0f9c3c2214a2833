import type { AggregatorSummary, SessionView } from '../model/api/sessions';
import { formatEventTime, formatInstant } from '../time/instant';

import type { Aggregator } from './aggregator';
import { healthyAgeMs } from './healthy-age';
import type { Prospect } from './outlook';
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
  const { start, end } = aggregator.shownBoundsOf(session);
  const timeoutMs = shownTimeoutMs(aggregator, session, nowMs);
  const eventTime = (time: bigint): string | null =>
    session.count === 0 ? null : formatEventTime(time, aggregator.setup.upstream.marksEnd);
  return {
    id: aggregator.idOf(session),
    group: aggregator.grouping.groupOf(session.key),
    ...aggregator.contentsOf(session),
    count: session.count,
    start: formatInstant(start),
    end: formatInstant(end),
    firstEventAt: eventTime(session.first),
    lastEventAt: eventTime(session.last),
    createdAt: timestampOf(session.createdAtMs),
    updatedAt: timestampOf(session.updatedAtMs),
    timeoutAt: timeoutMs === Infinity ? null : timestampOf(timeoutMs),
    pinned: session.pinnedMs !== null,
    held: waitsForBackfill(aggregator, session, nowMs),
    late: session.late,
  };
}

/** The view with the values that the session's result would have. */
export function withProspect(
  { recipe }: Aggregator,
  view: SessionView,
  { values, period, count }: Prospect
): SessionView {
  const slidingPeriod = { start: formatInstant(period.start), end: formatInstant(period.end), count };
  return { ...view, values, ...(recipe?.everyMs !== undefined && { slidingPeriod }) };
}

export function summaryOf(aggregator: Aggregator, census: Census): AggregatorSummary {
  const { setup, settings } = aggregator;
  const healthyMs = healthyAgeMs(aggregator);
  return {
    stream: setup.stream.name,
    function: setup.name,
    kind: settings.kind,
    groupBy: [...settings.groupBy],
    period: settings.period,
    every: settings.every ?? null,
    zone: setup.stream.time.zone,
    sessions: census.sessions,
    oldestCreatedAt: timestampOf(census.oldestMs),
    newestCreatedAt: timestampOf(census.newestMs),
    healthyAgeMs: healthyMs === Infinity ? null : healthyMs,
  };
}
