import type { Batch } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { Keys } from '../../state/keys';
import { Grouping } from '../../values/grouping';

import type { TopologyPlan } from './plan';

/** Reads all the fields that name a leaf's parents as one key. Leaves with the same key belong in the same cell. */
export class PathKeys {
  readonly keys: Keys;
  private keyless = new Faults();

  constructor(private readonly plan: TopologyPlan) {
    this.keys = new Keys(new Grouping(plan.leafPath.flatMap(({ key }) => key.fields)));
  }

  /** A row that cannot name its parents gets a fault. */
  read(batch: Batch, faults: Faults): void {
    const { plan } = this;
    this.keyless = new Faults();
    this.keys.read(batch, this.keyless);
    for (const row of this.keyless.isEmpty ? [] : batch.rows) {
      try {
        if (!this.hasKey(row)) {
          plan.keysAlong(plan.leafPath, batch.events.data(row));
        }
      } catch (error) {
        faults.add(row, error);
      }
    }
  }

  /** A row has none if it lists several parents, or if their names are too long together. */
  hasKey(row: number): boolean {
    return this.keyless.reasonFor(row) === undefined;
  }
}
