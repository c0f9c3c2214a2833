import { durationMs, SECOND_MS } from '../../engine/model/duration';
import type { QuerySource } from '../../engine/model/query/query';

import { DATA_SOURCE } from './panels';

const GIB = 1024 ** 3;

const seconds = (duration: string): number => durationMs(duration) / SECOND_MS;

interface Rule {
  uid: string;
  title: string;
  summary: string;
  query: QuerySource;
  fires: { type: 'gt' | 'lt'; params: [number] };
  /** How long the condition must hold. */
  for?: string;
  /** Whether it is normal for the query to find nothing. */
  mayBeEmpty?: true;
}

function provisioned({ uid, title, summary, query, fires, ...rule }: Rule): object {
  return {
    uid,
    title,
    annotations: { summary },
    condition: 'B',
    for: rule.for ?? '0s',
    noDataState: rule.mayBeEmpty ? 'OK' : 'NoData',
    execErrState: 'Error',
    data: [
      {
        refId: 'A',
        datasourceUid: DATA_SOURCE.uid,
        queryType: query.queryType,
        relativeTimeRange: { from: seconds('10m'), to: 0 },
        model: { refId: 'A', ...query },
      },
      {
        refId: 'B',
        datasourceUid: '__expr__',
        relativeTimeRange: { from: 0, to: 0 },
        model: { refId: 'B', type: 'threshold', expression: 'A', conditions: [{ evaluator: fires }] },
      },
    ],
  };
}

/** Each aggregator has a threshold of its own: a healthy monthly session is 31 days old, a healthy window seconds. */
function oldestSession(solution: string, stream: string, aggregator: string, limit: string): Rule {
  return {
    uid: `weir-oldest-${solution}-${stream}`,
    title: `Oldest session of ${solution} / ${stream} / ${aggregator}`,
    summary: `A session has been open for more than ${limit}.`,
    query: {
      queryType: 'metrics',
      metrics: ['oldestSessionAge'],
      solutions: [solution],
      streams: [stream],
      functions: [aggregator],
    },
    fires: { type: 'gt', params: [seconds(limit)] },
  };
}

const engineRules: Rule[] = [
  {
    uid: 'weir-rejected-events',
    title: 'Rejected events',
    summary: '{{ $labels.solution }} / {{ $labels.stream }} rejected events in the last ten minutes.',
    query: { queryType: 'metrics', metrics: ['eventsRejected'], counters: 'increase' },
    fires: { type: 'gt', params: [0] },
    mayBeEmpty: true,
  },
  {
    uid: 'weir-refused-results',
    title: 'Refused results',
    summary:
      '{{ $labels.solution }} / {{ $labels.stream }} / {{ $labels.connector }} has set aside results that its receiver refused.',
    query: { queryType: 'metrics', metrics: ['refusedResults'] },
    fires: { type: 'gt', params: [0] },
    mayBeEmpty: true,
  },
  {
    uid: 'weir-overdue-sessions',
    title: 'Overdue sessions',
    summary: '{{ $labels.solution }} / {{ $labels.stream }} / {{ $labels.function }} does not release its sessions.',
    query: { queryType: 'metrics', metrics: ['overdueSessions'] },
    fires: { type: 'gt', params: [0] },
    for: '5m',
    mayBeEmpty: true,
  },
  {
    uid: 'weir-low-disk',
    title: 'Low disk',
    summary: 'Less than 2 GiB are free. Weir refuses events once its reserve is reached.',
    query: { queryType: 'metrics', metrics: ['diskFree'] },
    fires: { type: 'lt', params: [2 * GIB] },
  },
];

const demoRules: Rule[] = [
  oldestSession('billing', 'usage', 'monthly', '32d'),
  oldestSession('sensors', 'readings', 'half-minute', '90s'),
  oldestSession('sensors', 'uploads', 'tens', '1h'),
  oldestSession('calls', 'records', 'pair', '4h'),
  {
    uid: 'weir-quota-share',
    title: 'Quota nearly used',
    summary: '{{ $labels.customer }} has used more than 90 % of the monthly quota.',
    // `above` keeps the answer small however many customers there are.
    query: { queryType: 'periodSoFar', solution: 'billing', stream: 'usage', values: ['quotaUsed'], above: 0.8 },
    fires: { type: 'gt', params: [0.9] },
    mayBeEmpty: true,
  },
  {
    uid: 'weir-region-offline',
    title: 'Endpoints offline in a region',
    summary: 'More than 5 % of the endpoints in {{ $labels.network }} / {{ $labels.region }} are offline.',
    query: { queryType: 'kpis', solution: 'network', topology: 'coverage', level: 'region', kpis: ['offlineShare'] },
    fires: { type: 'gt', params: [5] },
    for: '1m',
  },
];

function group(name: string, rules: Rule[]): object {
  return { orgId: 1, name, folder: 'Weir', interval: '30s', rules: rules.map(provisioned) };
}

export const rules = { apiVersion: 1, groups: [group('Engine', engineRules), group('Demo', demoRules)] };
