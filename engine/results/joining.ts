import type { ResultMeta } from '../model/api/results';
import type { Stored } from '../values/stored';

import { combineResults } from './combine';
import { unlikeValues } from './meaning';
import type { Recipe, StreamResult } from './result';
import { LoadedResult } from './storage';

const RESULT_BYTES = 300;

/** A value in a state also takes a place in a list, and one in a set while it is merged. */
const ENTRY_BYTES = 16;
const TEXT_BYTES = 100;

const LEAST_JOIN_BYTES = 64 * 1024;

/**
 * The parts of one group and period, given in release order. They make one result, but for those whose values meant
 * something else, and those that are partial or withdrawn.
 */
export class Joining {
  /** About how much memory it takes. */
  bytes = 0;
  private readonly wholes: Whole[] = [];

  add(part: StreamResult): void {
    let whole = this.wholes.find((each) => each.takes(part));
    if (!whole) {
      this.wholes.push((whole = new Whole()));
    }
    this.bytes -= whole.bytes;
    whole.add(part);
    this.bytes += whole.bytes;
  }

  results(): StreamResult[] {
    return this.wholes.map((whole) => whole.result());
  }
}

/** Parts that are alike. They are joined as they come, so that they stay few. */
class Whole {
  bytes = 0;
  private parts: StreamResult[] = [];
  private readonly recipes: Recipe[] = [];
  private firstBytes = 0;

  takes(result: StreamResult): boolean {
    const recipe = result.part?.recipe;
    return (
      recipe !== undefined &&
      !standsAlone(result) &&
      !standsAlone(this.parts[0] as StreamResult) &&
      this.recipes.every((known) => areAlike(recipe, known))
    );
  }

  add(result: StreamResult): void {
    if (result.part && !this.recipes.includes(result.part.recipe)) {
      this.recipes.push(result.part.recipe);
    }
    this.bytes += bytesOf(result);
    this.parts.push(result);
    this.firstBytes ||= this.bytes;
    // A join copies the states so far, so it waits until as much again has come.
    if (this.bytes > 2 * this.firstBytes + LEAST_JOIN_BYTES) {
      const whole = this.result();
      this.parts = [whole];
      this.bytes = this.firstBytes = bytesOf(whole);
    }
  }

  result(): StreamResult {
    return combineResults(this.parts);
  }
}

function standsAlone({ data }: StreamResult): boolean {
  const { partial, withdrawn } = (data.meta ?? {}) as Partial<ResultMeta>;
  return Boolean(partial ?? withdrawn);
}

const likenesses = new WeakMap<Recipe, WeakMap<Recipe, boolean>>();

function areAlike(one: Recipe, other: Recipe): boolean {
  const known = likenesses.get(one) ?? new WeakMap<Recipe, boolean>();
  if (!known.has(other)) {
    likenesses.set(one, known.set(other, unlikeValues(one, other).length === 0));
  }
  return known.get(other) as boolean;
}

function bytesOf(result: StreamResult): number {
  const length = result instanceof LoadedResult ? result.json.length : RESULT_BYTES;
  return RESULT_BYTES + 2 * length + (result.part ? bytesOfStates(result.part.states) : 0);
}

export function bytesOfStates(state: Stored): number {
  if (typeof state === 'string' || state instanceof Uint8Array) {
    return TEXT_BYTES + 2 * state.length;
  }
  return Array.isArray(state)
    ? state.reduce((sum: number, each) => sum + bytesOfStates(each), ENTRY_BYTES)
    : ENTRY_BYTES;
}
