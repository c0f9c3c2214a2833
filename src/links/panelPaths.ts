import type { PluginExtensionPanelContext } from '@grafana/data';

import { interpolateQuery } from '../../engine/model/query/interpolate';
import type { QuerySource } from '../../engine/model/query/query';
import { DATA_SOURCE_ID } from '../constants';
import { expand } from '../datasource/expand';
import type { WeirQuery } from '../datasource/types';
import { type Parameters, paths } from '../navigation/paths';
import { boundsOf } from '../navigation/timeRange';

export type View = 'sessions' | 'results' | 'kpis';

type Paths = Partial<Record<View, string>>;

/** The pages that show what a panel's Weir queries ask for. Where several lead to one view, the first counts. */
export function panelPaths(panel: PluginExtensionPanelContext): Paths {
  const { from, to } = panel.timeRange;
  const range = boundsOf({ from: String(from.valueOf()), to: String(to.valueOf()), zone: panel.timeZone });
  // Only the queries that have run are sure to name their data source. A text panel has none at all.
  const targets = panel.data?.request?.targets ?? panel.targets ?? [];
  return targets
    .filter(({ datasource, hide }) => datasource?.type === DATA_SOURCE_ID && !hide)
    .map((query) => interpolateQuery(query as WeirQuery, (text) => expand(text, panel.scopedVars)))
    .reduce<Paths>((found, query) => ({ ...pathsOf(query, { ...range }), ...found }), {});
}

function pathsOf(query: QuerySource, range: Parameters): Paths {
  switch (query.queryType) {
    case 'metrics':
      return { sessions: functionsPath(query) };
    case 'sessions':
    case 'sessionValues':
      return { sessions: streamPath(query, 'inspect', { function: query.function }) };
    case 'periodSoFar':
      return { sessions: streamPath(query, 'inspect'), results: streamPath(query, 'results') };
    case 'results':
    case 'resultValues':
      return { results: streamPath(query, 'results', range) };
    case 'sinceLastResult':
      return { results: streamPath(query, 'results') };
    case 'kpis': {
      const { solution, topology, keys, parents } = query;
      // A query knows a node's key, which need not be the id that its page goes by.
      const search = only(keys) ?? only(parents);
      return solution ? { kpis: paths.solution(solution, 'kpis', { topology, search, ...range }) } : {};
    }
    default:
      return {};
  }
}

/** The narrowest page that has all the chosen functions. */
function functionsPath({ solutions, streams, functions }: QuerySource<'metrics'>): string {
  const [solution, stream, name] = [solutions, streams, functions].map(only);
  if (!solution) {
    return paths.solutions;
  }
  return stream && name ? paths.solution(solution, 'inspect', { stream, function: name }) : paths.solution(solution);
}

/** The pages filter by one value of each field, so they leave out a filter with several, and show more. */
function streamPath(
  { solution, stream, filters = [] }: Pick<QuerySource<'results'>, 'solution' | 'stream' | 'filters'>,
  tab: string,
  parameters?: Parameters
): string | undefined {
  const fixed = filters
    .map(({ field, values, exclude }) => [field, exclude ? undefined : only(values)])
    .filter(([field, value]) => field && value !== undefined);
  const group = fixed.length > 0 ? JSON.stringify(Object.fromEntries(fixed)) : undefined;
  return solution && stream ? paths.solution(solution, tab, { stream, group, ...parameters }) : undefined;
}

/** The value of a choice that has just one. What still starts with "$" is All, or a variable that does not exist. */
function only(choice: ReadonlyArray<string | number | boolean> = []): string | undefined {
  const [value] = choice.map(String);
  return choice.length === 1 && !value?.startsWith('$') ? value : undefined;
}
