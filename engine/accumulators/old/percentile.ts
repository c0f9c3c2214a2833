import type { Stored } from '../../values/stored';
import { add, multiply, subtract } from '../../values/arithmetic';
import { toDouble } from '../../values/numbers';
import type { Numeric } from '../../values/value';

import type { Operation } from './operation';
import { readNumber } from './sums';

/** Up to this many different values are kept as they are. */
export const EXACT_VALUES = 256;

/** Each bucket is this much wider than the one before, so its middle is within 0.9 % of all that it holds. */
const LOG_GROWTH = Math.log(1.018);

/** The middle of a value's bucket. The buckets are the same everywhere, so distributions merge without loss. */
function bucketOf(value: number): number {
  const middle = Math.exp(Math.round(Math.log(Math.abs(value)) / LOG_GROWTH) * LOG_GROWTH);
  return Math.sign(value) * Math.min(middle, Number.MAX_VALUE);
}

/**
 * Counts values, and from some point on their logarithmic buckets, as DDSketch does. Only buckets that hold something
 * take room, so one stray 1e300 costs one entry.
 */
class Distribution {
  private counts = new Map<number, number>();
  private bucketed = false;
  private least = Infinity;
  private greatest = -Infinity;

  static load(stored: Stored): Distribution {
    const [bucketed, least, greatest, values, counts] = stored as [boolean, number, number, number[], number[]];
    const distribution = Object.assign(new Distribution(), { bucketed, least, greatest } as object);
    values.forEach((value, index) => distribution.counts.set(value, counts[index] ?? 0));
    return distribution;
  }

  save(): Stored {
    return [this.bucketed, this.least, this.greatest, [...this.counts.keys()], [...this.counts.values()]];
  }

  add(value: number): void {
    this.widen(value, value);
    this.count(value, 1);
  }

  merge(other: Distribution): void {
    if (other.bucketed && !this.bucketed) {
      this.bucket();
    }
    this.widen(other.least, other.greatest);
    other.counts.forEach((count, value) => this.count(value, count));
  }

  /** Interpolates between the two nearest ranks, as spreadsheets and SQL's percentile_cont do. */
  percentile(p: number): Numeric {
    const sorted = [...this.counts].sort(([a], [b]) => a - b);
    const lastRank = sorted.reduce((total, [, count]) => total + count, -1);
    const position = toDouble(multiply(multiply(p, 0.01), lastRank));
    const rank = Math.floor(position);
    const below = this.atRank(sorted, rank, lastRank);
    const above = this.atRank(sorted, rank + 1, lastRank);
    return toDouble(add(below, multiply(subtract(above, below), subtract(position, rank))));
  }

  private atRank(sorted: ReadonlyArray<[number, number]>, rank: number, lastRank: number): number {
    if (rank === 0 || rank >= lastRank) {
      return rank === 0 ? this.least : this.greatest;
    }
    let seen = 0;
    const [value = 0] = sorted.find(([, count]) => (seen += count) > rank) ?? [];
    // Digits beyond these would only show where the bucket's middle happens to lie.
    return this.bucketed ? Math.min(Math.max(Number(value.toPrecision(5)), this.least), this.greatest) : value;
  }

  private widen(least: number, greatest: number): void {
    this.least = Math.min(this.least, least);
    this.greatest = Math.max(this.greatest, greatest);
  }

  private count(value: number, count: number): void {
    const key = this.bucketed ? bucketOf(value) : value;
    this.counts.set(key, (this.counts.get(key) ?? 0) + count);
    if (!this.bucketed && this.counts.size > EXACT_VALUES) {
      this.bucket();
    }
  }

  private bucket(): void {
    const exact = this.counts;
    this.counts = new Map();
    this.bucketed = true;
    exact.forEach((count, value) => this.count(value, count));
  }
}

export const percentile: Operation<number> = {
  empty: [null],
  boxed: { save: (slot) => (slot as Distribution).save(), load: Distribution.load },
  read: (value, source) => toDouble(readNumber(value, source)),
  add: (states, at, value) => ((states[at] ??= new Distribution()) as Distribution).add(value),
  merge(into, at, from, fromAt) {
    if (from[fromAt] !== null) {
      ((into[at] ??= new Distribution()) as Distribution).merge(from[fromAt] as Distribution);
    }
  },
  result: (states, at, { p = 50 }) => (states[at] as Distribution | null)?.percentile(p) ?? null,
};
