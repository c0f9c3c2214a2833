import type { Clock } from '../../partition/clock';

/** A time that was set at most `waitMs` ahead. If it is further off now, the clock was put back, and it is due. */
export function dueWithin(clock: Clock, dueMs: number, waitMs: number): number {
  return dueMs - clock.nowMs() > waitMs ? -Infinity : dueMs;
}
