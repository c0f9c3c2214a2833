import { Measures } from '../accumulators/measures';
import type { AccumulatorTable } from '../accumulators/table';
import type { ValueDefinition } from '../model/definition/values';
import { compileMap } from '../operators/map/map';
import { asRejection } from '../values/errors';
import { Grouping } from '../values/grouping';
import { missingTest } from '../values/missing';
import type { Stored } from '../values/stored';
import type { Fields } from '../values/value';

import { RenamedValues } from './renamed-values';
import type { Part, Recipe } from './result';

/** A table that has grown past this is not kept for the next use. */
const SPARE_TABLE_BYTES = 32 * 1024;

/** What it takes to work out one value from saved states. */
export interface Projection {
  /** What the recipe calls it; undefined if it lacks it. */
  name: string | undefined;
  measures: Measures;
  /** Those of a saved state that it reads. */
  positions: readonly number[];
}

/** Between released parts, a value whose operation is the same goes on, whatever else was edited. */
export function sameState(one: ValueDefinition, other: ValueDefinition): boolean {
  return one.op === other.op && (one.weight === undefined) === (other.weight === undefined);
}

/** Remakes results from states, as one recipe says. */
export class Maker {
  readonly measures: Measures;
  readonly grouping: Grouping;
  /** Equal for recipes that group alike. */
  readonly groupingText: string;
  private readonly steps: ReadonlyArray<ReturnType<typeof compileMap> | 'lookup'>;
  private readonly renamed: RenamedValues;
  private readonly projections = new Map<string | undefined, Projection>();
  private spareTable: AccumulatorTable | undefined;
  private static readonly made = new WeakMap<Recipe, Maker>();

  private constructor(private readonly recipe: Recipe) {
    this.measures = new Measures(recipe.values, missingTest(recipe.missing), { ids: recipe.ids, time: recipe.time });
    this.renamed = recipe.renamed ?? RenamedValues.NONE;
    this.grouping = new Grouping(recipe.groupBy);
    this.groupingText = JSON.stringify(recipe.groupBy);
    this.steps = recipe.steps.map((step) =>
      step === 'lookup' ? step : compileMap(step.map, { isMissing: missingTest(step.missing), time: step.time })
    );
  }

  static of(recipe: Recipe): Maker {
    let maker = Maker.made.get(recipe);
    if (!maker) {
      Maker.made.set(recipe, (maker = new Maker(recipe)));
    }
    return maker;
  }

  /** Whether a stored result's field is sure to be what its key or its states say. */
  leavesAlone(field: string): boolean {
    const { steps, renamed } = this.recipe;
    return !renamed && field !== 'meta' && steps.every((step) => step !== 'lookup' && !Object.hasOwn(step.map, field));
  }

  /** For the value that has this name today. */
  projectionOf(today: string): Projection {
    const { measures } = this;
    const names = this.renamed.apply(Object.fromEntries(measures.names.map((each) => [each, each])));
    const name = Object.hasOwn(names, today) ? (names[today] as string) : undefined;
    // A later recipe's formula may use other values than this one's does.
    const needed = name === undefined ? [] : measures.indexOf(name) >= 0 ? [name] : measures.names;
    const projection = this.projections.get(name) ?? {
      name,
      measures: measures.only(needed),
      positions: measures.savedPositionsOf(needed),
    };
    this.projections.set(name, projection);
    return projection;
  }

  /** The parts' states as one, fitted to this recipe, which may be a later one than theirs. Those of a group come together. */
  merged(parts: readonly Part[]): { values: Fields; states: Stored } {
    const table = this.spareTable ?? this.measures.createTable();
    this.spareTable = undefined;
    table.clear(0);
    const isByGroup = this.measures.addsUpOverGroups && parts.some(({ key }) => key !== parts[0]?.key);
    parts.forEach(({ key, recipe, states }, at) => {
      if (isByGroup && key !== parts[at - 1]?.key) {
        table.clear(1);
      }
      table.adoptSaved(Number(isByGroup), Maker.of(recipe).measures, states as Stored[], sameState);
      if (isByGroup && key !== parts[at + 1]?.key) {
        table.mergeGroup(0, table, 1);
      }
    });
    const merged = { values: table.results(0), states: table.save(0) };
    this.spareTable = table.bytes <= SPARE_TABLE_BYTES ? table : undefined;
    return merged;
  }

  /** The values that another recipe works out by another operation, so that its parts cannot add to them. */
  unmergeable(other: Recipe): string[] {
    const conflicts = this.measures.conflicts(Maker.of(other).measures, sameState);
    return conflicts.filter((name) => this.recipe.values[name]?.op);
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
