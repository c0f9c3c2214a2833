import { Recipes } from '../operators/aggregate/wholes/recipes';
import { type Allowance, checkRoom } from '../results/allowance';
import type { ResultBlock } from '../results/block/block';
import { Maker } from '../results/maker';
import type { Recipe, StreamResult } from '../results/result';
import type { Fields } from '../values/value';

import type { Present } from './present';
import type { OpenSessions } from './sessions';
import type { NeedsStates } from './view';

/** What becomes of a stored result's recipe. */
interface Successor {
  recipe: Recipe;
  /** The result's own fields serve as they are. */
  isSame: boolean;
  /** Today's sessions of its group and period are merged into it. */
  isAlike: boolean;
}

/**
 * Reads stored results as their aggregate would hand them on today, before any map or lookup, like the open sessions.
 * One that may be revised keeps its own formulas.
 */
export class OwnValues {
  private readonly today: Recipe;
  private readonly recipes: Recipes;
  private readonly successors = new Map<Recipe, Successor>();

  constructor(
    private readonly sessions: OpenSessions,
    private readonly present: Present,
    private readonly needsStates: NeedsStates,
    private readonly memory: Allowance
  ) {
    this.today = sessions.recipe as Recipe;
    this.recipes = new Recipes(this.today, sessions.step.upstream);
  }

  /** Undefined for a result that is no part of the period. */
  successorAt({ parts, times }: ResultBlock, row: number): Successor | undefined {
    if (!parts?.has(row) || !this.present.takes(times.ms[row] as number, Date.parse(parts.end(row)))) {
      return undefined;
    }
    const then = parts.recipe(row);
    const successor = this.successors.get(then) ?? this.successorOf(then);
    this.successors.set(then, successor);
    return successor;
  }

  read(block: ResultBlock, row: number): StreamResult | undefined {
    const [{ parts }, successor] = [block, this.successorAt(block, row)];
    if (!parts || !successor) {
      return undefined;
    }
    if (successor.isSame && !this.needsStates(block, row)) {
      return block.shown(row);
    }
    checkRoom(this.memory, parts.decodingBytes());
    const { recipe } = successor;
    const maker = Maker.of(recipe);
    const { values, states } = maker.merged([parts.part(row)]);
    const key = parts.key(row);
    // A session adds to a partial result as to any other.
    const { partial, ...meta } = block.data(row).meta as Fields;
    return {
      data: { ...maker.grouping.groupOf(key), ...values, meta },
      time: block.times.get(row),
      part: { key, states, recipe, lookedUp: [] },
    };
  }

  private successorOf(then: Recipe): Successor {
    const { today } = this;
    const { renamed, ...own } = then;
    const { recipe, isAlike: meansAlike } = this.recipes.after({ ...own, steps: [] });
    const isAlike = meansAlike && Maker.of(then).groupingText === Maker.of(today).groupingText;
    return {
      recipe: isAlike && !this.sessions.aggregator.wholes ? today : recipe,
      isSame: recipe === today && !renamed && then.steps.length === 0,
      isAlike,
    };
  }
}
