import type { Stored } from '../values/stored';
import { parseJson, stringifyJson } from '../values/json';
import type { Fields } from '../values/value';

import type { Part, Recipe, StreamResult } from './result';

type SavedPart = readonly [key: string, states: Stored, recipe: number, lookedUp: string | null];
type SavedResult = readonly [json: string, time: bigint, part: SavedPart | null];
type SavedResults = readonly [recipes: readonly string[], results: readonly SavedResult[]];

const NOTHING_LOOKED_UP: readonly Fields[] = [];
const MAX_CACHED_RECIPES = 1000;

/** Equal recipes load as one object, so that what is compiled from one serves every block. */
const loadedRecipes = new Map<string, Recipe>();

function loadRecipe(json: string): Recipe {
  if (loadedRecipes.size >= MAX_CACHED_RECIPES) {
    loadedRecipes.clear();
  }
  const recipe = loadedRecipes.get(json) ?? (JSON.parse(json) as Recipe);
  loadedRecipes.set(json, recipe);
  return recipe;
}

/** A result from the store. Its JSON is parsed only if someone reads `data`. */
export class LoadedResult implements StreamResult {
  private parsed: Fields | undefined;

  constructor(
    private readonly source: string | (() => string),
    readonly time: bigint,
    readonly part: Part | undefined
  ) {}

  get json(): string {
    return typeof this.source === 'string' ? this.source : this.source();
  }

  get data(): Fields {
    return (this.parsed ??= parseJson(this.json) as Fields);
  }
}

export function jsonOf(result: StreamResult): string {
  return result instanceof LoadedResult ? result.json : stringifyJson(result.data);
}

/** `textOf` lets a caller keep the JSON elsewhere, and give it back through `loadResults`. */
export function saveResults(results: readonly StreamResult[], textOf = jsonOf): Stored {
  const recipes: Recipe[] = [];
  const savePart = ({ key, states, recipe, lookedUp }: Part): SavedPart => {
    const index = recipes.includes(recipe) ? recipes.indexOf(recipe) : recipes.push(recipe) - 1;
    return [key, states, index, lookedUp.length > 0 ? stringifyJson(lookedUp) : null];
  };
  const saved = results.map((result): SavedResult => [
    textOf(result),
    result.time,
    result.part ? savePart(result.part) : null,
  ]);
  return [recipes.map((recipe) => JSON.stringify(recipe)), saved];
}

export function loadResults(stored: Stored, jsonAt?: (index: number) => string): LoadedResult[] {
  const [recipeTexts, saved] = stored as SavedResults;
  const recipes = recipeTexts.map(loadRecipe);
  const loadPart = ([key, states, recipe, lookedUp]: SavedPart): Part => ({
    key,
    states,
    recipe: recipes[recipe] as Recipe,
    lookedUp: lookedUp === null ? NOTHING_LOOKED_UP : (parseJson(lookedUp) as Fields[]),
  });
  return saved.map(
    ([json, time, part], index) =>
      new LoadedResult(jsonAt ? () => jsonAt(index) : json, time, part ? loadPart(part) : undefined)
  );
}
