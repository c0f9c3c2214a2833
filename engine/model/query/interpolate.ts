import type { QuerySource } from './query';

/** The values that a text stands for: several if it names a multi-value variable, else one. */
export type Expand = (text: string) => string[];

const SOURCES = ['solution', 'stream', 'topology'];
const TEXTS = [
  ...[...SOURCES, 'function', 'withTopology', 'level', 'parentLevel'],
  ...['field', 'search', 'sort', 'legend', 'unit', 'step', 'forgetAfter'],
];
const LISTS = [
  ...['solutions', 'streams', 'functions', 'metrics', 'actions'],
  ...['values', 'groupBy', 'columns', 'parents', 'keys', 'kpis'],
];

/** Fills in a dashboard's variables. A list takes each of a variable's values as an item, so none is ever split. */
export function interpolateQuery<Source extends QuerySource>(query: Source, expand: Expand): Source {
  const interpolate = (settings: object): object =>
    Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, fill(key, value)]));

  function fill(key: string, value: unknown): unknown {
    if (typeof value === 'string' && TEXTS.includes(key)) {
      return expand(value).join(', ');
    }
    if (Array.isArray(value) && LISTS.includes(key)) {
      return value.flatMap((item) => (typeof item === 'string' ? atLeastOne(expand(item)) : [item]));
    }
    if (key === 'draft') {
      return interpolate(value as object);
    }
    return Array.isArray(value) && key === 'filters' ? value.map(interpolate) : value;
  }

  return interpolate(query) as Source;
}

/** Whether a variable with no value names its source or only value, as on an engine that has no solution yet. */
export function lacksSource(query: QuerySource, expand: Expand): boolean {
  const isUnset = (text: unknown): boolean => typeof text === 'string' && text !== '' && expand(text).join('') === '';
  return Object.entries(query).some(([key, value]) =>
    key === 'values' && Array.isArray(value)
      ? value.length > 0 && value.every(isUnset)
      : SOURCES.includes(key) && isUnset(value)
  );
}

/** An empty list takes everything, which a variable with no value must not do. */
function atLeastOne(values: string[]): string[] {
  return values.length > 0 ? values : [''];
}
