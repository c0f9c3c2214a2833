import type { ResultMeta } from '../model/api/results';
import { parseInstant } from '../time/instant';
import { compareTexts } from '../values/numbers';
import type { Fields } from '../values/value';

import { Maker } from './maker';
import type { StreamResult } from './result';

function metaOf({ data }: StreamResult): ResultMeta {
  return data.meta as ResultMeta;
}

/** Equal for the parts of one group and period; undefined for a result that is a whole by itself. */
export function wholeOf(result: StreamResult): string | undefined {
  const { part, time } = result;
  return part && JSON.stringify([String(time), metaOf(result).end, part.recipe.groupBy, part.key]);
}

function combinedMeta(metas: readonly ResultMeta[]): Fields {
  const instants = metas
    .flatMap(({ firstEventAt, lastEventAt }) => (firstEventAt && lastEventAt ? [firstEventAt, lastEventAt] : []))
    .map((text) => ({ text, time: parseInstant(text) }))
    .sort((one, other) => Number(one.time - other.time));
  return {
    ...metas[0],
    count: metas.reduce((sum, { count }) => sum + count, 0),
    firstEventAt: instants[0]?.text ?? null,
    lastEventAt: instants.at(-1)?.text ?? null,
    parts: metas.reduce((sum, { parts = 1 }) => sum + parts, 0),
  } as Fields;
}

/**
 * Decides `first` and `last` among equal times. A partial result has come after the others of its group, and groups have
 * no order but that of their keys.
 */
function byArrival(one: StreamResult, other: StreamResult): number {
  const rankOf = (result: StreamResult): number => (result.part?.isOpen ? 2 : Number(metaOf(result).partial === true));
  return compareTexts(one.part?.key ?? '', other.part?.key ?? '') || rankOf(one) - rankOf(other);
}

/** Joins the parts of one whole, given in release order. It keeps the first one's id, and follows the last one's recipe. */
export function combineResults(results: readonly StreamResult[]): StreamResult {
  const newest = results.at(-1) as StreamResult;
  if (results.length === 1 || !newest.part) {
    return newest;
  }
  const parts = results.toSorted(byArrival).flatMap(({ part }) => part ?? []);
  const { key, recipe, lookedUp } = newest.part;
  const maker = Maker.of(recipe);
  const { values, states } = maker.merged(parts);
  const data = { ...maker.grouping.groupOf(key), ...values, meta: combinedMeta(results.map(metaOf)) };
  return { data: maker.finish(data, lookedUp), time: newest.time, part: { key, recipe, lookedUp, states } };
}
