import type { RenamedValues } from './renamed-values';
import type { Recipe } from './result';

const renamedRecipes = new WeakMap<RenamedValues, WeakMap<Recipe, Recipe>>();

/**
 * The recipe that gives its values the names that they have today. It is the same object for the same two, so that what
 * is compiled from it serves every result.
 */
export function recipeWith(recipe: Recipe, renamed: RenamedValues): Recipe {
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
