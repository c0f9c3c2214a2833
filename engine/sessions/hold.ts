import { DAY_MS } from '../model/duration';

/** What keeps all of an aggregator's sessions from timing out. None of it is stored. */
export class Hold {
  /** A connector has yet to read what was waiting at the last restart. */
  awaitsInput = false;
  /** Nothing is released by the clock or for a job, since there is no memory for the state that would open downstream. */
  awaitsMemory = false;
  private untilMs = -Infinity;

  /** `restartMs` is how long producers get to catch up after a restart. It is 0 unless sessions end by event time. */
  constructor(private readonly restartMs: number) {}

  get endMs(): number {
    return this.awaitsMemory || (this.awaitsInput && this.restartMs > 0) ? Infinity : this.untilMs;
  }

  restart(nowMs: number): void {
    this.untilMs = this.restartMs > 0 ? nowMs + this.restartMs : -Infinity;
  }

  /** Goes on from the hold before an edit or a rollback. */
  continue(previous: Hold): void {
    this.untilMs = previous.untilMs;
    this.awaitsInput = previous.awaitsInput;
  }

  /** A clock that was far ahead at the start, and is right now, must not hold every session until it is there again. */
  correct(nowMs: number): void {
    const endMs = nowMs + this.restartMs;
    this.untilMs = this.untilMs - endMs > DAY_MS ? endMs : this.untilMs;
  }
}
