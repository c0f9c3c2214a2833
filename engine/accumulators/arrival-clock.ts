const NANOS_PER_MS = 1_000_000;

/** Gives each arrival a time of its own, later than all before it, although a whole batch shares one. */
export class ArrivalClock {
  ms = 0;
  nanos = 0;

  /** Moves to this time, or by a nanosecond if it is there already. */
  tick(ms: number, nanos: number): void {
    if (++this.nanos === NANOS_PER_MS) {
      this.ms++;
      this.nanos = 0;
    }
    this.follow(ms, nanos);
  }

  /** Makes later arrivals follow one from before a restart or an edit, even if the wall clock has gone back. */
  follow(ms: number, nanos: number): void {
    if (ms > this.ms || (ms === this.ms && nanos > this.nanos)) {
      this.ms = ms;
      this.nanos = nanos;
    }
  }
}
