import type { Times } from '../batch/times';
import { msToNanos, nanosToMs } from '../time/instant';
import type { Fields } from '../values/value';

/** In nanoseconds: [from, to). */
export interface TimeRange {
  from?: bigint | undefined;
  to?: bigint | undefined;
}

export interface ResultFilter extends TimeRange {
  /** Fields, and the values that they must have. */
  group?: Fields | undefined;
}

export function rangeOf(fromMs: number, toMs: number): TimeRange {
  return { from: msToNanos(fromMs), to: msToNanos(toMs) };
}

/** The milliseconds in which a range begins and ends. */
export function rangeMsOf({ from, to }: TimeRange): { fromMs: number | undefined; toMs: number | undefined } {
  return { fromMs: from === undefined ? from : nanosToMs(from), toMs: to === undefined ? to : nanosToMs(to) };
}

/** The rows from `fromRow` up to `toRow` whose times lie in the range. */
export function rowsWithin(times: Times, range: TimeRange, fromRow: number, toRow: number): Int32Array {
  const { from, to } = range;
  const { fromMs = -Infinity, toMs = Infinity } = rangeMsOf(range);
  const fromNanos = from === undefined ? 0 : Number(from - BigInt(fromMs) * 1_000_000n);
  const toNanos = to === undefined ? 0 : Number(to - BigInt(toMs) * 1_000_000n);
  const rows = new Int32Array(times.length);
  let count = 0;
  for (let row = fromRow; row < toRow; row++) {
    const ms = times.ms[row] as number;
    const nanos = times.nanos[row] as number;
    if ((ms > fromMs || (ms === fromMs && nanos >= fromNanos)) && (ms < toMs || (ms === toMs && nanos < toNanos))) {
      rows[count++] = row;
    }
  }
  return rows.subarray(0, count);
}
