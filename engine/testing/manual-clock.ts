import type { Clock } from '../partition/clock';

/** Moves only when it is set, and wakes nobody: a test calls `runtime.settle()` itself. */
export class ManualClock implements Clock {
  private jumpedMs = 0;

  /** `timeMs` is the wall clock. Adding to it lets real time pass. */
  constructor(public timeMs: number) {}

  /** Moves the wall clock alone, forwards or back. */
  jump(byMs: number) {
    this.timeMs += byMs;
    this.jumpedMs += byMs;
  }

  monotonicMs = () => this.timeMs - this.jumpedMs;

  nowMs = () => this.timeMs;

  after = () => () => undefined;
}
