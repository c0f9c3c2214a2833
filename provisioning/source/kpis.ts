import { VariableHide } from '@grafana/schema';

import { AD_HOC_FILTERS, dashboard, singleVariable } from './dashboard';
import { bars, chart, table } from './panels';

const topology = { solutions: ['$solution'], topology: '$topology' };
const nodes = { queryType: 'kpis', solution: '$solution', topology: '$topology', level: '$level' } as const;
const kpi = { ...nodes, kpis: ['$kpi'], top: 10 };

export const kpis = dashboard({
  uid: 'weir-topology',
  title: 'Weir KPIs',
  description: 'The nodes of any topology, a level at a time.',
  variables: [
    singleVariable('topology', 'Topology', { list: 'topologies' }),
    singleVariable('solution', 'Solution', { list: 'solutions', withTopology: '$topology' }),
    singleVariable('level', 'Level', { list: 'levels', ...topology }),
    {
      ...singleVariable('historyLevel', 'Level over time', { list: 'historyLevel', ...topology, level: '$level' }),
      hide: VariableHide.hideVariable,
    },
    singleVariable('kpi', 'KPI', { list: 'kpis', ...topology }),
    AD_HOC_FILTERS,
  ],
  annotations: { solutions: topology.solutions },
  rows: [
    [
      bars({ title: 'Highest now', query: kpi }),
      chart({
        title: 'Highest $historyLevel over time',
        description: 'For a level with no history, such as the leaves, this shows the nearest above it.',
        query: { ...kpi, level: '$historyLevel', mode: 'history' },
      }),
    ],
    [table({ title: 'Nodes', query: { ...nodes, mode: 'table' } })],
  ],
});
