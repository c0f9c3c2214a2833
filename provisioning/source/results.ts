import { AD_HOC_FILTERS, dashboard, singleVariable } from './dashboard';
import { chart, table } from './panels';

const stream = { solution: '$solution', stream: '$stream' };
const chosen = { solutions: ['$solution'], streams: ['$stream'] };

export const results = dashboard({
  uid: 'weir-results',
  title: 'Weir results',
  description: 'What any stream has released.',
  // A result counts by its period's start, and the last whole month's lies up to 62 days back.
  view: { time: { from: 'now-90d', to: 'now' }, refresh: '' },
  variables: [
    singleVariable('solution', 'Solution', { list: 'solutions' }),
    singleVariable('stream', 'Stream', { list: 'streams', solutions: chosen.solutions }),
    singleVariable('value', 'Value', { list: 'valueFields', ...chosen }),
    AD_HOC_FILTERS,
  ],
  annotations: chosen,
  rows: [
    [
      chart({
        title: 'Highest groups',
        description:
          'The ten groups in which the chosen value has been highest. A point is the highest result in its step.',
        // Every group's points are held until the highest are known.
        maxDataPoints: 100,
        // `auto` would refuse a value that cannot be added up over a step.
        query: { queryType: 'resultValues', ...stream, values: ['$value'], reducer: 'max', top: 10 },
        fields: { noValue: 'No numbers of this value in the time range' },
      }),
    ],
    [table({ title: 'Newest results', query: { queryType: 'results', ...stream, limit: 100 } })],
  ],
});
