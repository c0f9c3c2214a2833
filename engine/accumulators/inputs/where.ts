import { type Batch, withRows } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import { compileCondition, type Condition, type Dialect } from '../../expressions/compile';
import type { Fields } from '../../values/value';

/** A value's `where`. Without one, every event passes. */
export class Where {
  readonly fields: readonly string[];
  private readonly condition: Condition | undefined;

  /** Throws a DefinitionFault. */
  constructor(source: string | undefined, dialect: Dialect) {
    this.condition = source === undefined ? undefined : compileCondition(source, dialect);
    this.fields = this.condition?.fields ?? [];
  }

  passes(event: Fields): boolean {
    return this.condition?.evaluate(event) ?? true;
  }

  select(batch: Batch, faults: Faults): Batch {
    const rows = this.condition?.select(batch, faults) ?? batch.rows;
    return rows === batch.rows ? batch : withRows(batch, rows);
  }
}
