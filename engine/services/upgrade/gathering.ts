import type { ResultMeta } from '../../model/api/results';
import { Recipes } from '../../operators/aggregate/wholes/recipes';
import { textOf } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Part, Recipe } from '../../results/result';
import { loadRecipe } from '../../results/storage';
import type { Aggregator } from '../../sessions/aggregator';
import { Dictionary } from '../../state/dictionary';
import { ScratchTable } from '../../store/sqlite/scratch-table';
import { type Sink, sinksFrom } from '../../streams/revisions/sinks';
import type { Stage } from '../../streams/stream';
import { remembered } from '../../time/remembered';
import type { Stored } from '../../values/stored';

/** Makes any time positive, so that it sorts as text. */
const TIME_OFFSET_MS = 1e15;
const TIME_DIGITS = 16;

/** The last revision that one stream has of a result. Recipes are given by their numbers. */
export interface Held {
  /** Its place in `Gathered.results`. */
  result: number;
  time: bigint;
  /** Without `meta`. */
  json: string;
  meta: Pick<ResultMeta, 'reason' | 'count' | 'firstEventAt' | 'lastEventAt'>;
  recipe: number;
  states: Stored;
  lookedUp: string;
  /** The id and the number of each part, which is now a revision. */
  ids: string[];
  numbers: number[];
  /** From the second on: the first part, and what the parts' own values add up to where that is not `json`. */
  first: { recipe: number; states: Stored } | null;
  sum: string | null;
}

/** What the streams after an aggregate have of one group and period. */
export interface Gathered {
  group: string;
  start: string;
  end: string;
  /** There are several only if an edit has changed a value's meaning between two parts. */
  results: Array<{ key: string; session: number; recipe: number }>;
  /** By the place of the stream among the sinks. */
  held: Array<Held | null>;
}

/** Begins a key, so that what is seeded lies in the order of time, as an archive wants it. */
export function sortable(timeMs: number): string {
  return String(timeMs + TIME_OFFSET_MS).padStart(TIME_DIGITS, '0');
}

/** The results that format 1 has stored of one aggregate, brought together by group and period. */
export class Gathering {
  readonly table = new ScratchTable<Gathered>();
  readonly aggregator: Aggregator;
  readonly wholes: Wholes;
  readonly sinks: readonly Sink[];
  /** How many of the aggregate's released sessions have been found, and the times of all their events. */
  readonly found = { sessions: 0, fromMs: Infinity, toMs: -Infinity };
  private readonly recipes = new Dictionary();

  /** The recipe without the functions that follow the aggregate. */
  readonly bare = remembered((recipe: number) => loadRecipe(JSON.stringify({ ...this.recipe(recipe), steps: [] })));

  /** The recipe by which a later part joins a result; null if the two are not alike. */
  private readonly joint = remembered((later: number) =>
    remembered((earlier: number): number | null => {
      const recipes = new Recipes(this.bare(later), this.stage.step.upstream);
      const { recipe, isAlike } = recipes.after(this.bare(earlier));
      return isAlike ? this.recipes.numberOf(JSON.stringify({ ...recipe, steps: this.recipe(earlier).steps })) : null;
    })
  );

  /** Its aggregate has `wholes`. */
  constructor(readonly stage: Stage) {
    this.aggregator = stage.step.aggregator as Aggregator;
    this.wholes = this.aggregator.wholes as Wholes;
    this.sinks = sinksFrom(stage.stream, stage.index + 1);
  }

  numberOf(recipe: Recipe): number {
    return this.recipes.numberOf(textOf(recipe));
  }

  recipe(number: number): Recipe {
    return loadRecipe(this.recipes.textOf(number));
  }

  jointRecipe(earlier: number, later: number): number | null {
    return earlier === later ? earlier : this.joint(later)(earlier);
  }

  /** Where it has other close rules, each session stays a result of its own. */
  nameOf({ key, recipe }: Part, { id, start, end }: ResultMeta): string {
    const session = this.wholes.host.takesLateEvents ? null : id;
    return sortable(Date.parse(start)) + JSON.stringify([key, start, end, recipe.groupBy, session]);
  }

  /** Undefined if the id is of another aggregate, which an edit has replaced by this one. */
  sessionOf(id: string): number | undefined {
    const { stateId } = this.aggregator;
    return id.startsWith(`${stateId}-`) ? parseInt(id.slice(stateId.length + 1), 10) : undefined;
  }

  /** Stores what a stream has after one more part. */
  put(name: string, gathered: Gathered, sink: number, held: Held): void {
    const { found } = this;
    const sessionsIn = (each: Held | null): number =>
      each?.result === held.result ? each.ids.filter((id) => this.sessionOf(id) !== undefined).length : 0;
    const before = Math.max(...gathered.held.map(sessionsIn));
    gathered.held[sink] = held;
    found.sessions += Math.max(0, sessionsIn(held) - before);
    found.fromMs = Math.min(found.fromMs, Date.parse(held.meta.firstEventAt as string));
    found.toMs = Math.max(found.toMs, Date.parse(held.meta.lastEventAt as string));
    this.table.put(name, gathered);
  }
}
