import { SECOND_MS } from '../model/duration';

import type { Clock } from './clock';

const MAX_BACKOFF_MS = 30 * SECOND_MS;

/** Counts failures in a row. The first is tried again at once, and each further one after a longer rest. */
export class Backoff {
  failures = 0;
  /** Of the last failure, until there is a success. */
  cause: string | undefined;
  private atMs = 0;

  constructor(private readonly clock: Clock) {}

  /** How much of the rest is left. A clock that is set back ends it, and does not prolong it. */
  get restMs(): number {
    if (this.failures < 2) {
      return 0;
    }
    const sinceMs = this.clock.nowMs() - this.atMs;
    return sinceMs < 0 ? 0 : Math.max(0, Math.min(SECOND_MS * 2 ** (this.failures - 2), MAX_BACKOFF_MS) - sinceMs);
  }

  fail(error: unknown): void {
    this.failures += 1;
    this.cause = (error as Error).message;
    this.atMs = this.clock.nowMs();
  }

  succeed(): void {
    this.failures = 0;
    this.cause = undefined;
  }
}
