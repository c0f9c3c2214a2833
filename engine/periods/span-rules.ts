import type { Periods } from './periods';

import type { Session, Span } from '../sessions/session';

/** Lengths are in nanoseconds. */
export interface SpanSettings {
  periods?: Periods | undefined;
  idle?: bigint | undefined;
  maxAge?: bigint | undefined;
  schedule?: ((after: bigint) => bigint | undefined) | undefined;
}

function earlier(one: bigint | undefined, other: bigint | undefined): bigint | undefined {
  return one === undefined || (other !== undefined && other < one) ? other : one;
}

/** Decides by event time which events may share a session. With no settings, all may. */
export class SpanRules {
  readonly periods: Periods | undefined;

  constructor(private readonly settings: SpanSettings) {
    this.periods = settings.periods;
  }

  /** The first time that is too late for a session that begins at `first`. */
  limitOf(first: bigint): bigint | undefined {
    const { periods, maxAge, schedule } = this.settings;
    return earlier(earlier(periods?.(first).end, schedule?.(first)), maxAge === undefined ? undefined : first + maxAge);
  }

  endOf({ last, limit }: Session): bigint | undefined {
    const { idle } = this.settings;
    return idle === undefined ? limit : earlier(limit, last + idle);
  }

  /** Whether events from `first` to `last` belong in the session. */
  fits(session: Session, first: bigint, last: bigint): boolean {
    const { idle } = this.settings;
    if (first >= session.first) {
      return (
        last <= session.last ||
        ((session.limit === undefined || last < session.limit) && (idle === undefined || first - session.last < idle))
      );
    }
    const limit = this.limitOf(first);
    return (
      (limit === undefined || (session.last < limit && last < limit)) &&
      (idle === undefined || session.first - last < idle)
    );
  }

  /** Whether an event that fits both sessions makes them one. */
  canMerge(before: Session, after: Span): boolean {
    return before.limit === undefined || after.last < before.limit;
  }

  inPeriodOf(session: Session, time: bigint): boolean {
    return this.periods?.(session.first).start === this.periods?.(time).start;
  }
}
