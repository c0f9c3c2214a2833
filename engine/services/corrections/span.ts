import type { Interval, Periods } from '../../periods/periods';
import { msToNanos, nanosToMs } from '../../time/instant';

/** Event times from `fromMs`, up to but not including `toMs`. Either may be infinite. */
export interface Span {
  readonly fromMs: number;
  readonly toMs: number;
}

export const ALL_TIME: Span = { fromMs: -Infinity, toMs: Infinity };

/** Weeks and months share a bound within about 60 steps. Days of two zones never do. */
const MAX_WIDENING_STEPS = 500;

export function holds({ fromMs, toMs }: Span, ms: number): boolean {
  return fromMs <= ms && ms < toMs;
}

export function overlap(one: Span, other: Span): Span | undefined {
  const span = { fromMs: Math.max(one.fromMs, other.fromMs), toMs: Math.min(one.toMs, other.toMs) };
  return span.fromMs < span.toMs ? span : undefined;
}

export function spanOfPeriod({ start, end }: Interval): Span {
  return { fromMs: nanosToMs(start), toMs: nanosToMs(end - 1n) + 1 };
}

export function reachesInto(span: Span, period: Interval): boolean {
  return overlap(span, spanOfPeriod(period)) !== undefined;
}

export function hull(one: Span, other: Span): Span {
  return { fromMs: Math.min(one.fromMs, other.fromMs), toMs: Math.max(one.toMs, other.toMs) };
}

/** The nearest time in that direction that cuts no period but those with anchors. Infinite if there is none within reach. */
export function commonBound(allPeriods: readonly Periods[], ms: number, direction: -1 | 1): number {
  let bound = ms;
  for (let step = 0; step < MAX_WIDENING_STEPS && Number.isFinite(bound); step++) {
    const time = msToNanos(bound);
    const cut = allPeriods
      .flatMap((periods) => (periods.anchoring ? [] : periods(time)))
      .find(({ start }) => start !== time);
    if (!cut) {
      return bound;
    }
    bound = direction < 0 ? nanosToMs(cut.start) : nanosToMs(cut.end - 1n) + 1;
  }
  return Number.isFinite(ms) ? direction * Infinity : ms;
}

export function widened(allPeriods: readonly Periods[], { fromMs, toMs }: Span): Span {
  return { fromMs: commonBound(allPeriods, fromMs, -1), toMs: commonBound(allPeriods, toMs, 1) };
}

/** As an archive takes it, with its last millisecond included. */
export function inclusive({ fromMs, toMs }: Span): Span {
  return { fromMs, toMs: toMs - 1 };
}
