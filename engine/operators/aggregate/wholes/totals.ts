import type { AccumulatorTable } from '../../../accumulators/table';
import { traitsOf } from '../../../model/definition/operations';
import { Maker } from '../../../results/maker';
import type { Recipe } from '../../../results/result';
import type { Stored } from '../../../values/stored';
import { unlessRejected } from '../../../values/unless-rejected';
import type { Fields } from '../../../values/value';

import { type Totals, stands } from './whole';

/** One input of an aggregate. */
export interface Input {
  data: Fields;
  time: bigint;
}

/** An input that goes, and the one that takes its place, if any. */
export interface Exchange {
  before: Input;
  after: Input | undefined;
}

/** A table that has grown past this is not kept for the next use. */
const SPARE_TABLE_BYTES = 32 * 1024;

const spareTables = new WeakMap<Recipe, AccumulatorTable | undefined>();

/** Whether two values mean the same has been settled by whoever chose the recipe. */
export function goesOn(): boolean {
  return true;
}

/** Lends a table whose slot 0 has the states of all the parts. */
export function withTable<Result>(
  recipe: Recipe,
  parts: readonly Totals[],
  work: (table: AccumulatorTable) => Result
): Result {
  const table = spareTables.get(recipe) ?? Maker.of(recipe).measures.createTable();
  table.clear(0);
  for (const part of parts) {
    table.adoptSaved(0, Maker.of(part.recipe).measures, part.states as Stored[], goesOn);
  }
  const result = work(table);
  spareTables.set(recipe, table.bytes <= SPARE_TABLE_BYTES ? table : undefined);
  return result;
}

function extentOf(times: Iterable<bigint>, fallback: Totals): Pick<Totals, 'first' | 'last'> {
  let extent: { first: bigint; last: bigint } | undefined;
  for (const time of times) {
    extent ??= { first: time, last: time };
    extent.first = time < extent.first ? time : extent.first;
    extent.last = time > extent.last ? time : extent.last;
  }
  return extent ?? { first: fallback.first, last: fallback.last };
}

/** The count and times of all their events. */
export function extentOfAll(all: readonly [Totals, ...Totals[]]): Pick<Totals, 'count' | 'first' | 'last'> {
  let { first, last } = all.find(({ count }) => count > 0) ?? all[0];
  let count = 0;
  for (const part of all) {
    first = part.count > 0 && part.first < first ? part.first : first;
    last = part.count > 0 && part.last > last ? part.last : last;
    count += part.count;
  }
  return { count, first, last };
}

/** Those that are withdrawn add nothing, so a merge of such alone is empty. */
export function merged(recipe: Recipe, all: readonly [Totals, ...Totals[]]): Totals {
  const parts = all.filter(stands);
  const { count, first, last } = extentOfAll(all);
  const states = withTable(recipe, parts, (table) => table.save(0));
  return { count, first, last, recipe, states, isFilled: count === 0 && parts.length > 0 };
}

export function emptied(totals: Totals): Totals {
  return merged(totals.recipe, [{ ...totals, count: 0, isFilled: false }]);
}

/** Its states as a result has them, with no raw readings. */
export function summaryOf(totals: Totals): Stored {
  const { recipe, states } = totals;
  const hasReadings = Object.values(recipe.values).some(({ op }) => traitsOf(op).takesReadings);
  return hasReadings ? withTable(recipe, [totals], (table) => table.saveSummary(0)) : states;
}

/** The group's fields, and the values. */
export function fieldsOf(group: string, totals: Totals): Fields {
  const values = withTable(totals.recipe, [totals], (table) => table.results(0));
  return Object.assign(Maker.of(totals.recipe).grouping.groupOf(group), values);
}

/**
 * The totals after some exchanges, worked out without the other inputs. `isExact` is false where those are needed: a
 * value may then be null, and the first and last times too far apart.
 */
export function exchanged(recipe: Recipe, earlier: Totals, all: readonly Exchange[]): Totals & { isExact: boolean } {
  const { measures } = Maker.of(recipe);
  const operandsOf = (input: Input | undefined): unknown[] | undefined =>
    input ? unlessRejected(() => [...measures.readEvent(input.data)]) : [];
  let isExact = all.every(({ before, after }) => after?.time === before.time);
  const states = withTable(recipe, [earlier], (table) => {
    for (const { before, after } of all) {
      const [gone, come] = [operandsOf(before), operandsOf(after)];
      if (!gone || !come) {
        table.markGaps(0);
      }
      isExact = !!gone && !!come && table.replace(0, gone, before.time, come, after?.time ?? before.time) && isExact;
    }
    return table.save(0);
  });
  const times = [earlier.first, earlier.last, ...all.flatMap(({ after }) => after?.time ?? [])];
  const count = earlier.count - all.filter(({ after }) => !after).length;
  return { count, ...extentOf(times, earlier), recipe, states, isExact };
}
