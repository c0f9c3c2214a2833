import type { PluginExtensionPanelContext } from '@grafana/data';

import { interpolateQuery } from '../../engine/model/query/interpolate';
import type { QuerySource } from '../../engine/model/query/query';
import { DATA_SOURCE_ID } from '../constants';
import { expand } from '../datasource/expand';
import type { WeirQuery } from '../datasource/types';
import { type Parameters, paths } from '../navigation/paths';
import { boundsOf } from '../navigation/timeRange';

import { fromDataSource } from './dataSourceParameter';

export type View = 'sessions' | 'results' | 'kpis';

/** Values by field. */
type Fixed = Record<string, string>;

type Paths = Partial<Record<View, string>>;

/** The pages that show what a panel's Weir queries ask for. Where several lead to one view, the first counts. */
export function panelPaths(panel: PluginExtensionPanelContext): Paths {
  const { from, to } = panel.timeRange;
  const range = boundsOf({ from: String(from.valueOf()), to: String(to.valueOf()), zone: panel.timeZone });
  // Only the queries that have run are sure to name their data source. A text panel has none at all.
  const targets = panel.data?.request?.targets ?? panel.targets ?? [];
  const fill = (text: string): string[] => expand(text, panel.scopedVars);
  const found: Paths = {};
  for (const target of targets.filter(({ datasource, hide }) => datasource?.type === DATA_SOURCE_ID && !hide)) {
    const query = interpolateQuery(target as WeirQuery, fill);
    const uid = only(fill(target.datasource?.uid ?? ''));
    for (const [view, path] of Object.entries(pathsOf(query, adHocValues(panel, query.refId), { ...range }))) {
      found[view as View] ??= path && fromDataSource(path, uid);
    }
  }
  return found;
}

/** What the dashboard's ad hoc filters fix for one query. Its answer names, in notices, the fields that it lacks. */
function adHocValues({ data }: PluginExtensionPanelContext, refId: string): Fixed {
  const notices = data?.series.filter((frame) => frame.refId === refId).flatMap(({ meta }) => meta?.notices ?? []);
  const applied = data?.request?.filters?.filter(
    ({ key, operator }) => operator === '=' && !notices?.some(({ text }) => text.includes(`"${key}"`))
  );
  return Object.fromEntries(applied?.map(({ key, value }) => [key, value]) ?? []);
}

function pathsOf(query: QuerySource, adHoc: Fixed, range: Parameters): Paths {
  switch (query.queryType) {
    case 'metrics':
      return { sessions: functionsPath(query, adHoc) };
    case 'sessions':
    case 'sessionValues':
      return { sessions: streamPath(query, adHoc, 'inspect', { function: query.function }) };
    case 'periodSoFar':
      return { sessions: streamPath(query, adHoc, 'inspect'), results: streamPath(query, adHoc, 'results') };
    case 'results':
    case 'resultValues':
      return { results: streamPath(query, adHoc, 'results', range) };
    case 'sinceLastResult':
      return { results: streamPath(query, adHoc, 'results') };
    case 'kpis':
      return { kpis: nodesPath(query, range) };
    default:
      return {};
  }
}

/** A query knows a node's key, which need not be the id that its page goes by. So the page searches for it. */
function nodesPath(
  { solution, topology, level, keys, parents, parentLevel }: QuerySource<'kpis'>,
  range: Parameters
): string | undefined {
  const [key, parent] = [keys, parents].map(only);
  const nodes = !key && parent ? { list: parentLevel, search: parent } : { list: level, search: key };
  return solution ? paths.solution(solution, 'kpis', { topology, ...nodes, ...range }) : undefined;
}

/** The narrowest page that has all the chosen functions. */
function functionsPath({ solutions, streams, functions }: QuerySource<'metrics'>, adHoc: Fixed): string {
  const [solution = adHoc.solution, stream = adHoc.stream, name = adHoc.function] = [solutions, streams, functions].map(
    only
  );
  if (!solution) {
    return paths.solutions;
  }
  return stream && name ? paths.solution(solution, 'inspect', { stream, function: name }) : paths.solution(solution);
}

/** The pages filter by one value of each field, so they leave out a filter with several, and show more. */
function streamPath(
  { solution, stream, filters = [] }: Pick<QuerySource<'results'>, 'solution' | 'stream' | 'filters'>,
  adHoc: Fixed,
  tab: string,
  parameters?: Parameters
): string | undefined {
  const own = filters
    .map(({ field, values, exclude }) => [field, exclude ? undefined : only(values)])
    .filter(([field, value]) => field && value !== undefined);
  const fixed = [...Object.entries(adHoc), ...own];
  const group = fixed.length > 0 ? JSON.stringify(Object.fromEntries(fixed)) : undefined;
  return solution && stream ? paths.solution(solution, tab, { stream, group, ...parameters }) : undefined;
}

/** The value of a choice that has just one. What still starts with "$" is All, or a variable that does not exist. */
function only(choice: ReadonlyArray<string | number | boolean> = []): string | undefined {
  const [value] = choice.map(String);
  return choice.length === 1 && !value?.startsWith('$') ? value : undefined;
}
