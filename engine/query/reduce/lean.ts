import { Maker } from '../../results/combine';
import type { Recipe, StreamResult } from '../../results/result';
import { setField } from '../../values/fields';

/** Loading these states costs more than it saves. */
const LARGE_STATES = ['distinct', 'mode', 'percentile'];

/**
 * Parsing a stored result takes half of a query's time. This gives one whose `data` holds just its group and the
 * named values, made from its key and states, wherever that is sure to give the same.
 */
export function leanReader(
  groupBy: readonly string[],
  values: readonly string[]
): (result: StreamResult) => StreamResult {
  let lastRecipe: Recipe | undefined;
  let maker: Maker | undefined;

  const serves = (recipe: Recipe): boolean =>
    recipe.steps.length === 0 &&
    recipe.renamed === undefined &&
    groupBy.every((field) => recipe.groupBy.includes(field)) &&
    values.every((name) => Object.hasOwn(recipe.values, name)) &&
    (values.length === 0 || Object.values(recipe.values).every(({ op = '' }) => !LARGE_STATES.includes(op)));

  return (result) => {
    const { part, time } = result;
    if (part && part.recipe !== lastRecipe) {
      lastRecipe = part.recipe;
      maker = serves(part.recipe) ? Maker.of(part.recipe) : undefined;
    }
    if (!part || !maker) {
      return result;
    }
    const data = maker.grouping.groupOf(part.key);
    const states = values.length > 0 ? maker.statesOf(part) : [];
    for (const name of values) {
      setField(data, name, maker.measures.result(states, name));
    }
    return { data, time, part };
  };
}
