import { extentAround, periodBounded, periodsOf, type Interval, type Periods } from '../../periods/periods';
import type { ResultBlock, ResultRows } from '../../results/block/block';
import type { TimeRange } from '../../results/filter';
import { Maker } from '../../results/maker';
import { unlikeValues } from '../../results/meaning';
import { recipeWith } from '../../results/renaming';
import type { Recipe } from '../../results/result';
import { loadRecipe } from '../../results/storage';
import { msToNanos, nanosToMs } from '../../time/instant';
import type { SolutionView } from '../view';

import { aggregateOf, formersOf } from './aggregates';
import type { Cut } from './overlaps';

/** How a result was made. Equal ones are one object. */
export interface Origin {
  recipe: Recipe;
  /** Undefined if it is not the result of a period, or has been given another time. */
  cut: Cut | undefined;
}

/** The recipes and cuts that a query has met among the results of one stream. */
export class Origins {
  readonly all: Origin[] = [];
  readonly cuts = new Map<string, Cut>();
  /** Today's come first. Empty if the results' times are not the starts of periods. */
  private readonly periods: Periods[];
  /** Oldest first, and then today's. */
  private readonly recipes: ReadonlyArray<{ upTo: number; recipe: Recipe }>;
  private readonly today: Recipe | undefined;
  /** The results with higher numbers are each the only one of their group and period, unless one is partial. */
  private readonly wholeAfter: number;
  private leastNumber = Infinity;
  private last: { recipe: Recipe; startMs: number; end: string; origin: Origin } | undefined;

  /** `groupFields`: those that the query groups or filters by. */
  constructor(
    solution: SolutionView,
    streamName: string,
    private readonly groupFields: readonly string[]
  ) {
    const stream = solution.core.stream(streamName);
    const today = aggregateOf(solution.core, streamName);
    const formers = today ? formersOf(solution.formerAggregates, stream) : [];
    const { renamedValues } = stream.output;
    const periods = new Map<string, Periods>();
    for (const { period, bounds, zone } of today?.period === undefined ? [] : [today, ...formers]) {
      if (period !== undefined) {
        periods.set(JSON.stringify([period, bounds, zone]), periodsOf(period, zone, bounds));
      }
    }
    this.periods = [...periods.values()];
    this.today = today?.recipe;
    this.wholeAfter = today?.wholesIn === undefined ? Infinity : (formers.at(-1)?.upTo ?? 0);
    this.recipes = [...formers, ...(today && formers.length > 0 ? [{ ...today, upTo: Infinity }] : [])].map(
      ({ upTo, recipe }) => ({ upTo, recipe: recipeWith(loadRecipe(JSON.stringify(recipe)), renamedValues) })
    );
  }

  /** Whether it has met no parts. Format 1, whose recipes lack the time field, made them of every late event. */
  get areWholes(): boolean {
    return this.leastNumber > this.wholeAfter && this.all.every(({ recipe }) => recipe.timeField !== undefined);
  }

  /** Where the results begin that lie outside a range, and may share events with those within it. */
  surroundingsOf({ from, to }: TimeRange): TimeRange[] {
    if (this.periods.length < 2 || from === undefined || to === undefined || from >= to) {
      return [];
    }
    const plain = this.periods.filter(({ anchoring }) => !anchoring);
    const earliest = this.periods
      .map((periods) => (periods.anchoring ? extentAround(periods, from).start : from))
      .reduce((least, each) => (each < least ? each : least));
    const starts = new Set(plain.map((periods) => periods(from).start).filter((start) => start < earliest));
    const end = this.periods
      .map((periods) => extentAround(periods, to - 1n).end)
      .reduce((most, each) => (each > most ? each : most));
    return [
      ...Array.from(starts, (start) => ({ from: start, to: start + 1n })),
      ...(earliest < from ? [{ from: earliest, to: from }] : []),
      ...(end > to ? [{ from: to, to: end }] : []),
    ];
  }

  /** Takes note of each row's. */
  meet({ block, rows }: ResultRows): void {
    this.leastNumber = Math.min(this.leastNumber, block.first + (rows[0] ?? Infinity));
    for (let at = 0; at < rows.length && (block.parts || this.recipes.length > 0); at++) {
      this.of(block, rows[at] as number);
    }
  }

  /** Undefined for a result that is no aggregate's, and for one with no period that no edit has set apart. */
  of({ parts, times, first }: ResultBlock, row: number): Origin | undefined {
    if (!parts?.has(row)) {
      const recipe = this.recipes.find(({ upTo }) => first + row <= upTo)?.recipe;
      return recipe && this.originOf(recipe, undefined);
    }
    const recipe = parts.recipe(row);
    const startMs = times.ms[row] as number;
    const end = parts.end(row);
    if (this.last?.recipe !== recipe || this.last.startMs !== startMs || this.last.end !== end) {
      this.last = { recipe, startMs, end, origin: this.originOf(recipe, this.cutOf(recipe, startMs, Date.parse(end))) };
    }
    return this.last.origin;
  }

  ofSessionsIn({ start, end }: Interval): Origin {
    const recipe = this.today as Recipe;
    return this.originOf(recipe, this.cutOf(recipe, nanosToMs(start), nanosToMs(end)));
  }

  /** The one whose values are closer to today's comes last. Otherwise they stay as they were met. */
  inOrder(one: Origin, other: Origin): [earlier: Origin, later: Origin] {
    const { today } = this;
    const distanceOf = ({ recipe }: Origin): number =>
      today
        ? unlikeValues(today, recipe).length +
          Math.abs(Object.keys(today.values).length - Object.keys(recipe.values).length)
        : 0;
    return distanceOf(one) < distanceOf(other) ? [other, one] : [one, other];
  }

  private originOf(recipe: Recipe, cut: Cut | undefined): Origin {
    const known = this.all.find((origin) => origin.recipe === recipe && origin.cut === cut);
    return known ?? (this.all[this.all.push({ recipe, cut }) - 1] as Origin);
  }

  private cutOf(recipe: Recipe, startMs: number, endMs: number): Cut | undefined {
    if (this.periods.length === 0) {
      return undefined;
    }
    const bounds = { start: msToNanos(startMs), end: msToNanos(endMs) };
    const { groupBy, everyMs } = recipe;
    // Where the clocks change, a sliding period is longer or shorter than its steps would be.
    const periods =
      everyMs === undefined
        ? this.periods.findIndex((each) => periodBounded(each, bounds))
        : `${everyMs} ${Math.round((endMs - startMs) / everyMs)}`;
    const name = `${periods} ${Maker.of(recipe).groupingText}`;
    let cut = this.cuts.get(name);
    if (!cut) {
      const isBlind = this.groupFields.some((field) => !groupBy.includes(field));
      this.cuts.set(
        name,
        (cut = { groupBy, slides: everyMs !== undefined, isBlind, fromMs: startMs, toMs: endMs, pieces: [] })
      );
    }
    cut.fromMs = Math.min(cut.fromMs, startMs);
    cut.toMs = Math.max(cut.toMs, endMs);
    return cut;
  }
}
