import type { Column } from '../../batch/column';
import { nanosBetween } from '../../batch/times';
import { SplitTime } from '../../time/split-time';
import type { TimeValues } from '../../time/time-values';
import type { Value } from '../../values/value';

import { maskOf } from './vector';

const first = new SplitTime();
const second = new SplitTime();

/** Negative if `a` is the earlier. Undefined unless one is a date and the other any time, so two numbers stay numbers. */
export function compareTimes(a: Value, b: Value, times: TimeValues): number | undefined {
  const areTimes = times.readDate(a, first) ? times.read(b, second) : times.readDate(b, second) && times.read(a, first);
  return areTimes ? nanosBetween(second.ms, second.nanos, first.ms, first.nanos) : undefined;
}

/** A shortcut to the same, by row. Where it gives NaN, `compareTimes` decides. */
export function timeDifferences(a: Column, b: Column, times: TimeValues): (row: number) => number {
  const fixed = new SplitTime();
  const fromFixed = (): number => nanosBetween(fixed.ms, fixed.nanos, first.ms, first.nanos);
  const [maskA, maskB] = [maskOf(a), maskOf(b)];
  if (maskB === 0 && times.readDateAt(b, 0, fixed)) {
    return (row) => (times.readAt(a, row & maskA, first) ? fromFixed() : NaN);
  }
  if (maskA === 0 && times.readDateAt(a, 0, fixed)) {
    return (row) => (times.readAt(b, row & maskB, first) ? -fromFixed() : NaN);
  }
  return (row) => {
    const areTimes = times.readDateAt(a, row & maskA, first)
      ? times.readAt(b, row & maskB, second)
      : times.readDateAt(b, row & maskB, second) && times.readAt(a, row & maskA, first);
    return areTimes ? nanosBetween(second.ms, second.nanos, first.ms, first.nanos) : NaN;
  };
}
