import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import type { Prelude } from '../wholes/corrector';
import type { Placed, Totals, Whole } from '../wholes/whole';

import type { Track } from './track';

export interface TouchedPeriod {
  readonly period: Interval;
  readonly reason: ReleaseReason;
  /** Its whole is new, or other than it was. Otherwise it has only fallen due. */
  isChanged: boolean;
  isLate: boolean;
  /** Its whole before it was changed. */
  earlier?: Whole | undefined;
}

/** The periods of one group that have to be worked out from the archive. */
export class Touch {
  /** Where its track's newest period ended before any was touched. */
  readonly through: bigint | undefined;
  /** The late sessions that it has taken. */
  readonly added: Array<Totals & Placed> = [];
  /** In a recomputation, what stands for the periods before its range. */
  prelude: Prelude | undefined;
  /** The earliest period whose open session has gone, with readings that the group's other anchors may have counted on. */
  deleted: Interval | undefined;
  private readonly periods = new Map<bigint, TouchedPeriod>();

  constructor(readonly track: Track) {
    this.through = track.newest?.end;
  }

  get size(): number {
    return this.periods.size;
  }

  at({ start }: Interval): TouchedPeriod | undefined {
    return this.periods.get(start);
  }

  has({ start }: Interval): boolean {
    return this.periods.has(start);
  }

  /** A period keeps its first reason. */
  add(period: Interval, reason: ReleaseReason): TouchedPeriod {
    const touched = this.periods.get(period.start) ?? { period, reason, isChanged: false, isLate: false };
    this.periods.set(period.start, touched);
    return touched;
  }

  /** Where the earliest change begins. */
  get from(): bigint | undefined {
    const starts = [this.inOrder()[0]?.period.start, this.deleted?.start, this.prelude?.period.end];
    return earliestOf(starts);
  }

  inOrder(): TouchedPeriod[] {
    return [...this.periods.values()].sort((one, other) => Number(one.period.start - other.period.start));
  }
}

export function earliestOf(times: ReadonlyArray<bigint | undefined>): bigint | undefined {
  return times.reduce(
    (one, other) => (one === undefined || (other !== undefined && other < one) ? other : one),
    undefined
  );
}

/** Why a result changes because an earlier period has. */
export function reasonFollowing(reason: ReleaseReason): ReleaseReason {
  return reason === 'retraction' || reason === 'recomputation' ? reason : 'revision';
}
