import { Measures } from '../../accumulators/measures';
import { NO_TRAILS } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { plotted } from '../frames/series';

import type { Fold, FoldSetup } from './fold';
import { withGaps } from './gaps';
import { GroupwiseFold } from './groupwise-fold';
import { MergingFold } from './merging-fold';
import { cannotReduce, type Method } from './methods';

export function foldOf(method: Method, setup: FoldSetup): Fold {
  if (method === 'single') {
    return single(setup);
  }
  if (method === 'merge') {
    return setup.isByGroup ? new GroupwiseFold(setup) : new MergingFold(setup);
  }
  return method === 'count' || method === 'last' ? operation(method, setup) : withGaps(operation(method, setup), setup);
}

function operation(op: Exclude<Method, 'single' | 'merge'>, { field, isMissing, memory, onSkip }: FoldSetup): Fold {
  // Results with equal times count as later in the order of their release.
  const measures = new Measures({ value: { op, field } }, isMissing);
  const table = measures.createTable();
  let [cleared, bytes] = [0, 0];
  return {
    readsField: true,
    add({ events, rows, times }, points, pointCount) {
      for (; cleared < pointCount; cleared++) {
        table.clear(cleared);
      }
      const faults = new Faults();
      const inputs = measures.read({ events, rows, times, trails: NO_TRAILS, scope: undefined }, faults);
      const isSound = (row: number): boolean => {
        const reason = faults.reasonFor(row);
        if (reason !== undefined) {
          onSkip(reason);
        }
        return reason === undefined;
      };
      const sound = faults.isEmpty ? rows : rows.filter(isSound);
      const slots = new Int32Array(sound.length);
      for (let at = 0; at < sound.length; at++) {
        slots[at] = points[sound[at] as number] as number;
      }
      table.update(inputs, sound, slots, 0, sound.length, times);
      memory.give(bytes);
      memory.take((bytes = table.bytes));
    },
    value: (point) => (point < cleared ? table.result(point, 'value') : null),
  };
}

function single({ field, isMissing }: FoldSetup): Fold {
  const values = new Map<number, number | null>();
  const crowded = new Set<number>();
  return {
    readsField: true,
    add({ events, rows }, points) {
      const column = events.column(field);
      for (const row of rows) {
        const [point, value] = [points[row] as number, column.value(row) ?? null];
        if (isMissing(value)) {
          continue;
        }
        if (values.has(point)) {
          crowded.add(point);
        }
        values.set(point, plotted(value));
      }
    },
    value(point) {
      if (crowded.has(point)) {
        throw cannotReduce(field, 'a formula, map, lookup or script made them, so no one way to join them is right');
      }
      return values.get(point);
    },
  };
}
