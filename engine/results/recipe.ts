import type { Recipe, RecipeStep } from './result';

/** Adds one step to recipes. Equal inputs give the same object, so a block of results stores it once. */
export function stepAppender(step: RecipeStep): (recipe: Recipe) => Recipe {
  const extended = new WeakMap<Recipe, Recipe>();
  return (recipe) => {
    const next = extended.get(recipe) ?? { ...recipe, steps: [...recipe.steps, step] };
    extended.set(recipe, next);
    return next;
  };
}
