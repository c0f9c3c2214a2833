import { metricLabels, possibleMetrics } from '../../model/query/metric-labels';
import { AdHocFilters, labelTestOf } from '../ad-hoc';

import type { Add } from './entries';
import { sourcesOf } from './field-choices';
import { nodesOf } from './topology-choices';
import { chosenStreams, type Drafted, usableFunctions } from './usable';
import { listNodes, listValues } from './values';

/** The fields of the queries that are about the parts of solutions, and not about their data. */
function partFields({ draft }: Drafted): string[] | undefined {
  switch (draft.queryType) {
    case 'metrics':
      return possibleMetrics(draft.metrics).flatMap(metricLabels);
    case 'connectors':
      return ['solution', 'stream', 'connector'];
    case 'annotations':
      return ['solution', 'stream', 'function'];
    case 'variable':
      return [];
    default:
      return undefined;
  }
}

/** What a dashboard's filter can name, so that this query applies it. */
export function adHocFields(drafted: Drafted): string[] {
  const { queryType, level } = drafted.draft;
  if (queryType === 'kpis') {
    return nodesOf(drafted, { level }).flatMap(({ labelNames }) => labelNames);
  }
  return partFields(drafted) ?? sourcesOf(drafted).flatMap(({ groupFields }) => groupFields);
}

/** The values of such a field that pass the dashboard's other filters. */
export async function listAdHocValues(drafted: Drafted, field: string, add: Add, search?: string): Promise<void> {
  const { draft, solution, context } = drafted;
  const adHoc = new AdHocFilters(draft.adHocFilters);
  const parts = partFields(drafted);
  if (parts) {
    const passes = labelTestOf(adHoc.take(parts));
    const values = parts.includes(field)
      ? partsOf(drafted)
          .filter(passes)
          .map((labels) => labels[field])
      : [];
    values.forEach((value) => value && add(value));
  } else if (draft.queryType === 'kpis') {
    for (const nodes of adHocFields(drafted).includes(field) ? nodesOf(drafted, { level: field }, adHoc) : []) {
      await listNodes(nodes, add, search, 'id');
    }
  } else {
    for (const { stream, function: name, fields } of sourcesOf(drafted).filter(({ fields }) =>
      fields.includes(field)
    )) {
      const wanted = { field, filters: adHoc.take(fields), functions: name ? [name] : [] };
      await listValues(solution, stream, wanted, add, context);
    }
  }
}

/** The labels of each stream, function and connector. */
function partsOf(drafted: Drafted): Array<Record<string, string>> {
  const { core, connectors } = drafted.solution;
  return chosenStreams(drafted).flatMap((stream) => {
    const labels = { solution: core.definition.name, stream: stream.name, function: '', connector: '' };
    return [
      labels,
      ...usableFunctions(drafted.draft, stream).map(({ name }) => ({ ...labels, function: name })),
      ...connectors.filter((each) => each.stream === stream.name).map(({ name }) => ({ ...labels, connector: name })),
    ];
  });
}
