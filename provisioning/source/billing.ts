import type { QuerySource } from '../../engine/model/query/query';

import { AD_HOC_FILTERS, dashboard, variable } from './dashboard';
import { bars, chart, colourFrom, stat, table } from './panels';

const usage = { solution: 'billing', stream: 'usage', filters: [{ field: 'customer', values: ['$customer'] }] };

function thisMonth(value: string, unit: string): QuerySource<'periodSoFar'> {
  return { queryType: 'periodSoFar', ...usage, values: [value], unit };
}

export const billing = dashboard({
  uid: 'weir-billing',
  title: 'Weir demo: billing',
  description: "Each customer's usage this month, before the invoice is released.",
  variables: [
    variable('customer', 'Customer', {
      list: 'groupValues',
      solutions: ['billing'],
      streams: ['usage'],
      field: 'customer',
    }),
    AD_HOC_FILTERS,
  ],
  annotations: { solutions: ['billing'] },
  rows: [
    [
      stat({ title: 'Charges this month', query: { ...thisMonth('cost', 'currencyUSD'), groupBy: [] } }),
      stat({ title: 'Units this month', query: { ...thisMonth('units', 'short'), groupBy: [] } }),
    ],
    [
      bars({
        title: 'Share of quota used',
        description: 'The open session and what the month has released, together.',
        query: { ...thisMonth('quotaUsed', 'percentunit'), top: 10 },
        fields: { max: 1, ...colourFrom({ orange: 0.8, red: 1 }) },
      }),
      bars({ title: 'Highest charges', query: { ...thisMonth('cost', 'currencyUSD'), top: 10 } }),
    ],
    [
      chart({
        title: 'Units by product, all customers',
        query: { queryType: 'resultValues', solution: 'billing', stream: 'activity', values: ['units'] },
      }),
    ],
    [table({ title: 'Open invoices', query: { queryType: 'sessions', ...usage, sort: '-cost' } })],
    [table({ title: 'Finished visits', query: { queryType: 'results', ...usage, stream: 'visits', limit: 100 } })],
  ],
});
