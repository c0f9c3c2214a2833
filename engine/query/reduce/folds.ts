import { Measures, type States } from '../../accumulators/measures';
import { asRejection } from '../../values/errors';
import type { Value } from '../../values/value';
import { plotted } from '../frames/series';

import type { Fold, FoldSetup } from './fold';
import { MergingFold } from './merging-fold';
import { cannotReduce, type Method } from './methods';

/** Results with equal times count as later in the order of their release. */
const TIE_BREAKS = 2n ** 40n;

export function foldOf(method: Method, setup: FoldSetup): Fold {
  if (method === 'single') {
    return single(setup);
  }
  return method === 'merge' ? new MergingFold(setup) : operation(method, setup);
}

function operation(op: Exclude<Method, 'single' | 'merge'>, { field, isMissing, onSkip }: FoldSetup): Fold {
  const measures = new Measures({ value: { op, field: 'v' } }, isMissing);
  const states: States[] = [];
  let added = 0n;
  return {
    readsField: true,
    add({ events, rows, times }, points) {
      const column = events.column(field);
      for (const row of rows) {
        const state = (states[points[row] as number] ??= measures.create());
        try {
          measures.add(
            state,
            measures.read({ v: column.value(row) ?? null }),
            op === 'last' ? times.get(row) * TIE_BREAKS + added++ : 0n
          );
        } catch (error) {
          onSkip(asRejection(error).message.replace('"v"', `"${field}"`));
        }
      }
    },
    value: (point) => measures.result(states[point] as States, 'value'),
  };
}

function single({ field, isMissing }: FoldSetup): Fold {
  // A frame shows only numbers, so that nothing large is kept.
  const values: Array<Value | undefined> = [];
  return {
    readsField: true,
    add({ events, rows }, points) {
      const column = events.column(field);
      for (const row of rows) {
        const [point, value] = [points[row] as number, column.value(row) ?? null];
        if (isMissing(value)) {
          values[point] ??= undefined;
        } else if (values[point] === undefined) {
          values[point] = plotted(value) ?? '';
        } else {
          throw cannotReduce(field, 'a formula, map, lookup or script made them, so no one way to join them is right');
        }
      }
    },
    value: (point) => values[point],
  };
}
