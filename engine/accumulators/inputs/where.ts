import { type Batch, withRows } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import { compileCondition, type Condition } from '../../expressions/compile';
import type { IsMissing } from '../../values/missing';
import type { Fields } from '../../values/value';

import { newRows, Scratch } from './scratch';

/** A value's `where`. Without one, every event passes. */
export class Where {
  readonly fields: readonly string[];
  private readonly condition: Condition | undefined;
  private readonly kept = new Scratch(newRows);

  /** Throws a DefinitionFault. */
  constructor(source: string | undefined, isMissing: IsMissing) {
    this.condition = source === undefined ? undefined : compileCondition(source, { isMissing });
    this.fields = this.condition?.fields ?? [];
  }

  passes(event: Fields): boolean {
    return this.condition?.evaluate(event) ?? true;
  }

  select(batch: Batch, faults: Faults): Batch {
    if (!this.condition) {
      return batch;
    }
    const { events, rows } = batch;
    const kept = this.kept.atLeast(rows.length);
    let count = 0;
    for (const row of rows) {
      try {
        kept[count] = row;
        count += Number(this.passes(events.data(row)));
      } catch (error) {
        faults.add(row, error);
      }
    }
    return count === rows.length ? batch : withRows(batch, kept.subarray(0, count));
  }
}
