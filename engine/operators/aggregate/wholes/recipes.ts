import { withValuesUsed } from '../../../accumulators/formulas';
import { readingRenamed } from '../../../accumulators/measure';
import type { ValueDefinition } from '../../../model/definition/values';
import { withFieldsRenamed } from '../../../model/field-references';
import type { Upstream } from '../../../operators/operator';
import { Maker } from '../../../results/maker';
import { feedersSince, idOf, unlikeValues } from '../../../results/meaning';
import type { Recipe } from '../../../results/result';
import { loadRecipe } from '../../../results/storage';

import { textOf } from './whole';

/** What becomes of a result's recipe in its next revision. */
export interface Succession {
  /** Its own operations and formulas, under today's names. Values that were added since are null. */
  recipe: Recipe;
  /** Today's sessions can be merged into it. */
  isAlike: boolean;
}

/** Carries the recipes of an aggregate's earlier results over to today. */
export class Recipes {
  private readonly known = new Map<string, Succession>();

  constructor(
    readonly today: Recipe,
    private readonly upstream: Upstream
  ) {}

  after(earlier: Recipe): Succession {
    const text = textOf(earlier);
    const succession = this.known.get(text) ?? this.follow(earlier);
    this.known.set(text, succession);
    return succession;
  }

  /** The recipe of a revision whose states were made by `own`. Today's states never go under an earlier, other meaning. */
  forRevision(earlier: Recipe, own: Recipe): Recipe {
    const { recipe, isAlike } = this.after(earlier);
    return !isAlike && this.after(own).isAlike ? own : recipe;
  }

  private follow(earlier: Recipe): Succession {
    const { today } = this;
    if (textOf(earlier) === textOf(today)) {
      return { recipe: today, isAlike: true };
    }
    const { measures } = Maker.of(earlier);
    const names = new Map(
      Object.keys(today.values).flatMap((name) => {
        const before = Maker.of(today).measures.nameIn(measures, name);
        return before === undefined ? [] : [[before, name] as const];
      })
    );
    // A value that has been removed stays for a formula that needs it, but no session brings it any more.
    const removed = [...withValuesUsed([...names.keys()], measures.formulas)].filter((name) => !names.has(name));
    removed.forEach((name) => names.set(name, Object.hasOwn(today.values, name) ? `${name} (removed)` : name));

    const inputs = this.inputRenames(earlier);
    const carried = [...names].map(([before, name]) => ({
      name,
      id: idOf(earlier, before),
      value: renamed(earlier.values[before] as ValueDefinition, names, inputs),
      sources: earlier.sources?.[before],
    }));
    const isAlike = removed.length === 0 && unlikeValues(today, earlier).length === 0;
    const recipe: Recipe = {
      ...today,
      groupBy: earlier.groupBy,
      values: { ...today.values, ...Object.fromEntries(carried.map(({ name, value }) => [name, value])) },
      ids: { ...today.ids, ...Object.fromEntries(carried.map(({ name, id }) => [name, id])) },
      sources: {
        ...today.sources,
        ...Object.fromEntries(carried.flatMap(({ name, sources }) => (sources ? [[name, sources]] : []))),
      },
      feeders: isAlike ? feedersSince(earlier, today) : (earlier.feeders ?? today.feeders),
      timeField: earlier.timeField ?? today.timeField,
      time: earlier.time,
    };
    return { recipe: loadRecipe(JSON.stringify(recipe)), isAlike };
  }

  /** Today's names for the values of the aggregate before, by those that a recipe knew. */
  private inputRenames({ inputIds = {} }: Recipe): ReadonlyMap<string, string> {
    const { renamedValues } = this.upstream;
    const names = new Map(Object.entries(inputIds).map(([name, id]) => [id, name]));
    return renamedValues.renamesOf(renamedValues.today.map(([, id]) => [names.get(id) ?? id, id]));
  }
}

function renamed(
  value: ValueDefinition,
  values: ReadonlyMap<string, string>,
  inputs: ReadonlyMap<string, string>
): ValueDefinition {
  return { ...readingRenamed(value, inputs), formula: value.formula && withFieldsRenamed(value.formula, values) };
}
