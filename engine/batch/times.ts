import { nanosToMs } from '../time/instant';

const NANOS_PER_MS = 1_000_000n;

/** Before any time that can be read. It stands for that of an event which leaves the time to its items. */
export const NO_TIME_MS = Date.UTC(1699, 0, 1);

/** Event times by row. Each is whole milliseconds since 1970 and the nanoseconds past them, since a bigint would be an object. */
export class Times {
  readonly ms: Float64Array;
  readonly nanos: Int32Array;
  /** What a row's lateness counts from, if not from its time. Only results have any. */
  readonly lateFrom: Array<bigint | undefined> = [];

  constructor(readonly length: number) {
    this.ms = new Float64Array(length);
    this.nanos = new Int32Array(length);
  }

  get(row: number): bigint {
    return joinTime(this.ms[row] as number, this.nanos[row] as number);
  }

  set(row: number, time: bigint): void {
    this.ms[row] = nanosToMs(time);
    this.nanos[row] = nanosPastMs(time);
  }

  lateFromMs(row: number): number {
    const own = this.lateFrom.length > 0 ? this.lateFrom[row] : undefined;
    return own === undefined ? (this.ms[row] as number) + (this.nanos[row] as number) / 1e6 : Number(own) / 1e6;
  }
}

export function joinTime(ms: number, nanos: number): bigint {
  const whole = BigInt(ms) * NANOS_PER_MS;
  return nanos === 0 ? whole : whole + BigInt(nanos);
}

export function nanosPastMs(time: bigint): number {
  const rest = Number(time % NANOS_PER_MS);
  return rest < 0 ? rest + 1e6 : rest;
}

/** From one time to another. It is exact for 100 days, and its sign always is. */
export function nanosBetween(fromMs: number, fromNanos: number, toMs: number, toNanos: number): number {
  return (toMs - fromMs) * 1e6 + (toNanos - fromNanos);
}
