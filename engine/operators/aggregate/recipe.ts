import { type Continuity, continues, readingRenamed } from '../../accumulators/measure';
import type { Measures } from '../../accumulators/measures';
import type { ValueDefinition, ValuesDefinition } from '../../model/definition/values';
import { distinctSources, idOf, meaningOf } from '../../results/meaning';
import type { Layout } from '../../results/renamed-values';
import type { Recipe, Source } from '../../results/result';
import { storedTimeSettings } from '../../time/time-values';
import type { Setup } from '../operator';

/** Undefined if no value has been renamed. */
export function idsIn(layout: Layout): Record<string, string> | undefined {
  return layout.some(([name, id]) => name !== id) ? Object.fromEntries(layout) : undefined;
}

function clockOf({ field, marks }: Setup['stream']['time']): string {
  return field !== undefined && marks === 'end' ? `${field} (end)` : (field ?? '');
}

export function recipeOf(
  own: { groupBy: readonly string[]; values: ValuesDefinition; ids: Recipe['ids']; everyMs: number | undefined },
  measures: Measures,
  { stream, upstream: { renamedValues, sourcesOf, feeders } }: Setup
): Recipe {
  const sources =
    sourcesOf &&
    measures.names.map((name) => [name, distinctSources(measures.only([name]).fields.flatMap(sourcesOf))] as const);
  return {
    ...own,
    inputIds: idsIn(renamedValues.today),
    sources: sources && Object.fromEntries(sources),
    feeders,
    timeField: clockOf(stream.time),
    missing: stream.missing,
    time: storedTimeSettings(stream.time),
    steps: [],
  };
}

/** What a field of an aggregate's results rests on: its own values, and those of earlier aggregates. */
export function sourcesOfField(field: string, recipe: Recipe, measures: Measures, stateId: string): Source[] {
  return (measures.names.includes(field) ? measures.only([field]).measures : []).flatMap(({ name }): Source[] => [
    [`${stateId} ${idOf(recipe, name)}`, meaningOf(recipe.values[name] as ValueDefinition, recipe)],
    ...(recipe.sources?.[name] ?? []),
  ]);
}

/** A value also goes on through an edit if what it reads has only followed the rename of an earlier aggregate's value. */
export function continuityOf({ upstream }: Setup, previous: Setup): Continuity {
  const renames = upstream.renamedValues.since(previous.upstream.renamedValues);
  return (now, before) => continues(now, before) || continues(now, readingRenamed(before, renames));
}
