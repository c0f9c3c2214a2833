import { linkTemplate, type Rule } from './rule';

const GIB = 1024 ** 3;

const STREAM = '{{ $labels.solution }} / {{ $labels.stream }}';

const SESSIONS_LINK = linkTemplate('inspect', 'stream', 'function');

export const STANDARD_GROUP = 'Engine';

/** They suit any installation. Only the first fires while the engine is down, so that one outage is one alert. */
export const STANDARD_RULES: readonly Rule[] = [
  {
    uid: 'weir-engine-down',
    title: 'Engine down',
    summary: 'The Weir engine does not answer queries.',
    // Every engine has this number, and it is never negative: only a failure fires the rule.
    query: { queryType: 'metrics', metrics: ['diskUsed'] },
    fires: { type: 'lt', params: [0] },
    for: '2m',
    onError: 'Alerting',
  },
  {
    uid: 'weir-oldest-session',
    title: 'Session open too long',
    summary: `${STREAM} / {{ $labels.function }} has a session that is past its healthy age.`,
    link: SESSIONS_LINK,
    query: { queryType: 'metrics', metrics: ['oldestSessionAgeShare'] },
    fires: { type: 'gt', params: [1] },
    for: '2m',
    onError: 'KeepLast',
  },
  {
    uid: 'weir-overdue-sessions',
    title: 'Overdue sessions',
    summary: `${STREAM} / {{ $labels.function }} does not release its sessions.`,
    link: SESSIONS_LINK,
    query: { queryType: 'metrics', metrics: ['overdueSessions'] },
    fires: { type: 'gt', params: [0] },
    for: '5m',
    onError: 'KeepLast',
  },
  {
    uid: 'weir-missing-partitions',
    title: 'Missing partitions',
    summary: 'No engine runs some of the partitions of {{ $labels.solution }}. Their input waits.',
    link: linkTemplate('aggregation'),
    query: { queryType: 'metrics', metrics: ['missingPartitions'] },
    fires: { type: 'gt', params: [0] },
    // A takeover is over by then.
    for: '1m',
    onError: 'KeepLast',
  },
  {
    uid: 'weir-rejected-events',
    title: 'Rejected events',
    summary: `${STREAM} rejected events in the last ten minutes.`,
    link: linkTemplate('rejected', 'stream'),
    query: { queryType: 'metrics', metrics: ['eventsRejected'], counters: 'increase' },
    fires: { type: 'gt', params: [0] },
    onError: 'KeepLast',
  },
  {
    uid: 'weir-refused-results',
    title: 'Refused results',
    summary: `${STREAM} / {{ $labels.connector }} has set aside results that its receiver refused.`,
    query: { queryType: 'metrics', metrics: ['refusedResults'] },
    fires: { type: 'gt', params: [0] },
    onError: 'KeepLast',
  },
  {
    uid: 'weir-low-disk',
    title: 'Low disk',
    summary: 'Less than 2 GiB are free. Weir refuses events once its reserve is reached.',
    query: { queryType: 'metrics', metrics: ['diskFree'] },
    fires: { type: 'lt', params: [2 * GIB] },
    onError: 'KeepLast',
  },
];
