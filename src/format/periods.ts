import { isObject } from '../data/json';

/** Whether one of these results begins within the period of another, so that their starts alone would mislead. */
export function periodsOverlap(results: ReadonlyArray<{ meta?: unknown }>): boolean {
  const periods = results.flatMap(({ meta }) =>
    isObject(meta) ? { start: Date.parse(String(meta.start)), end: Date.parse(String(meta.end)) } : []
  );
  return periods.some(({ start, end }) => periods.some((other) => start < other.start && other.start < end));
}
