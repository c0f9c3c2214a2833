import { Recipes } from '../operators/aggregate/wholes/recipes';
import type { Interval } from '../periods/periods';
import { type Allowance, checkRoom } from '../results/allowance';
import type { ResultBlock } from '../results/block/block';
import { Maker } from '../results/maker';
import type { Recipe, StreamResult } from '../results/result';
import { nanosToMs } from '../time/instant';
import type { Fields } from '../values/value';

import type { OpenSessions } from './sessions';
import type { NeedsStates } from './view';

/**
 * Reads a stored result as its aggregate would hand it on today, before any map or lookup, like the open sessions. One
 * that may be revised keeps its own formulas. Gives nothing for a result that does not lie within the period.
 */
export function ownValuesReader(
  { aggregator, step }: OpenSessions,
  period: Interval,
  needsStates: NeedsStates,
  memory: Allowance
): (block: ResultBlock, row: number) => StreamResult | undefined {
  const today = aggregator.recipe as Recipe;
  const recipes = new Recipes(today, step.upstream);
  const endMs = nanosToMs(period.end);
  const successors = new Map<Recipe, { recipe: Recipe; isSame: boolean }>();
  const successorOf = (then: Recipe): { recipe: Recipe; isSame: boolean } => {
    const { renamed, ...own } = then;
    const { recipe, isAlike } = recipes.after({ ...own, steps: [] });
    const joinsAsToday = !aggregator.wholes && isAlike && Maker.of(then).groupingText === Maker.of(today).groupingText;
    return { recipe: joinsAsToday ? today : recipe, isSame: recipe === today && !renamed && then.steps.length === 0 };
  };
  return (block, row) => {
    const { parts } = block;
    if (!parts?.has(row) || Date.parse(parts.end(row)) > endMs) {
      return undefined;
    }
    const then = parts.recipe(row);
    const successor = successors.get(then) ?? successorOf(then);
    successors.set(then, successor);
    if (successor.isSame && !needsStates(block, row)) {
      return block.shown(row);
    }
    checkRoom(memory, parts.decodingBytes());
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
  };
}
