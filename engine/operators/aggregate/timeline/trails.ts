import type { AccumulatorTable } from '../../../accumulators/table';
import type { Interval } from '../../../periods/periods';
import type { SpanRules } from '../../../periods/span-rules';
import { nanosToMs } from '../../../time/instant';
import { pack } from '../../../values/packing';
import type { Stored } from '../../../values/stored';
import { withTable } from '../wholes/totals';
import { type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

import type { GroupWholes, GroupWork } from './group-wholes';
import type { Reach } from './reach';
import type { Touch } from './touch';
import type { Trail } from './track';

export interface TrailHost {
  readonly wholes: Wholes;
  readonly rules: SpanRules;
  readonly reach: Reach;
  readonly isRecomputing: boolean;
}

export function differ(one: Stored, other: Stored): boolean {
  return Buffer.compare(pack(one), pack(other)) !== 0;
}

/** A partial result, or one whose values meant something else, neither takes a reading over nor hands one on. */
export function usableAmong({ recipes }: Wholes, all: readonly Whole[]): Whole | undefined {
  return all.find((whole) => stands(whole) && !whole.isPartial && recipes.after(whole.recipe).isAlike);
}

/** Finds what a group's periods take over from those before them, also where those have expired or been edited. */
export class Trails {
  constructor(
    private readonly host: TrailHost,
    private readonly touch: Touch,
    private readonly found: GroupWholes
  ) {}

  *before(period: Interval): GroupWork<Trail> {
    const { host, found } = this;
    const { oldestMs } = this.touch.track;
    const previous = (yield* found.at(host.rules.before(period))).filter(stands);
    if (previous.length > 0) {
      return this.after(previous);
    }
    const earlier =
      host.reach.hasCounters && oldestMs < nanosToMs(period.start) && (yield* found.nearest(period, oldestMs));
    if (!earlier) {
      return { lastEvent: undefined, carry: yield* this.carryOfLost(period) };
    }
    const standing = (yield* found.at(earlier)).filter(stands);
    // One that has only passed on a later reading, from before an edit, is right across any gap.
    const hasLast = this.read(standing, (table) => differ(table.saveCarry(0), table.savePrior(0)));
    return hasLast ? yield* this.across(this.after(standing), earlier, period) : this.after(standing);
  }

  /** What the wholes of one period hand on. */
  after(standing: readonly Whole[]): Trail {
    const { track, through } = this.touch;
    const lastEvent = standing.map(({ last }) => last).reduce((one, other) => (other > one ? other : one));
    if (!this.host.reach.takesReadings) {
      return { lastEvent, carry: null };
    }
    const own = this.read(standing, (table) => table.saveCarry(0));
    // The track's readings have followed the edit that has made the whole unusable.
    return { lastEvent, carry: own ?? (standing[0]?.period?.end === through ? track.carry : this.unknownCarry()) };
  }

  /** What is left of a trail beyond a gap. Between two edits, periods of another kind may have counted the growth there. */
  *across(trail: Trail, from: Interval, to: Interval): GroupWork<Trail> {
    const isInDoubt = this.host.reach.hasCounters && nanosToMs(from.start) < this.touch.track.doubtUpToMs;
    const isCut = isInDoubt && (yield* this.found.hasOtherKindBetween(from, to));
    return isCut ? { ...trail, carry: this.unknownCarry() } : trail;
  }

  /** For a period with no whole before it. If it had one, that has expired, or had bounds of another kind. */
  private *carryOfLost(period: Interval): GroupWork<Trail['carry']> {
    const { host, found, touch } = this;
    const { track, through } = touch;
    if (through === undefined ? !host.isRecomputing : period.start >= through) {
      return track.carry;
    }
    const touched = host.wholes.archive.forgotten.toMs > -Infinity ? touch.at(period) : undefined;
    // A whole that has been made again from its events has lost its prior.
    const earlier = touched?.earlier && stands(touched.earlier) ? [touched.earlier] : [];
    // A new one comes between a reading and the period that has gone on from it.
    const isNew = touched && earlier.length === 0 && host.reach.hasCounters;
    const next = isNew && (yield* found.nearest(period, nanosToMs((track.newest as Interval).start)));
    const all = [...earlier, ...(yield* found.at(next || period))];
    return (host.reach.takesReadings && this.read(all, (table) => table.savePrior(0))) || null;
  }

  /** Undefined if none of them is usable. */
  private read<Result>(all: readonly Whole[], work: (table: AccumulatorTable) => Result): Result | undefined {
    const { wholes } = this.host;
    const own = usableAmong(wholes, all);
    return own && withTable(wholes.recipes.today, [own], work);
  }

  /** A period that follows it keeps its prior. */
  private unknownCarry(): Trail['carry'] {
    return withTable(this.host.wholes.recipes.today, [], (table) => {
      table.markGaps(0);
      return table.saveCarry(0);
    });
  }
}
