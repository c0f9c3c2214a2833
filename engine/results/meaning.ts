import type { ValueDefinition } from '../model/definition/values';
import { withFieldsRenamed } from '../model/field-references';

import type { Recipe } from './result';

function idOf({ ids }: Recipe, name: string): string {
  return ids && Object.hasOwn(ids, name) ? (ids[name] as string) : name;
}

/** Equal for values that read the same and do the same with it. A rename does not change it. */
export function meaningOf(
  { op, field, weight, where }: ValueDefinition,
  { inputIds = {} }: Pick<Recipe, 'inputIds'>
): string {
  const ids = new Map(Object.entries(inputIds));
  const [fieldId, weightId] = [field, weight].map((name) => name && (ids.get(name) ?? name));
  return JSON.stringify([op, fieldId, weightId, where && withFieldsRenamed(where, ids)]);
}

function isAlike(one: Recipe, other: Recipe, name: string, otherName: string): boolean {
  const [value, otherValue] = [one.values[name], other.values[otherName]] as [ValueDefinition, ValueDefinition];
  const earlier = new Map(other.sources?.[otherName]);
  return (
    meaningOf(value, one) === meaningOf(otherValue, other) &&
    (one.sources?.[name] ?? []).every(([id, meaning]) => (earlier.get(id) ?? meaning) === meaning)
  );
}

/**
 * The values of `one` that meant something else in `other`, so that their results must never be merged: by another
 * operation, field, weight or condition, or because a value that they rest on did. A formula may change freely.
 */
export function unlikeValues(one: Recipe, other: Recipe): string[] {
  const otherNames = new Map(Object.keys(other.values).map((name) => [idOf(other, name), name]));
  const isSameClock = (one.timeField ?? other.timeField) === (other.timeField ?? one.timeField);
  return Object.keys(one.values).filter((name) => {
    const otherName = otherNames.get(idOf(one, name)) ?? (Object.hasOwn(other.values, name) ? name : undefined);
    return otherName !== undefined && !(isSameClock && isAlike(one, other, name, otherName));
  });
}
