import { AD_HOC_FILTERS, dashboard, singleVariable } from './dashboard';
import { chart, table } from './panels';

const stream = { solution: '$solution', stream: '$stream' };
const chosen = { solutions: ['$solution'], streams: ['$stream'] };

export const results = dashboard({
  uid: 'weir-results',
  title: 'Weir results',
  description: 'What any stream has released.',
  view: { time: { from: 'now-7d', to: 'now' }, refresh: '' },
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
        description: 'The ten groups in which the chosen value has been highest.',
        query: { queryType: 'resultValues', ...stream, values: ['$value'], top: 10 },
        fields: { noValue: 'No results in this time range' },
      }),
    ],
    [table({ title: 'Newest results', query: { queryType: 'results', ...stream, limit: 100 } })],
  ],
});
