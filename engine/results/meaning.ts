import { readingRenamed } from '../accumulators/measure';
import { traitsOf } from '../model/definition/operations';
import type { ValueDefinition } from '../model/definition/values';

import type { Recipe, Source } from './result';

export function idOf({ ids }: Recipe, name: string): string {
  return ids && Object.hasOwn(ids, name) ? (ids[name] as string) : name;
}

/** Equal for values that read the same and do the same with it. A rename does not change it. */
export function meaningOf(value: ValueDefinition, { inputIds = {} }: Pick<Recipe, 'inputIds'>): string {
  const { op, field, weight, where, wrap, per = 'second' } = readingRenamed(value, new Map(Object.entries(inputIds)));
  return JSON.stringify([op, field, weight, where, ...(traitsOf(op).takesReadings ? [wrap, per] : [])]);
}

/** The values that two recipes share, by their names in each. */
function pairsOf(one: Recipe, other: Recipe): Array<readonly [string, string]> {
  const otherNames = new Map(Object.keys(other.values).map((name) => [idOf(other, name), name]));
  const ids = new Set(Object.keys(one.values).map((name) => idOf(one, name)));
  return Object.keys(one.values).flatMap((name) => {
    // The results of an aggregate that has been replaced know its values by name alone.
    const isNamesake = Object.hasOwn(other.values, name) && !ids.has(idOf(other, name));
    const otherName = otherNames.get(idOf(one, name)) ?? (isNamesake ? name : undefined);
    return otherName === undefined ? [] : [[name, otherName] as const];
  });
}

/** Parts the chains of aggregates in `feeders`, of which there is one for each source. */
const OR = '|';

export function joinFeeders(all: ReadonlyArray<string | undefined>): string | undefined {
  return [...new Set(all.flatMap((feeders = '') => feeders.split(OR)))].join(OR) || undefined;
}

/** Those of the results of the aggregate with this state id. */
export function feedersAfter(feeders = '', stateId: string): string {
  return feeders
    .split(OR)
    .map((chain) => `${chain}${stateId} `)
    .join(OR);
}

/** The chains of `one` that `other` has nothing like. One aggregate more at the very top has had only events, which come once. */
function chainsOnlyIn(one: Pick<Recipe, 'feeders'>, other: Pick<Recipe, 'feeders'>): string[] {
  const [own, others] = [one, other].map(({ feeders = '' }) => feeders.split(OR)) as [string[], string[]];
  const spare = others.filter((chain) => !own.includes(chain));
  return own.filter(
    (chain) => !others.includes(chain) && !spare.some((each) => each.endsWith(chain) || chain.endsWith(each))
  );
}

/** All that a result may have had inputs from, once it has also had today's. */
export function feedersSince(earlier: Recipe, today: Recipe): string | undefined {
  return earlier.feeders === undefined
    ? today.feeders
    : joinFeeders([earlier.feeders, ...chainsOnlyIn(today, earlier)]);
}

/**
 * The values of `one` that rest on an earlier aggregate's value which meant something else in `other`. All do if other
 * aggregates came before, whose revisions may bring events that have been counted.
 */
export function restingOnUnlike(one: Recipe, other: Recipe): string[] {
  // A source that has only come, or only gone, brings nothing twice.
  if (chainsOnlyIn(one, other).length > 0 && chainsOnlyIn(other, one).length > 0) {
    return pairsOf(one, other).map(([name]) => name);
  }
  return pairsOf(one, other).flatMap(([name, otherName]) => {
    const earlier = new Map(other.sources?.[otherName]);
    return (one.sources?.[name] ?? []).some(([id, meaning]) => (earlier.get(id) ?? meaning) !== meaning) ? name : [];
  });
}

/**
 * The values of `one` that meant something else in `other`, so that their results must never be merged: by another
 * operation, field, weight, condition, unit or time, or because a value that they rest on did. A formula may change freely.
 */
export function unlikeValues(one: Recipe, other: Recipe): string[] {
  const isSameClock = (one.timeField ?? other.timeField) === (other.timeField ?? one.timeField);
  const resting = restingOnUnlike(one, other);
  const meaningIn = (recipe: Recipe, name: string): string => meaningOf(recipe.values[name] as ValueDefinition, recipe);
  return pairsOf(one, other).flatMap(([name, otherName]) =>
    isSameClock && !resting.includes(name) && meaningIn(one, name) === meaningIn(other, otherName) ? [] : name
  );
}

export function distinctSources(sources: readonly Source[]): Source[] {
  return [...new Map(sources)];
}
