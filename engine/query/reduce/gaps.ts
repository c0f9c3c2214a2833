import type { AccumulatorTable } from '../../accumulators/table';
import { Kind } from '../../batch/column';
import { Maker } from '../../results/maker';
import type { Recipe } from '../../results/result';
import type { Stored } from '../../values/stored';

import type { Fold, FoldSetup, Results } from './fold';

/**
 * A value that was added after a result's first events is null in it, like one that had nothing to read. Its state tells
 * the two apart, and a point that takes the former is null too, as it is when states are merged.
 */
export function withGaps(fold: Fold, { field, onGap }: FoldSetup): Fold {
  const gaps = new Set<number>();
  const readers = new Map<Recipe, { table: AccumulatorTable; positions: readonly number[] }>();
  const hasGap = (results: Results, row: number, recipe: Recipe): boolean => {
    const maker = Maker.of(recipe);
    let reader = readers.get(recipe);
    if (!reader) {
      const { measures, positions } = maker.projectionOf(field);
      readers.set(recipe, (reader = { table: measures.createTable(), positions }));
    }
    reader.table.clear(0);
    reader.table.adoptSaved(0, maker.measures, results.statesOf(row, reader.positions) as Stored[]);
    return reader.table.hasGaps(0);
  };
  return {
    readsField: true,
    add(results, points, pointCount) {
      const { kinds } = results.events.column(field);
      for (const row of results.rows) {
        const recipe = kinds[row] === Kind.null ? results.recipeOf(row) : undefined;
        if (recipe && hasGap(results, row, recipe)) {
          gaps.add(points[row] as number);
          onGap(field);
        }
      }
      fold.add(results, points, pointCount);
    },
    value: (point) => (gaps.has(point) ? null : fold.value(point)),
  };
}
