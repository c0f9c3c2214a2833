import { firstRows } from '../../../batch/batch';
import { type Column, Kind } from '../../../batch/column';
import { add, multiply, subtract } from '../../../values/arithmetic';
import { toDouble } from '../../../values/numbers';
import { POWERS } from '../../../values/scaled';
import type { Stored } from '../../../values/stored';
import type { Numeric, Value } from '../../../values/value';
import { numberReader } from '../../inputs/numbers';
import type { Accumulator, Operation } from '../../operation';
import type { Cells } from '../../storage/cells';
import type { KeySets } from '../../storage/key-sets';
import { PREFETCHED, prefetchKeys, type RowKeys } from '../../storage/prefetch';
import { savedList, savedNumber } from '../../storage/saved';
import { SetHeader } from '../../storage/set-header';

import { selectRank } from './select-rank';

/** Up to this many different values are kept as they are. */
export const EXACT_VALUES = 256;

/** Each bucket is this much wider than the one before, so its middle is within 0.9 % of all that it holds. */
const LOG_GROWTH = Math.log(1.018);

/** The generation of a set whose keys are buckets. */
const BUCKETED = 1;

/** The middle of a value's bucket. The buckets are the same everywhere, so distributions merge without loss. */
function bucketOf(value: number): number {
  const middle = Math.exp(Math.round(Math.log(Math.abs(value)) / LOG_GROWTH) * LOG_GROWTH);
  return Math.sign(value) * Math.min(middle, Number.MAX_VALUE);
}

/** A key is the two words of a double. These are the keys of the rows in hand, and then a single one. */
const DOUBLES = new Float64Array(PREFETCHED + 1);
const KEYS: RowKeys = {
  words: new Int32Array(DOUBLES.buffer),
  starts: Int32Array.from(DOUBLES, (_, key) => 2 * key),
  ends: Int32Array.from(DOUBLES, (_, key) => 2 * key + 2),
};
const IN_HAND = firstRows(PREFETCHED);
const SLOTS = new Int32Array(PREFETCHED);
const SINGLE = PREFETCHED;

/** For each row in hand, whether its key is a bucket already. */
const IS_BUCKET = new Uint8Array(PREFETCHED);

/**
 * Counts values, and from some point on their logarithmic buckets, as DDSketch does. Only buckets that hold something
 * take room, so one stray 1e300 costs one entry. Its cells are the least and the greatest value. Saved as null, or a
 * list: whether it has buckets, those two, the values, and their counts.
 */
class Percentile implements Accumulator<Numeric, Column> {
  private readonly at: number;
  private readonly counts: KeySets;
  private readonly fraction: Numeric;

  constructor(
    private readonly cells: Cells,
    p: number
  ) {
    this.at = cells.claim(Infinity, -Infinity);
    this.counts = cells.claimSets(true);
    this.fraction = multiply(p, 0.01);
  }

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    const { kinds, units, scales } = values;
    for (let first = from; first < to; first += PREFETCHED) {
      const count = Math.min(to - first, PREFETCHED);
      for (let at = 0; at < count; at++) {
        const row = rows[first + at] as number;
        const slot = (SLOTS[at] = slots[first + at] as number);
        const value =
          kinds[row] === Kind.number
            ? (units[row] as number) / (POWERS[scales[row] as number] as number)
            : toDouble(values.value(row) as Numeric);
        this.widen(slot, value, value);
        IS_BUCKET[at] = this.isBucketed(slot) ? 1 : 0;
        this.setKey(at, slot, value);
      }
      const hashes = prefetchKeys(this.counts, KEYS, IN_HAND, SLOTS, 0, count);
      for (let at = 0; at < count; at++) {
        const slot = slots[first + at] as number;
        if (IS_BUCKET[at] === 0 && this.isBucketed(slot)) {
          this.count(slot, DOUBLES[at] as number, 1);
        } else {
          this.countKey(at, slot, 1, hashes[at]);
        }
      }
    }
  }

  add(slot: number, value: Numeric): void {
    const double = toDouble(value);
    this.widen(slot, double, double);
    this.count(slot, double, 1);
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.mergeSaved(slot, [other.distributionOf(otherSlot)], 0);
  }

  save(slot: number, into: Stored[]): void {
    into.push(this.distributionOf(slot));
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    if (saved[at] !== null) {
      const [isBucketed, least, greatest, values, counts] = savedList(saved[at]);
      if (isBucketed && !this.isBucketed(slot)) {
        this.bucket(slot);
      }
      this.widen(slot, savedNumber(least), savedNumber(greatest));
      savedList(values).forEach((value, index) =>
        this.count(slot, savedNumber(value), savedNumber(savedList(counts)[index]))
      );
    }
  }

  /** Interpolates between the two nearest ranks, as spreadsheets and SQL's percentile_cont do. */
  result(slot: number): Value {
    if (this.counts.sizeOf(slot) === 0) {
      return null;
    }
    const { values, counts } = this.entriesOf(slot);
    const lastRank = counts.reduce((total, count) => total + count, -1);
    const position = toDouble(multiply(this.fraction, lastRank));
    const rank = Math.floor(position);
    const below = this.atRank(slot, values, counts, rank, lastRank);
    const above = this.atRank(slot, values, counts, rank + 1, lastRank);
    return toDouble(add(below, multiply(subtract(above, below), subtract(position, rank))));
  }

  private atRank(slot: number, values: number[], counts: number[], rank: number, lastRank: number): number {
    const least = this.bound(slot, 0);
    const greatest = this.bound(slot, 1);
    if (rank === 0 || rank >= lastRank) {
      return rank === 0 ? least : greatest;
    }
    const value = selectRank(values, counts, rank);
    // Digits beyond these would only show where the bucket's middle happens to lie.
    return this.isBucketed(slot) ? Math.min(Math.max(Number(value.toPrecision(5)), least), greatest) : value;
  }

  private distributionOf(slot: number): Stored {
    const { values, counts } = this.entriesOf(slot);
    return values.length === 0
      ? null
      : [this.isBucketed(slot), this.bound(slot, 0), this.bound(slot, 1), values, counts];
  }

  private entriesOf(slot: number): { values: number[]; counts: number[] } {
    const sets = this.counts;
    const values = new Array<number>(sets.sizeOf(slot));
    const counts = new Array<number>(values.length);
    for (let index = 0, entry = 0; index < values.length; index++, entry = sets.next(slot, entry)) {
      values[index] = sets.pageOf(slot).view.getFloat64(4 * (sets.startOf(slot) + entry + 1), true);
      counts[index] = sets.countAt(slot, entry);
    }
    return { values, counts };
  }

  private isBucketed(slot: number): boolean {
    return this.counts.get(slot, SetHeader.generation) === BUCKETED;
  }

  private bound(slot: number, offset: number): number {
    return this.cells.numbers[slot * this.cells.width + this.at + offset] as number;
  }

  private widen(slot: number, least: number, greatest: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    numbers[at] = Math.min(numbers[at] as number, least);
    numbers[at + 1] = Math.max(numbers[at + 1] as number, greatest);
  }

  private setKey(key: number, slot: number, value: number): void {
    // Adding 0 turns -0 into 0.
    DOUBLES[key] = (this.isBucketed(slot) ? bucketOf(value) : value) + 0;
  }

  private countKey(key: number, slot: number, count: number, hash?: number): void {
    this.counts.increase(slot, KEYS.words, 2 * key, 2 * key + 2, count, hash);
    if (this.counts.sizeOf(slot) > EXACT_VALUES && !this.isBucketed(slot)) {
      this.bucket(slot);
    }
  }

  private count(slot: number, value: number, count: number): void {
    this.setKey(SINGLE, slot, value);
    this.countKey(SINGLE, slot, count);
  }

  private bucket(slot: number): void {
    const { values, counts } = this.entriesOf(slot);
    this.counts.clear(slot, BUCKETED);
    values.forEach((value, index) => this.count(slot, value, counts[index] as number));
  }
}

export const percentile: Operation<Numeric, Column> = {
  savedLength: 1,
  reader: numberReader,
  create: (cells, { p = 50 }) => new Percentile(cells, p),
};
