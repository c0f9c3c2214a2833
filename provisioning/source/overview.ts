import type { MetricName } from '../../engine/model/query/metrics';
import type { QuerySource } from '../../engine/model/query/query';

import { dashboard, variable } from './dashboard';
import { bars, chart, colourFrom, stat } from './panels';

const chosen = { solutions: ['$solution'], streams: ['$stream'] };

function current(...metrics: MetricName[]): QuerySource<'metrics'> {
  return { queryType: 'metrics', metrics, mode: 'current', ...chosen };
}

function history(...metrics: MetricName[]): QuerySource<'metrics'> {
  return { ...current(...metrics), mode: 'history' };
}

export const overview = dashboard({
  uid: 'weir-overview',
  title: 'Weir overview',
  description: 'Sessions, events and disk use of every solution.',
  variables: [
    variable('solution', 'Solution', { list: 'solutions' }),
    variable('stream', 'Stream', { list: 'streams', solutions: chosen.solutions }),
  ],
  annotations: chosen,
  rows: [
    [
      bars({ title: 'Active sessions now', query: current('activeSessions') }),
      bars({
        title: 'Oldest session, of its healthy age',
        description: 'Above 100 %, the aggregator is stuck.',
        query: current('oldestSessionAgeShare'),
        fields: { max: 1, decimals: 0, ...colourFrom({ red: 1 }) },
      }),
      bars({
        title: 'Overdue sessions now',
        description: 'Sessions that are still open although their timeout has passed.',
        query: current('overdueSessions'),
        fields: colourFrom({ red: 1 }),
      }),
    ],
    [
      chart({ title: 'Active sessions', query: history('activeSessions') }),
      chart({ title: 'Oldest session age', query: history('oldestSessionAge') }),
    ],
    [
      chart({ title: 'Events received', query: { ...history('eventsReceived'), counters: 'rate' } }),
      chart({ title: 'Sessions released', query: { ...history('sessionsReleased'), counters: 'rate' } }),
      chart({ title: 'Events rejected', query: { ...history('eventsRejected'), counters: 'increase' } }),
    ],
    [
      stat({ title: 'Disk used', query: current('diskUsed') }),
      stat({ title: 'Disk free', query: current('diskFree'), fields: { noValue: 'Not known in a cluster' } }),
    ],
  ],
});
