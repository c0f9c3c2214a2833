import { parseJson, stringifyJson } from '../values/json';
import type { Stored } from '../values/stored';
import type { Fields } from '../values/value';

import type { Part, Recipe, StreamResult } from './result';

type SavedPart = readonly [key: string, states: Stored, recipe: number, lookedUp: string | null];
export type SavedResult = readonly [json: string, time: bigint, part: SavedPart | null];
type SavedResults = readonly [recipes: readonly string[], results: readonly SavedResult[]];

const NOTHING_LOOKED_UP: readonly Fields[] = [];
const MAX_CACHED_RECIPES = 1000;

/** Equal recipes load as one object, so that what is compiled from one serves every block. */
const loadedRecipes = new Map<string, Recipe>();

export function loadRecipe(json: string): Recipe {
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
    readonly json: string,
    readonly time: bigint,
    readonly part: Part | undefined
  ) {}

  get data(): Fields {
    return (this.parsed ??= parseJson(this.json) as Fields);
  }
}

export function jsonOf(result: StreamResult): string {
  return result instanceof LoadedResult ? result.json : stringifyJson(result.data);
}

const recipeJsons = new WeakMap<Recipe, string>();

/** A topology saves each of its reports by itself. */
function jsonOfRecipe(recipe: Recipe): string {
  const json = recipeJsons.get(recipe) ?? JSON.stringify(recipe);
  recipeJsons.set(recipe, json);
  return json;
}

/** A few results among other things, as in a rejection or a message. A stream's own are stored in blocks. */
export function saveResults(results: readonly StreamResult[]): Stored {
  const recipes: Recipe[] = [];
  const savePart = ({ key, states, recipe, lookedUp }: Part): SavedPart => {
    const index = recipes.includes(recipe) ? recipes.indexOf(recipe) : recipes.push(recipe) - 1;
    return [key, states, index, lookedUp.length > 0 ? stringifyJson(lookedUp) : null];
  };
  const saved = results.map((result): SavedResult => [
    jsonOf(result),
    result.time,
    result.part ? savePart(result.part) : null,
  ]);
  return [recipes.map(jsonOfRecipe), saved];
}

export function loadLookedUp(json: string | null | undefined): readonly Fields[] {
  return json ? (parseJson(json) as Fields[]) : NOTHING_LOOKED_UP;
}

export function loadPart([key, states, recipe, lookedUp]: SavedPart, recipes: readonly Recipe[]): Part {
  return { key, states, recipe: recipes[recipe] as Recipe, lookedUp: loadLookedUp(lookedUp) };
}

export function loadResults(stored: Stored): LoadedResult[] {
  const [recipeTexts, saved] = stored as SavedResults;
  const recipes = recipeTexts.map(loadRecipe);
  return saved.map(([json, time, part]) => new LoadedResult(json, time, part ? loadPart(part, recipes) : undefined));
}
