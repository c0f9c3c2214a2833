import { APP_ID } from '../model/plugins';
import type { FieldConfig } from '../model/query/frames';
import { groupValue } from '../values/grouping';

import type { Labels } from './frames/series';

export type Link = NonNullable<FieldConfig['links']>[number];

/** Grafana fills in the `variables`. The rest is encoded, so that no name or group value reads as one. */
function link(title: string, solution: string, tab: string, parameters: Labels, variables: string[] = []): Link {
  const query = [String(new URLSearchParams(parameters)), ...variables].filter(Boolean).join('&');
  return { title, url: `/a/${APP_ID}/solutions/${encodeURIComponent(solution)}/${tab}${query && `?${query}`}` };
}

/** The pages filter only by the fields that an aggregator groups by. */
function groupParameter(labels: Labels, groupBy: readonly string[]): Labels {
  const group = Object.entries(labels).filter(([field]) => groupBy.includes(field));
  const values = group.map(([field, text]) => [field, groupValue(text)]);
  return group.length > 0 ? { group: JSON.stringify(Object.fromEntries(values)) } : {};
}

interface AggregatorName {
  solution: string;
  stream: string;
  function: string;
}

export function inspectLink(
  { solution, ...aggregator }: AggregatorName,
  labels: Labels = {},
  groupBy: readonly string[] = []
): Link {
  return link('Inspect sessions', solution, 'inspect', { ...aggregator, ...groupParameter(labels, groupBy) });
}

/** For a column of session ids. */
export function sessionLink({ solution, ...aggregator }: AggregatorName): Link {
  return link('Inspect session', solution, 'inspect', aggregator, ['session=${__value.raw:percentencode}']);
}

export function resultsLink(solution: string, stream: string, labels: Labels, groupBy: readonly string[]): Link {
  const parameters = { stream, ...groupParameter(labels, groupBy) };
  return link('Show results', solution, 'results', parameters, ['from=${__from}', 'to=${__to}']);
}

export function rejectedLink(solution: string, stream: string): Link {
  return link('Show rejected events', solution, 'rejected', { stream });
}

export function kpisLink(solution: string, topology: string, level: string, node: string): Link {
  return link('Show KPIs', solution, 'kpis', { topology, level, node });
}
