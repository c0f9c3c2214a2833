import type { Value } from '../../values/value';
import { plotted } from '../frames/series';

import type { Fold, FoldSetup, Results } from './fold';
import { MergedStates } from './merged-states';
import { cannotReduce } from './methods';

export class MergingFold implements Fold {
  readonly readsField = false;
  readonly expect: Fold['expect'];
  private readonly states: Array<MergedStates | number | null> = [];

  constructor(private readonly setup: FoldSetup) {}

  add({ events, rows, partOf }: Results, points: Int32Array): void {
    const { field } = this.setup;
    for (const row of rows) {
      const point = points[row] as number;
      const [state, part] = [this.states[point], partOf(row, field)];
      if (state === undefined) {
        this.states[point] = part ? new MergedStates(part) : plotted(events.column(field).value(row));
      } else if (part && state instanceof MergedStates) {
        state.add(part);
      } else {
        throw cannotReduce(
          field,
          'only the results of an aggregate with a period keep the states to join them exactly'
        );
      }
    }
  }

  value(point: number): Value | undefined {
    const state = this.states[point];
    return state instanceof MergedStates ? state.value(this.setup.field) : state;
  }
}
