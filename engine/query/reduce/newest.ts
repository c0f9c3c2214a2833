import { Times } from '../../batch/times';
import type { Allowance } from '../../results/allowance';
import type { ResultBlock } from '../../results/block/block';
import type { StreamResult } from '../../results/result';
import { compareTexts } from '../../values/numbers';
import { Top } from '../../values/top';

const PLACE_BYTES = 300;
const PART_BYTES = 16;

/** Where a row of the table stands. */
interface Place {
  ms: number;
  nanos: number;
  /** For a result that stands alone: its number. Otherwise 0. */
  number: number;
  key: string;
  /** Tells apart the wholes of one time and key, such as those from before and after an edit of the period. */
  period: string;
  parts: number[];
}

/** It depends on nothing but the place, so one that was dropped cannot return with only its later parts. */
function newestFirst(one: Place, other: Place): number {
  return (
    other.ms - one.ms ||
    other.nanos - one.nanos ||
    other.number - one.number ||
    compareTexts(one.key, other.key) ||
    compareTexts(one.period, other.period)
  );
}

function bytesOf({ key, parts }: Place): number {
  return PLACE_BYTES + 2 * key.length + PART_BYTES * parts.length;
}

/** Finds the newest results by their times and keys alone, in memory that follows the limit. */
export class Newest {
  private readonly top: Top<Place>;
  private byWhole = new Map<string, Place>();
  private bytes = 0;

  constructor(
    limit: number,
    private readonly memory: Allowance
  ) {
    this.top = new Top(limit, newestFirst);
  }

  /** Nothing older can be among them. */
  get oldestMs(): number {
    return this.top.cutoff?.ms ?? -Infinity;
  }

  addRows({ first, times, parts }: ResultBlock, rows: Int32Array, combine: boolean): void {
    // Later rows are mostly newer, and the sooner those come, the fewer others are looked at.
    for (let at = rows.length - 1; at >= 0; at--) {
      const row = rows[at] as number;
      const [ms, nanos] = [times.ms[row] as number, times.nanos[row] as number];
      if (ms < this.oldestMs) {
        continue;
      }
      const number = first + row;
      this.add(
        combine && parts?.has(row)
          ? { ms, nanos, number: 0, key: parts.key(row), period: parts.period(row), parts: [number] }
          : { ms, nanos, number, key: '', period: '', parts: [number] }
      );
    }
  }

  addWhole({ time, part }: StreamResult, parts: number[]): void {
    const times = new Times(1);
    times.set(0, time);
    const [ms = 0, nanos = 0, first = 0] = [times.ms[0], times.nanos[0], parts[0]];
    this.add({ ms, nanos, number: part ? 0 : first, key: part?.key ?? '', period: String(first), parts });
  }

  /** The numbers of each one's parts. */
  wholes(): number[][] {
    return this.top.items().map(({ parts }) => parts.sort((one, other) => one - other));
  }

  private add(place: Place): void {
    const { top } = this;
    const { cutoff } = top;
    if (cutoff && newestFirst(place, cutoff) > 0) {
      return;
    }
    const known = place.number === 0 ? this.byWhole.get(nameOf(place)) : undefined;
    this.hold(this.bytes + (known ? PART_BYTES : bytesOf(place)));
    if (known) {
      known.parts.push(...place.parts);
      return;
    }
    if (place.number === 0) {
      this.byWhole.set(nameOf(place), place);
    }
    top.offer(place);
    if (top.cutoff !== cutoff) {
      const kept = top.items();
      this.byWhole = new Map(kept.filter(({ number }) => number === 0).map((each) => [nameOf(each), each]));
      this.hold(kept.reduce((sum, each) => sum + bytesOf(each), 0));
    }
  }

  private hold(bytes: number): void {
    this.memory.give(this.bytes);
    this.memory.take((this.bytes = bytes));
  }
}

function nameOf({ period, key }: Place): string {
  return `${period} ${key}`;
}
