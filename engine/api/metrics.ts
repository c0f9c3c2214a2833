import { Counter, Gauge, Registry } from 'prom-client';

import { isUp } from '../model/api/connectors';
import type { Hosted } from '../partition/hosted';
import { oldestAgeShare } from '../query/metrics/age-share';
import { Pacer } from '../query/pacer';
import { summaryOf } from '../sessions/views';
import type { DiskUse } from '../store/store';

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const STREAM_LABELS = ['org', 'solution', 'stream'];
const FUNCTION_LABELS = [...STREAM_LABELS, 'function'];
const CONNECTOR_LABELS = [...STREAM_LABELS, 'connector'];

/** Built for each request from the durable counters, so that a caller sees only their own solutions. */
export async function metricsOf(solutions: readonly Hosted[], disk: DiskUse, nowMs: number): Promise<string> {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const counter = (name: string, help: string, labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames, registers: [registry] });

  const received = counter('weir_events_received_total', 'Events that reached a stream.', STREAM_LABELS);
  const results = counter('weir_results_total', 'Results that left a stream.', STREAM_LABELS);
  const events = gauge('weir_function_events', 'Events that reached a function, by what has become of them.', [
    ...FUNCTION_LABELS,
    'outcome',
  ]);
  const opened = counter('weir_sessions_opened_total', 'Sessions opened.', FUNCTION_LABELS);
  const released = counter('weir_sessions_released_total', 'Sessions released.', FUNCTION_LABELS);
  const open = gauge('weir_sessions', 'Open sessions.', FUNCTION_LABELS);
  const oldest = gauge(
    'weir_oldest_session_age_seconds',
    'The age of the oldest open session; 0 if there is none.',
    FUNCTION_LABELS
  );
  const ageShare = gauge(
    'weir_oldest_session_age_ratio',
    "That age as a share of the aggregator's healthy age. Above 1, a session is stuck.",
    FUNCTION_LABELS
  );
  const up = gauge('weir_connector_up', '1 while a connector works, else 0.', CONNECTOR_LABELS);
  const states = gauge('weir_connector_state', "1 for a connector's present state.", [...CONNECTOR_LABELS, 'state']);
  const lags = gauge('weir_connector_lag', 'Records not yet read, or results not yet delivered.', CONNECTOR_LABELS);
  const refusals = gauge(
    'weir_connector_refused_results',
    'Results that an output has set aside, since its receiver refused them.',
    CONNECTOR_LABELS
  );
  const errors = gauge(
    'weir_connector_last_error_timestamp_seconds',
    'When a connector last had a fault.',
    CONNECTOR_LABELS
  );
  gauge('weir_disk_used_bytes', 'The size of the store.').set(disk.usedBytes);
  if (disk.freeBytes !== null) {
    gauge('weir_disk_free_bytes', "Free space on the store's disk.").set(disk.freeBytes);
  }
  gauge('process_resident_memory_bytes', "The engine's resident memory.").set(process.memoryUsage.rss());

  const pacer = new Pacer();
  const shares: Array<Promise<void>> = [];
  for (const hosted of solutions) {
    const {
      record: { org, name },
      solution,
      connectors,
    } = hosted;
    for (const status of connectors()) {
      const { stream, name: connector, direction, state, lag, refused, lastError } = status;
      const labels = { org, solution: name, stream, connector };
      up.set(labels, Number(isUp(status)));
      states.set({ ...labels, state }, 1);
      if (lag !== null) {
        lags.set(labels, lag);
      }
      if (direction === 'output') {
        refusals.set(labels, refused);
      }
      if (lastError) {
        errors.set(labels, Date.parse(lastError.at) / 1000);
      }
    }
    for (const { name: stream, record, steps } of solution.streams.values()) {
      const labels = { org, solution: name, stream };
      received.inc(labels, record.received);
      results.inc(labels, record.results);
      events.set({ ...labels, function: '', outcome: 'rejected' }, record.rejected);
      for (const step of steps) {
        const { in: _total, ...outcomes } = hosted.accountOf(step);
        Object.entries(outcomes).forEach(([outcome, count]) =>
          events.set({ ...labels, function: step.name, outcome }, count)
        );
      }
    }
    for (const aggregator of solution.aggregators) {
      const {
        stream,
        function: functionName,
        sessions,
        oldestCreatedAt,
      } = summaryOf(aggregator, hosted.censusOf(aggregator));
      const labels = { org, solution: name, stream, function: functionName };
      opened.inc(labels, aggregator.setup.tally.sessionsOpened);
      released.inc(labels, aggregator.setup.tally.sessionsReleased);
      open.set(labels, sessions);
      oldest.set(labels, oldestCreatedAt === null ? 0 : Math.max(0, nowMs - Date.parse(oldestCreatedAt)) / 1000);
      const share = oldestAgeShare(aggregator, { nowMs, pacer, elsewhere: hosted.elsewhere });
      shares.push(share.then((value) => ageShare.set(labels, value)));
    }
  }
  await Promise.all(shares);
  return registry.metrics();
}
