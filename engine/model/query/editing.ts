import { layoutOf } from './layout';
import { QUERY_TYPES, type QueryType } from './query';
import { givenSettings, schemasOf, type Setting, type Settings, settingsOf, type StoredQuery } from './settings';

export type Patch = Omit<Settings, 'queryType'>;

const SETTINGS = [...new Set(QUERY_TYPES.flatMap((queryType) => [...schemasOf(queryType).keys()]))];

const OF_AGGREGATOR: Setting[] = ['filters', 'values', 'reducer', 'groupBy', 'columns', 'sort'];
const OF_LEVEL: Setting[] = ['parentLevel', 'parents', 'keys'];
const OF_TOPOLOGY: Setting[] = ['level', 'kpis', ...OF_LEVEL];

/** The settings that name parts of what another one has chosen. */
const DEPENDENTS: Partial<Record<Setting, Setting[]>> = {
  solution: ['stream', 'function', ...OF_AGGREGATOR, 'topology', ...OF_TOPOLOGY],
  stream: ['function', ...OF_AGGREGATOR],
  function: OF_AGGREGATOR,
  topology: OF_TOPOLOGY,
  level: OF_LEVEL,
  parentLevel: ['parents'],
};

/** They become undefined rather than absent, because the rule form merges a changed query into the old one. */
function without<Stored extends StoredQuery>(query: Stored, names: readonly Setting[]): Stored {
  return { ...query, ...Object.fromEntries(names.filter((name) => name in query).map((name) => [name, undefined])) };
}

function withoutHidden<Stored extends StoredQuery>(query: Stored): Stored {
  const shown = layoutOf(settingsOf(query)).flat();
  return without(
    query,
    SETTINGS.filter((name) => !shown.includes(name))
  );
}

/** The rows of a query's editor. A saved query may hold more than its layout has, and that is shown too. */
export function rowsOf(query: StoredQuery): Setting[][] {
  const rows = layoutOf(settingsOf(query));
  const others = givenSettings(query).filter((name) => !rows.flat().includes(name));
  return [...rows, ...others.map((name) => [name])];
}

/**
 * The query after a change in its editor. What named parts of an old choice goes with it, unless a variable takes its
 * place, and so does every setting that the change hides.
 */
export function edited<Stored extends StoredQuery>(
  query: Stored,
  patch: Patch,
  isVariable: (text: string) => boolean = () => false
): Stored {
  const dependents = Object.entries(patch).flatMap(([name, value]) =>
    typeof value === 'string' && isVariable(value) ? [] : (DEPENDENTS[name as Setting] ?? [])
  );
  const next = { ...without(query, dependents), ...patch };
  const [before, after] = [query, next].map((each) => layoutOf(settingsOf(each)).join());
  return before === after ? next : withoutHidden(next);
}

/** The query as another type. It keeps the settings that fit that type, and Grafana's own keys. */
export function retyped<Stored extends StoredQuery>(query: Stored, queryType: QueryType): Stored {
  const stored: Settings = query;
  const schemas = schemasOf(queryType);
  const unfit = SETTINGS.filter((name) => !schemas.get(name)?.safeParse(stored[name]).success);
  return withoutHidden({ ...without(query, unfit), queryType });
}
