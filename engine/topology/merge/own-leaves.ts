import { NO_REPORT } from '../reports/store';
import type { Leaves } from '../rollup/leaves';
import type { Sliced } from '../sliced';

import { fingerprintOf } from './fingerprints';
import type { Overlaps } from './overlaps';
import { Roster, type RosterView, bytesOfView } from './roster';

const SUPERSEDED_BYTES = 80;

/** What a merge found out about a front end's own leaves. */
export interface OwnCopies {
  view: RosterView;
  /** The keys of which a back end has a newer copy. */
  leftOut: ReadonlySet<string>;
  overlaps: Overlaps;
}

/** Knows which leaves of this engine give way to a back end's copy. A removed leaf still vies with other copies. */
export class OwnLeaves {
  readonly roster: Roster;
  /** A leaf has come that a back end may have too. It does not count until a merge has compared the two. */
  awaitsMerge = false;
  superseded = new Set<string>();
  private merged: OwnCopies | undefined;

  constructor(
    levelName: string,
    private readonly leaves: Leaves
  ) {
    this.roster = new Roster(levelName, {
      get size(): number {
        return leaves.count;
      },
      *keys(): Generator<string> {
        for (let slot = 0; slot < leaves.end; slot++) {
          if (leaves.idAt(slot) !== NO_REPORT) {
            yield leaves.table.slots.keyOf(slot);
          }
        }
      },
      reportOf: (key) => leaves.reportAt(leaves.table.slots.findText(key)),
    });
  }

  get bytes(): number {
    const compared = this.merged ? bytesOfView(this.merged.view) : 0;
    return this.roster.bytes + compared + SUPERSEDED_BYTES * this.superseded.size;
  }

  /** Precedes the placing of each report. Returns whether the leaf counts here. */
  admit(slot: number): boolean {
    if (!this.roster.isListed && !this.merged && this.superseded.size === 0) {
      return true;
    }
    const key = this.leaves.table.slots.keyOf(slot);
    if (this.leaves.idAt(slot) === NO_REPORT) {
      this.roster.add(key);
      this.holdBackIfElsewhere(key);
    }
    return !this.superseded.has(key);
  }

  /** Takes what a merge decided. Gives the slots of the leaves that change sides, which have to be placed again. */
  *follow(merged: OwnCopies): Sliced<number[]> {
    const before = this.superseded;
    this.merged = merged;
    this.superseded = new Set();
    for (const key of merged.leftOut) {
      this.superseded.add(key);
      yield 1;
    }
    for (const key of this.roster.keysAfter(merged.view)) {
      this.superseded.delete(key);
      this.holdBackIfElsewhere(key);
      yield 3;
    }
    return yield* this.changedSince(before);
  }

  /** The same for a given set of keys. */
  *leaveOut(keys: Set<string>): Sliced<number[]> {
    const before = this.superseded;
    this.superseded = keys;
    return yield* this.changedSince(before);
  }

  private *changedSince(before: ReadonlySet<string>): Sliced<number[]> {
    const { leaves, superseded } = this;
    const slots: number[] = [];
    for (const keys of [before, superseded]) {
      for (const key of keys) {
        const slot = before.has(key) === superseded.has(key) ? undefined : leaves.table.slots.findText(key);
        if (slot !== undefined && leaves.idAt(slot) !== NO_REPORT) {
          slots.push(slot);
        }
        yield 1;
      }
    }
    return slots;
  }

  private holdBackIfElsewhere(key: string): void {
    const { merged, roster } = this;
    if (merged?.overlaps.isElsewhere(fingerprintOf(roster.nameOf(key)), merged.view.fingerprints)) {
      this.superseded.add(key);
      this.awaitsMerge = true;
    }
  }
}
