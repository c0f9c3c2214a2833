import type { Bounds } from '../../model/functions/kind';
import { unlikeValues } from '../../results/meaning';
import type { Recipe } from '../../results/result';
import type { Solution } from '../../solution/solution';
import type { Stream } from '../../streams/stream';
import { resultShape } from '../shape';

/** The aggregate that a stream's results come from. */
interface ResultAggregate {
  recipe: Recipe;
  period: string | undefined;
  bounds: Bounds;
  zone: string;
  /** Its state id, if it gives one result for each group and period. */
  wholesIn: string | undefined;
}

/**
 * One that an edit has changed or removed. A result of a period carries its own recipe, but nothing else says how far
 * before a range such a period may begin, or what a result with no period meant.
 */
interface FormerAggregate extends ResultAggregate {
  /** The number of the last result from before the edit. */
  upTo: number;
}

/** By the ids of streams, the JSON of their former aggregates. */
export type SavedFormers = Readonly<Record<string, string>> | undefined;

/** Oldest first. */
export function formersOf(saved: SavedFormers, { id }: { id: string }): FormerAggregate[] {
  return saved && Object.hasOwn(saved, id) ? (JSON.parse(saved[id] as string) as FormerAggregate[]) : [];
}

/** Undefined if the last aggregator on their way is a window or a script, or if there is none or several. */
export function aggregateOf(solution: Solution, streamName: string): ResultAggregate | undefined {
  let stream = solution.stream(streamName);
  while (!stream.steps.some(({ aggregator }) => aggregator) && stream.sources.length === 1) {
    stream = stream.sources[0] as Stream;
  }
  const { recipe, wholes, stateId } = stream.steps.findLast(({ aggregator }) => aggregator)?.aggregator ?? {};
  const { period, bounds, zone } = resultShape(solution, streamName);
  return recipe && { recipe, period, bounds, zone, wholesIn: wholes?.takesLateEvents ? stateId : undefined };
}

/** Whether a query must tell the results of the two apart. */
export function differ(before: ResultAggregate, after: ResultAggregate | undefined): boolean {
  const outlineOf = ({ recipe, period, bounds, zone, wholesIn }: ResultAggregate): string =>
    JSON.stringify([
      period,
      recipe.everyMs,
      bounds,
      zone,
      wholesIn,
      recipe.groupBy,
      Object.keys(recipe.values)
        .map((name) => recipe.ids?.[name] ?? name)
        .sort(),
    ]);
  return !after || outlineOf(before) !== outlineOf(after) || unlikeValues(after.recipe, before.recipe).length > 0;
}
