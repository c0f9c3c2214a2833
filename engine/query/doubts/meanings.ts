import { withValuesUsed } from '../../accumulators/formulas';
import type { ValueDefinition } from '../../model/definition/values';
import { compileMap } from '../../operators/map/map';
import { Maker } from '../../results/maker';
import { unlikeValues } from '../../results/meaning';
import type { Recipe } from '../../results/result';
import { missingTest } from '../../values/missing';

/** Which of a recipe's values a field is made from: all the later maps are followed, none, or they are not known. */
export type Tracing = 'maps' | 'values' | 'unknown';

const SETTINGS = ['op', 'field', 'weight', 'where'] as const;

/** Under the recipe's own names. */
function valuesBehind(recipe: Recipe, field: string, tracing: Tracing): Set<string> {
  const maker = Maker.of(recipe);
  const { name } = maker.projectionOf(field);
  if (tracing === 'unknown') {
    return new Set(maker.measures.names);
  }
  const names = new Set([name ?? field]);
  for (const step of tracing === 'maps' ? recipe.steps.toReversed() : []) {
    const assignments =
      step === 'lookup'
        ? []
        : compileMap(step.map, { isMissing: missingTest(step.missing), time: step.time }).assignments;
    for (const { field: set, expression } of assignments.toReversed()) {
      if (names.delete(set)) {
        expression?.fields.forEach((read) => names.add(read));
      }
    }
  }
  return withValuesUsed([...names], maker.measures.formulas);
}

function describe(later: Recipe, earlier: Recipe, name: string): string {
  const earlierName = Maker.of(later).measures.nameIn(Maker.of(earlier).measures, name) ?? name;
  const [now, then] = [later.values[name], earlier.values[earlierName]] as [
    ValueDefinition,
    ValueDefinition | undefined,
  ];
  const setting = SETTINGS.find((each) => now[each] !== then?.[each]);
  const shown = (text: string | undefined): string => (text === undefined ? 'none' : `"${text}"`);
  if (setting) {
    return `the ${setting} of "${name}" was changed from ${shown(then?.[setting])} to ${shown(now[setting])}`;
  }
  const hasOtherClock = (later.timeField ?? earlier.timeField) !== (earlier.timeField ?? later.timeField);
  return hasOtherClock
    ? "the stream's time field was changed, or what it marks"
    : `a value that "${name}" rests on was changed`;
}

/** Why a field, by its name today, does not mean the same in the results of two recipes. Undefined if it does. */
export function changeOf(earlier: Recipe, later: Recipe, field: string, tracing: Tracing): string | undefined {
  const behind = valuesBehind(later, field, tracing);
  const unlike = unlikeValues(later, earlier).find((name) => behind.has(name));
  if (unlike !== undefined) {
    return describe(later, earlier, unlike);
  }
  const [had, has] = [earlier, later].map((recipe) => Maker.of(recipe).projectionOf(field).name !== undefined);
  return had !== has && tracing === 'values' ? `"${field}" was added` : undefined;
}
