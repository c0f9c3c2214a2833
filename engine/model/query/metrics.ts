/** What a metric is measured on. A stream's own row holds what happens before its first function. */
type MetricSubject = 'engine' | 'solution' | 'stream' | 'function' | 'aggregator' | 'connector';

export interface Metric {
  title: string;
  subjects: readonly MetricSubject[];
  /** A Grafana unit. */
  unit: string;
  /** It only rises, so a query can ask for its increase or rate. */
  counter?: true;
  /** Trouble shows in its low values, and not in its high ones. */
  isBadWhenLow?: true;
}

const FUNCTIONS = ['function', 'aggregator'] as const;

const metrics = {
  activeSessions: { title: 'Active sessions', subjects: ['aggregator'], unit: 'short' },
  oldestSessionAge: { title: 'Oldest session age', subjects: ['aggregator'], unit: 's' },
  oldestSessionAgeShare: {
    title: 'Oldest session, share of healthy age',
    subjects: ['aggregator'],
    unit: 'percentunit',
  },
  newestSessionAge: { title: 'Most recent session age', subjects: ['aggregator'], unit: 's' },
  overdueSessions: { title: 'Overdue sessions', subjects: ['aggregator'], unit: 'short' },
  sessionsWithoutTimeout: { title: 'Sessions with no timeout', subjects: ['aggregator'], unit: 'short' },
  sessionsOpened: { title: 'Sessions opened', subjects: ['aggregator'], unit: 'short', counter: true },
  sessionsReleased: { title: 'Sessions released', subjects: ['aggregator'], unit: 'short', counter: true },
  eventsReceived: { title: 'Events received by the stream', subjects: ['stream'], unit: 'short', counter: true },
  eventsIn: { title: 'Events in', subjects: FUNCTIONS, unit: 'short', counter: true },
  eventsDuplicate: { title: 'Duplicate events', subjects: FUNCTIONS, unit: 'short', counter: true },
  eventsRejected: { title: 'Rejected events', subjects: ['stream', ...FUNCTIONS], unit: 'short', counter: true },
  sinceLastEvent: { title: 'Time since the last event', subjects: ['stream', ...FUNCTIONS], unit: 's' },
  connectorUp: { title: 'Connector up', subjects: ['connector'], unit: 'bool', isBadWhenLow: true },
  connectorLag: { title: 'Connector lag', subjects: ['connector'], unit: 'short' },
  refusedResults: { title: 'Refused results', subjects: ['connector'], unit: 'short' },
  missingPartitions: { title: 'Missing partitions', subjects: ['solution'], unit: 'short' },
  diskUsed: { title: 'Disk used', subjects: ['engine'], unit: 'bytes' },
  diskFree: { title: 'Disk free', subjects: ['engine'], unit: 'bytes', isBadWhenLow: true },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof metrics;

export const METRICS: Record<MetricName, Metric> = metrics;

export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];
