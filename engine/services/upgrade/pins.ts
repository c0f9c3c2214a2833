import type { FunctionDefinition } from '../../model/definition/functions';
import type { Site } from '../../results/notes';
import type { RecipeStep } from '../../results/result';
import { segmentAt } from '../../streams/revisions/pins';
import type { Step, Stream } from '../../streams/stream';

/** What binds an old result to the maps and lookups that it met in one stream. */
export interface Binding {
  pins: Array<readonly [Site, string]>;
  /** `position` is that of the lookup in the recipe's steps. */
  lookups: Array<{ site: Site; by: readonly string[]; position: number }>;
}

type Pinned = readonly [id: string, FunctionDefinition];

/** A recipe tells of maps and lookups alone. */
export function isInRecipes({ definition }: Step): boolean {
  return definition.map !== undefined || definition.lookup !== undefined;
}

/** Where today's functions do not match. Its lookups have one key, so they always find the row that is noted. */
function standInFor(step: RecipeStep, position: number): Pinned {
  const name = `earlier-${position + 1}`;
  const lookup = { table: name, by: [], fields: [], optional: true };
  return [`#${position}`, step === 'lookup' ? { name, lookup } : { name, map: step.map }];
}

/** The stream's functions from `from` on made the recipe's steps from `first` to before `end`. None is an aggregator. */
export function bindingOf(
  stream: Stream,
  from: number,
  recipe: readonly RecipeStep[],
  first: number,
  end: number
): Binding {
  const then = recipe.slice(first, end);
  const today = stream.steps.slice(from).filter(isInRecipes);
  const isMatched =
    today.length === then.length &&
    today.every(({ definition }, at) => Boolean(definition.lookup) === (then[at] === 'lookup'));
  const asItWas = (step: Step): Pinned => {
    const earlier = then[today.indexOf(step)];
    return [step.id, earlier && earlier !== 'lookup' ? { name: step.name, map: earlier.map } : step.definition];
  };
  const standIns = then.map((step, at) => standInFor(step, first + at));

  const binding: Binding = { pins: [], lookups: [] };
  for (let index = from, position = first; index <= stream.steps.length;) {
    const { to } = segmentAt(stream, index);
    const functions = isMatched ? stream.steps.slice(index, to).map(asItWas) : index === from ? standIns : [];
    const way = stream.withFunctions(index, to, functions);
    const { site, pin } = segmentAt(way, index);
    binding.pins.push([site, pin]);
    for (const step of way.steps.slice(index, index + functions.length).filter(isInRecipes)) {
      binding.lookups.push(
        ...(step.definition.lookup ? [{ site: step.site, by: step.definition.lookup.by, position }] : [])
      );
      position += 1;
    }
    index = to + 1;
  }
  return binding;
}
