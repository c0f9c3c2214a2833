import { type ConnectorStatus, isUp } from '../../model/api/connectors';
import type { EngineStatus } from '../../model/api/status';
import { SECOND_MS } from '../../model/duration';
import type { MetricName } from '../../model/query/metrics';
import type { Aggregator } from '../../sessions/aggregator';
import { shownTimeoutMs } from '../../sessions/views';
import type { Step, Stream } from '../../streams/stream';
import type { Pacer } from '../pacer';
import type { Elsewhere } from '../view';

import { oldestAgeShare } from './age-share';
import type { Reading } from './sample';

/** Releasing takes a moment, so a session is not overdue the instant that its timeout passes. */
const OVERDUE_AFTER_MS = 5 * SECOND_MS;

export interface Gauge {
  nowMs: number;
  pacer: Pacer;
  metrics: readonly MetricName[];
  takesFunction?: (name: string) => boolean;
  elsewhere?: Elsewhere | undefined;
}

export function secondsSince(timeMs: number, nowMs: number): number {
  return Math.max(0, nowMs - timeMs) / SECOND_MS;
}

/** A cluster cannot see its database's disk. It then has no such series, as a null would read as a fault. */
export function diskReading({ usedBytes, freeBytes }: EngineStatus['disk']): Reading {
  return { values: { diskUsed: usedBytes, ...(freeBytes !== null && { diskFree: freeBytes }) } };
}

export function connectorReading(status: ConnectorStatus): Reading {
  const { stream, name: connector, direction, lag, refused } = status;
  const ofOutput = direction === 'output' ? { refusedResults: refused } : {};
  return { stream, connector, values: { connectorUp: Number(isUp(status)), connectorLag: lag, ...ofOutput } };
}

/** In a cluster the solution's reading; each stream's own; then those of its functions. */
export async function streamReadings(streams: Iterable<Stream>, gauge: Gauge): Promise<Reading[]> {
  const { elsewhere } = gauge;
  const readings: Reading[] = elsewhere ? [{ values: { missingPartitions: elsewhere.missingPartitions() } }] : [];
  for (const { name, record, steps } of streams) {
    const sinceLastEvent = sinceEvent(record, gauge);
    readings.push({
      stream: name,
      values: { eventsReceived: record.received, eventsRejected: record.rejected, sinceLastEvent },
    });
    for (const step of steps.filter((each) => gauge.takesFunction?.(each.name) ?? true)) {
      readings.push({ stream: name, function: step.name, values: await functionValues(step, gauge) });
    }
  }
  return readings;
}

function sinceEvent({ lastEventAtMs }: { lastEventAtMs: number | null }, { nowMs }: Gauge): number | null {
  return lastEventAtMs === null ? null : secondsSince(lastEventAtMs, nowMs);
}

async function functionValues({ tally, aggregator: each }: Step, gauge: Gauge): Promise<Reading['values']> {
  const events = {
    eventsIn: tally.in,
    eventsDuplicate: tally.duplicate,
    eventsRejected: tally.rejected,
    sinceLastEvent: sinceEvent(tally, gauge),
  };
  if (!each) {
    return events;
  }
  const { sessions, oldestMs, newestMs } = gauge.elsewhere?.census(each) ?? each.table.census;
  // With no session the age is 0 and not null, so that an alert on it resolves.
  const ageOf = (atMs: number | null): number => secondsSince(atMs ?? gauge.nowMs, gauge.nowMs);
  return {
    ...events,
    activeSessions: sessions,
    oldestSessionAge: ageOf(oldestMs),
    ...(gauge.metrics.includes('oldestSessionAgeShare') && {
      oldestSessionAgeShare: await oldestAgeShare(each, gauge),
    }),
    newestSessionAge: ageOf(newestMs),
    sessionsOpened: tally.sessionsOpened,
    sessionsReleased: tally.sessionsReleased,
    ...(await (gauge.elsewhere?.timeoutCounts(each, gauge.metrics) ?? timeoutCounts(each, gauge))),
  };
}

/** These two visit every session, so they are counted only when asked for. */
export async function timeoutCounts(
  aggregator: Aggregator,
  { nowMs, pacer, metrics }: Gauge
): Promise<Reading['values']> {
  const overdueBeforeMs = nowMs - OVERDUE_AFTER_MS;
  const couldBeOverdue = metrics.includes('overdueSessions') && aggregator.table.timers.nextMs < overdueBeforeMs;
  let overdueSessions = 0;
  let sessionsWithoutTimeout = 0;
  if (couldBeOverdue || metrics.includes('sessionsWithoutTimeout')) {
    await pacer.each(aggregator.journal.between(0, aggregator.table.lastId), (session) => {
      const timeoutMs = shownTimeoutMs(aggregator, session, nowMs);
      overdueSessions += Number(timeoutMs < overdueBeforeMs);
      sessionsWithoutTimeout += Number(timeoutMs === Infinity);
    });
  }
  return { overdueSessions, sessionsWithoutTimeout };
}
