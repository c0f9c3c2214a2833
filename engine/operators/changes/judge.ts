import type { Tally } from '../tally';

import type { Group, LastValues } from './last-values';
import type { Deadband, ReadingLevel } from './deadband';

/** Judges readings that come in their group's order, and counts them. */
export class Judge {
  constructor(
    readonly groups: LastValues,
    readonly deadband: Deadband,
    readonly tally: Tally
  ) {}

  passes(group: Group, level: ReadingLevel): boolean {
    if (!this.deadband.hasMoved(group.level, level)) {
      this.tally.filtered += 1;
      return false;
    }
    this.tally.passed += 1;
    this.groups.setLevel(group, level);
    return true;
  }
}
