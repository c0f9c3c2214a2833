import { nanosBetween } from '../../batch/times';
import type { SplitTime } from '../../time/split-time';

/** A row of a table, by the number of its key, and from when it is in force. */
export interface Version {
  readonly key: number;
  readonly from: SplitTime;
}

export function compareVersions(one: Version, other: Version): number {
  return one.key - other.key || nanosBetween(other.from.ms, other.from.nanos, one.from.ms, one.from.nanos);
}

/** Finds which of a key's rows is in force at a time. */
export class History {
  /** By key, where its versions begin. One more marks the end. */
  private readonly starts: Int32Array;
  private readonly ms: Float64Array;
  private readonly nanos: Int32Array;

  /** They are in the order of `compareVersions`, and their keys count from 0 with no gaps. */
  constructor(versions: readonly Version[]) {
    this.starts = new Int32Array((versions.at(-1)?.key ?? -1) + 2);
    this.ms = Float64Array.from(versions, ({ from }) => from.ms);
    this.nanos = Int32Array.from(versions, ({ from }) => from.nanos);
    versions.forEach(({ key }, at) => (this.starts[key + 1] = at + 1));
  }

  /** The place of the last version that begins no later, or -1. */
  at(key: number, ms: number, nanos: number): number {
    const first = this.starts[key] as number;
    let low = first;
    for (let high = this.starts[key + 1] as number; low < high;) {
      const middle = (low + high) >>> 1;
      if (nanosBetween(this.ms[middle] as number, this.nanos[middle] as number, ms, nanos) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low === first ? -1 : low - 1;
  }
}
