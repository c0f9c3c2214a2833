import { MINUTE_MS, SECOND_MS } from '../../model/duration';
import type { Clock } from '../../partition/clock';

/** A smaller step is the drift of the clock, or its usual correction. */
const LEAST_JUMP_MS = 5 * SECOND_MS;
const DOUBT_MS = 10 * MINUTE_MS;

/** The wall clock, but it follows a jump only once that has lasted, so that a wrong moment dates no sample. */
export class SampleClock {
  private offsetMs: number;
  private jumpedAtMs: number | undefined;

  constructor(private readonly clock: Clock) {
    this.offsetMs = clock.nowMs() - clock.monotonicMs();
  }

  nowMs(): number {
    const [wallMs, monotonicMs] = [this.clock.nowMs(), this.clock.monotonicMs()];
    const hasJumped = Math.abs(wallMs - monotonicMs - this.offsetMs) > LEAST_JUMP_MS;
    this.jumpedAtMs = hasJumped ? (this.jumpedAtMs ?? monotonicMs) : undefined;
    if (this.jumpedAtMs !== undefined && monotonicMs - this.jumpedAtMs < DOUBT_MS) {
      return Math.floor(monotonicMs + this.offsetMs);
    }
    this.offsetMs = wallMs - monotonicMs;
    this.jumpedAtMs = undefined;
    return wallMs;
  }
}
