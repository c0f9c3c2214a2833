import type { ResultMeta } from '../model/api/results';
import type { ValueDefinition } from '../model/definition/values';
import { asRejection } from '../values/errors';
import { compileMap } from '../operators/map/map';
import { Measures, type States } from '../accumulators/measures';
import { RenamedValues } from './renamed-values';
import { parseInstant } from '../time/instant';
import { Grouping } from '../values/grouping';
import { missingTest } from '../values/missing';
import type { Fields, Value } from '../values/value';

import type { Part, Recipe, StreamResult } from './result';

/** Remakes results from states, as one recipe says. */
export class Maker {
  readonly measures: Measures;
  readonly grouping: Grouping;
  /** Equal for recipes that group alike. */
  readonly groupingText: string;
  private readonly steps: ReadonlyArray<ReturnType<typeof compileMap> | 'lookup'>;
  private readonly renamed: RenamedValues;
  private static readonly made = new WeakMap<Recipe, Maker>();

  private constructor(private readonly recipe: Recipe) {
    this.measures = new Measures(recipe.values, missingTest(recipe.missing), { ids: recipe.ids });
    this.renamed = recipe.renamed ?? RenamedValues.NONE;
    this.grouping = new Grouping(recipe.groupBy);
    this.groupingText = JSON.stringify(recipe.groupBy);
    this.steps = recipe.steps.map((step) =>
      step === 'lookup' ? step : compileMap(step.map, missingTest(step.missing))
    );
  }

  static of(recipe: Recipe): Maker {
    const maker = Maker.made.get(recipe) ?? new Maker(recipe);
    Maker.made.set(recipe, maker);
    return maker;
  }

  /** Whether a result's field of this name is sure to be what its key says. */
  showsGroupField(field: string): boolean {
    const { groupBy, steps, values } = this.recipe;
    const isTaken = (name: string): boolean => name === 'meta' || Object.hasOwn(values, name);
    return (
      groupBy.includes(field) &&
      !isTaken(field) &&
      steps.every((step) => step !== 'lookup' && !Object.hasOwn(step.map, field))
    );
  }

  /** A part's states, fitted to this recipe, which may be a later one. */
  statesOf({ recipe, states }: Part): States {
    if (recipe === this.recipe) {
      return this.measures.load(states);
    }
    const { measures } = Maker.of(recipe);
    return this.measures.adopt(measures, measures.load(states), sameState);
  }

  /** The values that another recipe works out by another operation, so that its parts cannot add to them. */
  unmergeable(other: Recipe): string[] {
    const conflicts = this.measures.conflicts(Maker.of(other).measures, sameState);
    return conflicts.filter((name) => this.recipe.values[name]?.op);
  }

  /** The value that has this name today; null if the recipe lacks it. */
  value(states: States, name: string): Value {
    const { measures, renamed } = this;
    return renamed.isEmpty ? measures.result(states, name) : (renamed.apply(measures.results(states))[name] ?? null);
  }

  /** Runs the maps and lookups that followed the aggregate. A map that fails leaves its fields null. */
  finish(data: Fields, lookedUp: readonly Fields[]): Fields {
    const rows = lookedUp.values();
    const finished = this.steps.reduce((fields: Fields, step) => {
      try {
        return step === 'lookup' ? { ...fields, ...rows.next().value } : step.apply(fields);
      } catch (error) {
        asRejection(error);
        return { ...fields, ...Object.fromEntries((step === 'lookup' ? [] : step.sets).map((name) => [name, null])) };
      }
    }, data);
    return this.renamed.apply(finished);
  }
}

/** Between released parts, a value whose operation is the same goes on, whatever else was edited. */
function sameState(one: ValueDefinition, other: ValueDefinition): boolean {
  return one.op === other.op && (one.weight === undefined) === (other.weight === undefined);
}

function metaOf({ data }: StreamResult): ResultMeta {
  return data.meta as ResultMeta;
}

/** Equal for the parts of one group and period; undefined for a result that is a whole by itself. */
export function wholeOf(result: StreamResult): string | undefined {
  const { part, time } = result;
  return part && JSON.stringify([String(time), metaOf(result).end, part.recipe.groupBy, part.key]);
}

function combinedMeta(metas: readonly ResultMeta[]): Fields {
  const instants = metas
    .flatMap(({ firstEventAt, lastEventAt }) => [firstEventAt, lastEventAt])
    .sort((one, other) => Number(parseInstant(one) - parseInstant(other)));
  return {
    ...metas[0],
    count: metas.reduce((sum, { count }) => sum + count, 0),
    firstEventAt: instants[0] ?? null,
    lastEventAt: instants.at(-1) ?? null,
    parts: metas.reduce((sum, { parts = 1 }) => sum + parts, 0),
  } as Fields;
}

/** Joins the parts of one whole, given in release order. It keeps the first one's id, and follows the last one's recipe. */
export function combineResults(results: readonly StreamResult[]): StreamResult {
  const newest = results.at(-1) as StreamResult;
  if (results.length === 1 || !newest.part) {
    return newest;
  }
  const parts = results.flatMap(({ part }) => part ?? []);
  const { key, recipe, lookedUp } = newest.part;
  const maker = Maker.of(recipe);
  const states = maker.measures.create();
  parts.forEach((part) => maker.measures.merge(states, maker.statesOf(part)));

  const data = {
    ...maker.grouping.groupOf(key),
    ...maker.measures.results(states),
    meta: combinedMeta(results.map(metaOf)),
  };
  return {
    data: maker.finish(data, lookedUp),
    time: newest.time,
    part: { key, recipe, lookedUp, states: maker.measures.save(states) },
  };
}
