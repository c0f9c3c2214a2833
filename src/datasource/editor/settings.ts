import { type Query, QUERY_SCHEMAS, QUERY_TYPES, type QueryType } from '../../../engine/model/query/query';
import type { WeirQuery } from '../types';

const SETTING_NAMES = new Set(Object.values(QUERY_SCHEMAS).flatMap(({ shape }) => Object.keys(shape)));

export function isQueryType(queryType: unknown): queryType is QueryType {
  return QUERY_TYPES.some((known) => known === queryType);
}

/** A query's settings as the engine will read them, with its defaults. One that is wrong is shown as it stands. */
export function settingsOf<Type extends QueryType>(type: Type, query: object): Partial<Query<Type>> {
  const stored: Record<string, unknown> = { ...query };
  return Object.fromEntries(
    Object.entries(QUERY_SCHEMAS[type].shape).map(([name, schema]) => [
      name,
      schema.safeParse(stored[name]).data ?? stored[name],
    ])
  ) as Partial<Query<Type>>;
}

/**
 * The query as another type. It keeps the settings that fit that type, and Grafana's own keys. The others become
 * undefined, because the rule form merges a changed query into the old one.
 */
export function retyped(query: WeirQuery, queryType: QueryType): WeirQuery {
  const schemas = new Map(Object.entries(QUERY_SCHEMAS[queryType].shape));
  const dropped = Object.entries(query)
    .filter(([name, value]) => SETTING_NAMES.has(name) && !schemas.get(name)?.safeParse(value).success)
    .map(([name]) => [name, undefined]);
  return { ...query, ...Object.fromEntries(dropped), queryType };
}
