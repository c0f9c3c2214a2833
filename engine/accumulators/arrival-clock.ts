import { Times, joinTime, nanosPastMs } from '../batch/times';
import { nanosToMs } from '../time/instant';

const NANOS_PER_MS = 1_000_000;

let stamps = new Times(0);

/** Gives each arrival a time of its own, later than all before it, although a whole batch shares one. */
export class ArrivalClock {
  private ms = 0;
  private nanos = 0;

  /** The times of the rows at these places. The next call overwrites them. */
  stampRows(rows: Int32Array, from: number, to: number, times: Times): Times {
    stamps = stamps.length < times.length ? new Times(times.length) : stamps;
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      this.tick(times.ms[row] as number, times.nanos[row] as number);
      stamps.ms[row] = this.ms;
      stamps.nanos[row] = this.nanos;
    }
    return stamps;
  }

  stamp(time: bigint): bigint {
    this.tick(nanosToMs(time), nanosPastMs(time));
    return joinTime(this.ms, this.nanos);
  }

  reset(): void {
    this.ms = this.nanos = 0;
  }

  /** Makes later arrivals follow this one. */
  follow(ms: number, nanos: number): void {
    if (ms > this.ms || (ms === this.ms && nanos > this.nanos)) {
      this.ms = ms;
      this.nanos = nanos;
    }
  }

  /** Moves to this time, or by a nanosecond if it is there already. */
  private tick(ms: number, nanos: number): void {
    if (++this.nanos === NANOS_PER_MS) {
      this.ms++;
      this.nanos = 0;
    }
    this.follow(ms, nanos);
  }
}
