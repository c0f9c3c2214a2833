import { joinTime, nanosBetween, nanosPastMs } from '../batch/times';
import { nanosToMs } from '../time/instant';

import type { AnchorReader } from './anchors';
import { type Period, PeriodFinder } from './period-finder';
import type { Interval, Periods } from './periods';
import { longestGapMs, type Schedule } from './schedule';

export interface SpanSettings {
  periods?: Periods | undefined;
  anchors?: AnchorReader | undefined;
  idleMs?: number | undefined;
  maxAgeMs?: number | undefined;
  schedule?: Schedule | undefined;
}

/** The event times of a session, each as `Times` holds one. */
export interface Span {
  readonly firstMs: number;
  readonly firstNanos: number;
  readonly lastMs: number;
  readonly lastNanos: number;
  /** That of its period, or 0. */
  readonly anchor: number;
  /** The earliest of its period's end, first + maxAge and the next `at`. Infinity if it has none of them. */
  readonly limitMs: number;
  readonly limitNanos: number;
}

export type Limit = Pick<Span, 'limitMs' | 'limitNanos'>;

function isBefore(ms: number, nanos: number, { limitMs, limitNanos }: Limit): boolean {
  return nanosBetween(ms, nanos, limitMs, limitNanos) > 0;
}

/** Decides by event time which events may share a session. With no settings, all may. */
export class SpanRules {
  readonly periods: Periods | undefined;
  readonly periodFinder: PeriodFinder | undefined;
  /** Set if each group has periods of its own. */
  readonly anchors: AnchorReader | undefined;
  readonly maxAgeMs: number;
  private readonly idleMs: number;
  private readonly schedule: Schedule | undefined;
  private readonly limit = { limitMs: Infinity, limitNanos: 0 };
  private knownLengthMs: number | undefined;

  constructor({ periods, anchors, idleMs = Infinity, maxAgeMs = Infinity, schedule }: SpanSettings) {
    this.periods = periods;
    this.periodFinder = periods && new PeriodFinder(periods);
    this.anchors = anchors;
    this.idleMs = idleMs;
    this.maxAgeMs = maxAgeMs;
    this.schedule = schedule;
  }

  /** Whether the events of one group and period may go to several sessions at once, by their times. */
  get splitsByTime(): boolean {
    return this.idleMs < Infinity || this.maxAgeMs < Infinity || this.schedule !== undefined;
  }

  /** The event time that a session spans, or with only `idle`, that gap. Calendars make it inexact. Infinity if time ends none. */
  get usualLengthMs(): number {
    if (this.knownLengthMs === undefined) {
      const period = this.periods?.(0n);
      const periodMs = period ? nanosToMs(period.end - period.start) : Infinity;
      const limitMs = Math.min(periodMs, this.maxAgeMs, this.schedule ? longestGapMs(this.schedule) : Infinity);
      this.knownLengthMs = limitMs === Infinity ? this.idleMs : limitMs;
    }
    return this.knownLengthMs;
  }

  periodAt(time: bigint, anchor: number | undefined): Interval | undefined {
    return this.periodFinder?.find(nanosToMs(time), nanosPastMs(time), this.periods?.anchoring && anchor).interval;
  }

  periodOf({ firstMs, firstNanos, anchor }: Span): Period | undefined {
    return this.periodFinder?.find(firstMs, firstNanos, anchor);
  }

  /** The next period of the group that has this one. */
  after(period: Interval): Interval {
    return this.periodAt(period.end, period.anchor) as Interval;
  }

  before(period: Interval): Interval {
    return this.periodAt(period.start - 1n, period.anchor) as Interval;
  }

  /** The first time that is too late for a session that begins at this one. The next call overwrites it. */
  limitOf(firstMs: number, firstNanos: number, anchor: number): Limit {
    const period = this.periodFinder?.find(firstMs, firstNanos, anchor);
    const scheduled = this.schedule?.(joinTime(firstMs, firstNanos));
    this.limit.limitMs = firstMs + this.maxAgeMs;
    this.limit.limitNanos = firstNanos;
    if (period) {
      this.lowerLimit(period.endMs, period.endNanos);
    }
    if (scheduled !== undefined) {
      this.lowerLimit(nanosToMs(scheduled), 0);
    }
    return this.limit;
  }

  /** The first whole millisecond at which the session is complete. Infinity if time does not end it. */
  endMsOf({ lastMs, lastNanos, limitMs, limitNanos }: Span): number {
    return Math.min(limitMs + Math.sign(limitNanos), lastMs + Math.sign(lastNanos) + this.idleMs);
  }

  /** Whether events from the one time to the other belong in the session. */
  fits(session: Span, firstMs: number, firstNanos: number, lastMs = firstMs, lastNanos = firstNanos): boolean {
    if (nanosBetween(session.firstMs, session.firstNanos, firstMs, firstNanos) < 0) {
      return this.fitsBefore(session, firstMs, firstNanos, lastMs, lastNanos);
    }
    return (
      nanosBetween(session.lastMs, session.lastNanos, lastMs, lastNanos) <= 0 ||
      (isBefore(lastMs, lastNanos, session) &&
        nanosBetween(firstMs, firstNanos, session.lastMs + this.idleMs, session.lastNanos) > 0)
    );
  }

  /** Whether an event that fits both sessions makes them one. */
  canMerge(before: Span, after: Span): boolean {
    return isBefore(after.lastMs, after.lastNanos, before);
  }

  inPeriodOf(session: Span, ms: number, nanos: number): boolean {
    return this.periodOf(session)?.holds(ms, nanos) ?? true;
  }

  private fitsBefore(session: Span, firstMs: number, firstNanos: number, lastMs: number, lastNanos: number): boolean {
    const limit = this.limitOf(firstMs, firstNanos, session.anchor);
    return (
      isBefore(session.lastMs, session.lastNanos, limit) &&
      isBefore(lastMs, lastNanos, limit) &&
      nanosBetween(session.firstMs, session.firstNanos, lastMs + this.idleMs, lastNanos) > 0
    );
  }

  private lowerLimit(ms: number, nanos: number): void {
    if (isBefore(ms, nanos, this.limit)) {
      this.limit.limitMs = ms;
      this.limit.limitNanos = nanos;
    }
  }
}
