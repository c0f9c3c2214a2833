import { fingerprintOf } from './fingerprints';
import type { Graph } from '../rollup/graph';
import type { Overlaps } from './overlaps';
import { Roster, type RosterView } from './roster';
import type { Row } from '../leaves/row';
import type { Work } from '../work';

/** What a merge found out about a front end's own leaves. */
export interface OwnCopies {
  view: RosterView;
  /** The keys of which a back end has a newer copy. */
  leftOut: ReadonlySet<string>;
  overlaps: Overlaps;
}

/** Knows every leaf that has a row on this engine, and which of them give way to a back end's copy. */
export class OwnLeaves {
  readonly roster: Roster;
  /** A leaf has come that a back end may have too. It does not count until a merge has compared the two. */
  awaitsMerge = false;
  yielding = new Set<string>();
  /** The rows that are in no cell, as they remove their leaf or give way. They still vie with other engines' copies. */
  private readonly aside = new Map<string, Row>();
  private merged: OwnCopies | undefined;

  constructor(
    levelName: string,
    private readonly graph: Graph
  ) {
    const { aside } = this;
    this.roster = new Roster(levelName, {
      get size(): number {
        return graph.leaves.size + aside.size;
      },
      keys: () => [...graph.leaves.keys(), ...aside.keys()],
      rowOf: (key) => this.rowOf(key),
    });
  }

  rowOf(key: string): Row | undefined {
    return this.graph.leaves.get(key)?.row ?? this.aside.get(key);
  }

  /** Precedes the placing of each row. Returns whether the leaf may go into the graph. */
  admit(key: string, row: Row, isRemoval: boolean): boolean {
    if (!this.rowOf(key)) {
      this.roster.add(key);
      this.holdBackIfElsewhere(key);
    }
    if (isRemoval || this.yielding.has(key)) {
      this.aside.set(key, row);
      return false;
    }
    this.aside.delete(key);
    return true;
  }

  forget(key: string): void {
    this.aside.delete(key);
  }

  /** Makes `yielding` what a merge decided. The leaves that change sides are the caller's to place again. */
  *follow(merged: OwnCopies): Work {
    this.merged = merged;
    this.yielding = new Set(merged.leftOut);
    for (const key of this.roster.keysAfter(merged.view)) {
      this.yielding.delete(key);
      this.holdBackIfElsewhere(key);
      yield 3;
    }
  }

  private holdBackIfElsewhere(key: string): void {
    const { merged, roster } = this;
    if (merged?.overlaps.isElsewhere(fingerprintOf(roster.nameOf(key)), merged.view.fingerprints)) {
      this.yielding.add(key);
      this.awaitsMerge = true;
    }
  }
}
