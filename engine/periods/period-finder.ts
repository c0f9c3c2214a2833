import { joinTime, nanosBetween, nanosPastMs } from '../batch/times';
import { nanosToMs } from '../time/instant';

import type { Interval, Periods } from './periods';

const MAX_REMEMBERED = 50_000;

/** A stretch overlaps at most three periods, unless those are shorter than a millisecond. */
const MAX_PER_STRETCH = 4;

/** A period's bounds as `Times` holds times. */
export class Period {
  readonly startMs: number;
  readonly startNanos: number;
  readonly endMs: number;
  readonly endNanos: number;
  /** Seldom the same for two periods. */
  readonly mark: number;

  constructor(readonly interval: Interval) {
    const { start, end } = interval;
    this.startMs = nanosToMs(start);
    this.startNanos = nanosPastMs(start);
    this.endMs = nanosToMs(end);
    this.endNanos = nanosPastMs(end);
    this.mark = Number(BigInt.asIntN(31, start % 2147483647n));
  }

  holds(ms: number, nanos: number): boolean {
    return (
      nanosBetween(this.startMs, this.startNanos, ms, nanos) >= 0 &&
      nanosBetween(ms, nanos, this.endMs, this.endNanos) > 0
    );
  }
}

/** Finds the period of a time with no calendar arithmetic and no bigint, as quickly for shuffled times as for sorted. */
export class PeriodFinder {
  private last = new Period({ start: 0n, end: 0n });
  /** By stretches of time, each about as long as a period. */
  private readonly known = new Map<number, Period[]>();
  private stretchMs = 0;
  /** The period that was found last for each anchor. There may be as many anchors as groups. */
  private readonly anchored = new Map<number, Period>();

  constructor(private readonly periods: Periods) {}

  find(ms: number, nanos: number, anchor = 0): Period {
    if (anchor !== 0) {
      return this.findAnchored(ms, nanos, anchor);
    }
    return this.last.holds(ms, nanos) ? this.last : (this.last = this.recall(ms, nanos) ?? this.learn(ms, nanos));
  }

  private findAnchored(ms: number, nanos: number, anchor: number): Period {
    let period = this.anchored.get(anchor);
    if (!period?.holds(ms, nanos)) {
      if (this.anchored.size >= MAX_REMEMBERED) {
        this.anchored.clear();
      }
      this.anchored.set(anchor, (period = new Period(this.periods(joinTime(ms, nanos), anchor))));
    }
    return period;
  }

  private recall(ms: number, nanos: number): Period | undefined {
    const candidates = this.known.get(Math.floor(ms / this.stretchMs)) ?? [];
    for (let at = 0; at < candidates.length; at++) {
      if (candidates[at]?.holds(ms, nanos)) {
        return candidates[at];
      }
    }
    return undefined;
  }

  private learn(ms: number, nanos: number): Period {
    const period = new Period(this.periods(joinTime(ms, nanos)));
    if (this.known.size >= MAX_REMEMBERED) {
      this.known.clear();
    }
    this.stretchMs ||= Math.max(1, period.endMs - period.startMs);
    const stretch = Math.floor(ms / this.stretchMs);
    this.known.set(stretch, [period, ...(this.known.get(stretch) ?? [])].slice(0, MAX_PER_STRETCH));
    return period;
  }
}
