import type { Tally } from '../tally';

import type { Group, Groups } from './groups';
import type { Deadband, Level } from './levels';

/** Judges readings that come in their group's order, and counts them. */
export class Judge {
  constructor(
    readonly groups: Groups,
    readonly deadband: Deadband,
    readonly tally: Tally
  ) {}

  passes(group: Group, level: Level): boolean {
    if (!this.deadband.hasMoved(group.level, level)) {
      this.tally.filtered += 1;
      return false;
    }
    this.tally.passed += 1;
    this.groups.setLevel(group, level);
    return true;
  }
}
