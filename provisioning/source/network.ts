import type { FieldConfig } from '@grafana/schema';

import type { QuerySource } from '../../engine/model/query/query';

import { dashboard, narrowingVariable, variable } from './dashboard';
import { bars, chart, colourFrom, stat, table } from './panels';

const UID = 'weir-kpis';

const coverage = { queryType: 'kpis', solution: 'network', topology: 'coverage' } as const;
const nodeList = { list: 'nodes' as const, solutions: ['network'], topology: 'coverage' };

const networks = { ...coverage, level: 'network', keys: ['$network'] } satisfies QuerySource;
const regions = { ...coverage, level: 'region', parents: ['$network'], keys: ['$region'] } satisfies QuerySource;
const subRegions = { ...coverage, level: 'sub-region', parents: ['$region'] } satisfies QuerySource;

const ofRegions = {
  queryType: 'resultValues',
  solution: 'network',
  filters: [
    { field: 'network', values: ['$network'] },
    { field: 'region', values: ['$region'] },
  ],
} satisfies Partial<QuerySource<'resultValues'>>;

const offlineShare = { kpis: ['offlineShare'], unit: 'percent' };

/** A click on a node opens this dashboard with that node chosen. */
function drillDown(...levels: string[]): FieldConfig {
  const choices = levels.map((level) => `var-${level}=\${__field.labels.${level}:percentencode}`);
  return {
    ...colourFrom({ orange: 2, red: 5 }),
    links: [
      { title: 'Drill down', url: `/d/${UID}?\${datasource:queryparam}&${choices.join('&')}&\${__url_time_range}` },
    ],
  };
}

export const network = dashboard({
  uid: UID,
  title: 'Weir demo: network KPIs',
  description: 'From the networks down to the sub-region with the most endpoints offline.',
  variables: [
    variable('network', 'Network', { ...nodeList, level: 'network' }),
    narrowingVariable('region', 'Region', { ...nodeList, level: 'region', parents: ['$network'] }),
  ],
  annotations: { solutions: ['network'] },
  rows: [
    [
      stat({ title: 'Endpoints', query: { ...networks, kpis: ['endpoints'] } }),
      stat({ title: 'Latency', query: { ...networks, kpis: ['latencyMs'], unit: 'ms' } }),
    ],
    [
      bars({ title: 'Offline by network', query: { ...networks, ...offlineShare }, fields: drillDown('network') }),
      bars({
        title: 'Offline by region',
        query: { ...regions, ...offlineShare, top: 10 },
        fields: drillDown('network', 'region'),
      }),
      bars({
        title: 'Worst sub-regions',
        query: { ...subRegions, ...offlineShare, top: 10 },
        fields: colourFrom({ orange: 2, red: 5 }),
      }),
    ],
    [
      chart({ title: 'Offline share of regions', query: { ...regions, ...offlineShare, mode: 'history' } }),
      chart({ title: 'Latency of regions', query: { ...regions, kpis: ['latencyMs'], unit: 'ms', mode: 'history' } }),
    ],
    [
      chart({
        title: 'Uplink traffic',
        description: "The rate of each region's counter, through its overflows.",
        query: { ...ofRegions, stream: 'uplinks', values: ['bps'], unit: 'bps' },
      }),
      chart({
        title: 'Round trip, five-minute average',
        description: 'A sliding period, worked out every ten seconds.',
        query: { ...ofRegions, stream: 'probes', values: ['roundTripMs'], unit: 'ms' },
      }),
    ],
    [table({ title: 'Sub-regions', query: { ...subRegions, mode: 'table' } })],
  ],
});
