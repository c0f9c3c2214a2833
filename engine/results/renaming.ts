import type { RenamedValues } from './renamed-values';
import { stringifyJson } from '../values/json';

import type { Recipe } from './result';
import { LoadedResult } from './storage';

const renamedRecipes = new WeakMap<RenamedValues, WeakMap<Recipe, Recipe>>();

/** The same object for the same two, so that what is compiled from it serves every result. */
function recipeWith(recipe: Recipe, renamed: RenamedValues): Recipe {
  const recipes = renamedRecipes.get(renamed) ?? new WeakMap<Recipe, Recipe>();
  renamedRecipes.set(renamed, recipes);
  let current = recipes.get(recipe);
  if (!current) {
    const sample = Object.fromEntries(Object.keys(recipe.values).map((name) => [name, null]));
    current = renamed.apply(sample) === sample ? recipe : { ...recipe, renamed };
    recipes.set(recipe, current);
  }
  return current;
}

/** A stored result under the names that its values have today, also once it is combined with others. */
export function renamedResult(result: LoadedResult, renamed: RenamedValues): LoadedResult {
  const { time, part } = result;
  const recipe = part && recipeWith(part.recipe, renamed);
  if (part && recipe === part.recipe) {
    return result;
  }
  const jsonOf = (): string => {
    const data = renamed.apply(result.data);
    return data === result.data ? result.json : stringifyJson(data);
  };
  let json: string | undefined;
  return new LoadedResult(() => (json ??= jsonOf()), time, part && recipe && { ...part, recipe });
}
