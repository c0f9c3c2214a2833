import type { Sliced } from '../sliced';

import type { Fingerprints } from './fingerprints';
import type { RosterView } from './roster';

const POSITIONS = 2 ** 32;
const LEAST_SLOTS = 1024;

interface Indexed {
  fingerprints: Fingerprints;
  /** How many of them are in the table. */
  length: number;
  shared: Set<number>;
}

/** Finds the fingerprints that several rosters have. Each is looked up once, so a merge pays only for new leaves. */
export class Overlaps {
  private readonly rosters: Indexed[];
  /** A hash table off the heap. A slot holds the number of a roster and a position in it, plus one. */
  private readonly slots: Float64Array;

  private constructor(views: readonly RosterView[]) {
    this.rosters = views.map(({ fingerprints }) => ({ fingerprints, length: 0, shared: new Set() }));
    // One roster alone shares nothing.
    this.slots = new Float64Array(LEAST_SLOTS + (views.length > 1 ? 2 * totalOf(views) : 0));
  }

  /** Goes on with the earlier one if that is of the same rosters, and has room. */
  static *of(views: readonly RosterView[], earlier: Overlaps | undefined): Sliced<Overlaps> {
    const overlaps = earlier?.fits(views) ? earlier : new Overlaps(views);
    for (const [index, roster] of views.length > 1 ? overlaps.rosters.entries() : []) {
      while (roster.length < (views[index] as RosterView).length) {
        overlaps.insert(index, roster.length++);
        yield 1;
      }
    }
    return overlaps;
  }

  /** The positions whose fingerprint another roster has too. */
  sharedIn(fingerprints: Fingerprints): ReadonlySet<number> {
    return this.rosters.find((roster) => roster.fingerprints === fingerprints)?.shared ?? new Set();
  }

  isElsewhere(fingerprint: number, own: Fingerprints): boolean {
    let isFound = false;
    this.probe(fingerprint, (roster) => (isFound ||= roster.fingerprints !== own));
    return isFound;
  }

  private fits(views: readonly RosterView[]): boolean {
    const { rosters, slots } = this;
    return (
      views.length === rosters.length &&
      views.every(({ fingerprints }, index) => fingerprints === rosters[index]?.fingerprints) &&
      totalOf(views) < 0.7 * slots.length
    );
  }

  private insert(index: number, position: number): void {
    const roster = this.rosters[index] as Indexed;
    const free = this.probe(roster.fingerprints.at(position), (other, at) => {
      if (other !== roster) {
        other.shared.add(at);
        roster.shared.add(position);
      }
    });
    this.slots[free] = index * POSITIONS + position + 1;
  }

  /** Visits each entry with the fingerprint, and gives the free slot that follows them. */
  private probe(fingerprint: number, visit: (roster: Indexed, position: number) => void): number {
    const { slots, rosters } = this;
    let slot = fingerprint % slots.length;
    for (; slots[slot] !== 0; slot = (slot + 1) % slots.length) {
      const entry = (slots[slot] as number) - 1;
      const roster = rosters[Math.floor(entry / POSITIONS)] as Indexed;
      if (roster.fingerprints.at(entry % POSITIONS) === fingerprint) {
        visit(roster, entry % POSITIONS);
      }
    }
    return slot;
  }
}

/** Counts all that is known of each, since merges that run at once share the table. */
function totalOf(views: readonly RosterView[]): number {
  return views.reduce((sum, { fingerprints }) => sum + fingerprints.length, 0);
}
