import { nanosPastMs } from '../../batch/times';
import type { ReleaseReason } from '../../model/api/results';
import type { Period } from '../../periods/period-finder';
import { nanosToMs } from '../../time/instant';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';

/** The places of a row's numbers. */
export const enum Fact {
  id,
  count,
  firstMs,
  firstNanos,
  lastMs,
  lastNanos,
  late,
  width,
}

/** How many events, and the times of the first and the last, as `Times` holds them. */
export interface Extent {
  readonly count: number;
  readonly firstMs: number;
  readonly firstNanos: number;
  readonly lastMs: number;
  readonly lastNanos: number;
}

export function splitExtent(count: number, first: bigint, last: bigint): Extent {
  const [firstMs, firstNanos] = [nanosToMs(first), nanosPastMs(first)];
  return { count, firstMs, firstNanos, lastMs: nanosToMs(last), lastNanos: nanosPastMs(last) };
}

/** What is kept of released sessions, by row. */
export class ReleasedRows {
  length = 0;
  readonly facts: number[] = [];
  /** The group's fields and then the values, row after row. */
  readonly cells: Value[] = [];
  readonly reasons: ReleaseReason[] = [];
  /** What each id has before its number, and after it. */
  readonly idStarts: string[] = [];
  readonly idEnds: string[] = [];
  /** Empty if the aggregate has no period. */
  readonly periods: Period[] = [];
  /** Empty if its results carry no states. */
  readonly keys: string[] = [];
  readonly states: Stored[] = [];
  /** The same, with no raw readings. */
  readonly summaries: Stored[] = [];

  /** Begins a row. */
  add(id: number, { count, firstMs, firstNanos, lastMs, lastNanos }: Extent, isLate: boolean, idStart: string): void {
    this.length++;
    this.facts.push(id, count, firstMs, firstNanos, lastMs, lastNanos, Number(isLate));
    this.idStarts.push(idStart);
  }

  startMs(row: number): number {
    return this.periods.length > 0 ? (this.periods[row] as Period).startMs : this.fact(row, Fact.firstMs);
  }

  fact(row: number, fact: Fact): number {
    return this.facts[row * Fact.width + fact] as number;
  }
}
