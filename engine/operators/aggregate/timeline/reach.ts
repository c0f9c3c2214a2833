import type { ReadingSpan } from '../../../accumulators/operation';
import type { AggregateDefinition } from '../../../model/definition/aggregate';
import { traitsOf } from '../../../model/definition/operations';
import { lengthMsOf } from '../../../model/definition/step-checks';
import { durationMs } from '../../../model/duration';
import type { Interval } from '../../../periods/periods';
import { msToNanos } from '../../../time/instant';

/** How far an event reaches into the periods after its own. */
export interface Reach {
  /** `fill.for`. */
  readonly fillNs: bigint | undefined;
  /** How many steps a period has, if periods slide. */
  readonly steps: number | undefined;
  /** Where times mark the ends of intervals, each is held as the nanosecond before. */
  readonly shiftNs: bigint;
  readonly takesReadings: boolean;
  /** A counter goes on from its last reading, however long ago that was. */
  readonly hasCounters: boolean;
}

/** Undefined if each period stands alone. */
export function reachOf({ period, every, fill, values }: AggregateDefinition, marksEnd = false): Reach | undefined {
  const readers = Object.values(values)
    .map(({ op }) => traitsOf(op))
    .filter(({ takesReadings }) => takesReadings);
  const reach = {
    fillNs: fill && msToNanos(durationMs(fill.for)),
    steps: period === undefined || every === undefined ? undefined : lengthMsOf(period) / lengthMsOf(every),
    shiftNs: marksEnd ? 1n : 0n,
    takesReadings: readers.length > 0,
    hasCounters: readers.some(({ needsFill }) => !needsFill),
  };
  return fill || every !== undefined || reach.takesReadings ? reach : undefined;
}

/** Whether a period that starts then is filled, if it has no events. */
export function fills({ fillNs, shiftNs }: Reach, start: bigint, lastEvent: bigint | undefined): boolean {
  return fillNs !== undefined && lastEvent !== undefined && start - shiftNs - lastEvent <= fillNs;
}

/** The time over which a period's levels count. */
export function readingSpanOf({ fillNs = 0n, shiftNs }: Reach, { start, end }: Interval): ReadingSpan {
  return { start: start - shiftNs, end: end - shiftNs, holdNs: fillNs };
}
