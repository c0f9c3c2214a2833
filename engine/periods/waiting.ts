import type { TimeDefinition } from '../model/definition/stream';
import { type Duration, HOUR_MS, SECOND_MS, durationMs } from '../model/duration';
import { nanosToMs } from '../time/instant';

const DEFAULT_GRACE_MS = 30 * SECOND_MS;
export const DEFAULT_MAX_WAIT_MS = HOUR_MS;
const MIN_RESTART_HOLD_MS = 30 * SECOND_MS;

interface WaitingSettings {
  grace?: Duration | undefined;
  maxWait?: Duration | undefined;
}

/** The first whole millisecond that is not before `time`. */
export function ceilMs(time: bigint): number {
  return nanosToMs(time + 999_999n);
}

/** Decides by the wall clock how long a session waits after its end. */
export class Waiting {
  readonly graceMs: number;
  private readonly maxWaitMs: number;

  /** `lengthMs` is the shortest of the period, window and gap. */
  constructor(
    private readonly onEventTime: boolean,
    own: WaitingSettings = {},
    stream: Pick<TimeDefinition, 'grace' | 'maxWait'> = {},
    lengthMs = Infinity
  ) {
    const grace = own.grace ?? stream.grace;
    const maxWait = own.maxWait ?? stream.maxWait;
    this.graceMs = grace === undefined ? Math.min(DEFAULT_GRACE_MS, lengthMs) : durationMs(grace);
    this.maxWaitMs = maxWait === undefined ? DEFAULT_MAX_WAIT_MS : durationMs(maxWait);
  }

  /** How long nothing times out after a restart, so that producers can deliver what they kept meanwhile. */
  get restartHoldMs(): number {
    return this.onEventTime ? Math.max(MIN_RESTART_HOLD_MS, this.graceMs) : 0;
  }

  /** How long a session waits after its end, if no event is later than `maxWait`. */
  get longestMs(): number {
    return this.onEventTime ? this.maxWaitMs + this.graceMs : 0;
  }

  timeoutMs(endMs: number, { lagMs, updatedAtMs }: { lagMs: number; updatedAtMs: number }): number {
    if (!this.onEventTime) {
      return endMs;
    }
    const patienceMs = Math.max(endMs, updatedAtMs) + this.maxWaitMs;
    return Math.max(Math.min(endMs + lagMs, patienceMs), updatedAtMs) + this.graceMs;
  }
}
