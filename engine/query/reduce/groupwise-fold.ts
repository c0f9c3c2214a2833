import { detach } from '../../values/grouping';
import type { Value } from '../../values/value';

import type { Fold, FoldSetup, Results } from './fold';
import { MergingFold } from './merging-fold';

const GROUP_BYTES = 100;

/** Merges each group of a point over time, and only then the groups, so that the rates of two ports add up. */
export class GroupwiseFold implements Fold {
  readonly readsField = false;
  private readonly byGroup: MergingFold;
  /** For each point, the points of `byGroup` by their groups' keys. */
  private readonly groups: Array<Map<string | undefined, number> | undefined> = [];
  private count = 0;

  constructor(private readonly setup: FoldSetup) {
    this.byGroup = new MergingFold({ ...setup, isLarge: false });
  }

  add(results: Results, points: Int32Array): void {
    const inner = new Int32Array(points.length);
    for (const row of results.rows) {
      const groups = (this.groups[points[row] as number] ??= new Map<string | undefined, number>());
      const key = results.keyOf(row);
      if (!groups.has(key)) {
        this.setup.memory.take(GROUP_BYTES + 2 * (key?.length ?? 0));
        groups.set(key && detach(key), this.count++);
      }
      inner[row] = groups.get(key) as number;
    }
    this.byGroup.add(results, inner, this.count);
  }

  value(point: number): Value | undefined {
    return this.byGroup.valueOfGroups([...(this.groups[point]?.values() ?? [])]);
  }
}
