import type { AdHocVariableFilter, DataSourceGetTagKeysOptions, GetTagResponse } from '@grafana/data';

import type { QueryType } from '../../engine/model/query/query';
import { isQueryType, type Settings } from '../../engine/model/query/settings';

import { askChoices, type Question } from './choices';
import { filterOf } from './operators';
import type { DataSource, WeirQuery } from './types';

/** Between them, these have every field that a filter can name. */
const EVERY_SOURCE: QueryType[] = ['sessions', 'results', 'metrics', 'kpis'];

/** Grafana may do this twice, as when a panel's query is taken to Explore and back. */
export function withAdHocFilters(query: WeirQuery, filters: readonly AdHocVariableFilter[] = []): WeirQuery {
  const adHocFilters = distinct([...(query.adHocFilters ?? []), ...filters.map(filterOf)]);
  return adHocFilters.length > 0 ? { ...query, adHocFilters } : query;
}

/** The fields, or one field's values, that the dashboard's queries have. If Grafana names no query, those of any. */
export async function listTags(
  dataSource: DataSource,
  question: Pick<Question, 'of' | 'field'>,
  { queries = [], filters = [], timeRange }: Partial<DataSourceGetTagKeysOptions<WeirQuery>> = {}
): Promise<GetTagResponse> {
  const own = queries.filter(({ queryType }) => isQueryType(queryType)) as Settings[];
  const sources = own.length > 0 ? distinct(own.map(sourceOf)) : EVERY_SOURCE.map((queryType) => ({ queryType }));
  const adHocFilters = filters.map(filterOf);
  const questions = sources.map((source) => ({ ...question, draft: { ...source, adHocFilters } }));
  const { entries, error } = await askChoices(dataSource, questions, timeRange);
  // Grafana takes a filter with an empty value for unfinished, and would show it without applying it.
  return {
    data: entries.filter(({ value }) => value !== ''),
    error: error === undefined ? undefined : { message: error },
  };
}

/** Panels on one source give one question. */
function sourceOf(settings: Settings): Settings {
  const { queryType, solution, stream, solutions, streams, metrics, topology, level } = settings;
  return { queryType, solution, stream, function: settings.function, solutions, streams, metrics, topology, level };
}

function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
