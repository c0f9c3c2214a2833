import type { z } from 'zod';

import { type Query, QUERY_SCHEMAS, QUERY_TYPES, type QueryType } from './query';

type KeyOf<Union> = Union extends unknown ? keyof Union : never;
type ValueOf<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : never) : never;

/** A name means the same in every type of query that has it. */
export type Setting = Exclude<KeyOf<Query>, 'queryType'>;

export type Settings = { queryType: QueryType } & { [Name in Setting]?: ValueOf<Query, Name> };

/** As Grafana stores it, with keys of its own, and perhaps with mistakes. */
export interface StoredQuery {
  queryType: QueryType;
}

export function isQueryType(queryType: unknown): queryType is QueryType {
  return QUERY_TYPES.some((known) => known === queryType);
}

export function schemasOf(queryType: QueryType): Map<Setting, z.ZodType> {
  const { queryType: _, ...shape } = QUERY_SCHEMAS[queryType].shape;
  return new Map(Object.entries(shape) as Array<[Setting, z.ZodType]>);
}

/** A query's settings as the engine will read them, with its defaults. One that is wrong is given as it stands. */
export function settingsOf(query: StoredQuery): Settings {
  const stored: Settings = query;
  const read = [...schemasOf(query.queryType)].map(([name, schema]) => [
    name,
    schema.safeParse(stored[name]).data ?? stored[name],
  ]);
  return { ...Object.fromEntries(read), queryType: query.queryType };
}

/** Those that differ from their defaults. */
export function givenSettings(query: StoredQuery): Setting[] {
  const [own, defaults] = [settingsOf(query), settingsOf({ queryType: query.queryType })];
  return [...schemasOf(query.queryType).keys()].filter(
    (name) => JSON.stringify(own[name]) !== JSON.stringify(defaults[name])
  );
}
