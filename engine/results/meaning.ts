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

/**
 * The values of `one` that rest on an earlier aggregate's value which meant something else in `other`. All do if other
 * aggregates came before, whose revisions may bring events that have been counted.
 */
export function restingOnUnlike(one: Recipe, other: Recipe): string[] {
  // One that has come or gone at the very top has had nothing but events, which come once.
  const [own, others] = [one.feeders ?? '', other.feeders ?? ''];
  if (!own.endsWith(others) && !others.endsWith(own)) {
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
