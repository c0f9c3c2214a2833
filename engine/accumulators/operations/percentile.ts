import { type Column, Kind } from '../../batch/column';
import { add, multiply, subtract } from '../../values/arithmetic';
import { toDouble } from '../../values/numbers';
import { POWERS } from '../../values/scaled';
import type { Stored } from '../../values/stored';
import type { Numeric, Value } from '../../values/value';
import { numberReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import type { Cells } from '../storage/cells';
import { Header, type KeySets } from '../storage/key-sets';
import { savedList, savedNumber } from '../storage/saved';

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

/** A key of eight bytes, which begins at word 1 so that its double is aligned. */
const KEY = Int32Array.of(0, 8, 0, 0);
const KEY_DOUBLES = new Float64Array(KEY.buffer);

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
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      if (kinds[row] === Kind.number) {
        const value = (units[row] as number) / (POWERS[scales[row] as number] as number);
        this.widen(slot, value, value);
        this.count(slot, value, 1);
      } else {
        this.add(slot, values.value(row) as Numeric);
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
    const [values, counts] = this.entriesOf(slot);
    const sorted = Float64Array.from(values).sort();
    const lastRank = counts.reduce((total, count) => total + count, -1);
    const position = toDouble(multiply(this.fraction, lastRank));
    const rank = Math.floor(position);
    const below = this.atRank(slot, sorted, rank, lastRank);
    const above = this.atRank(slot, sorted, rank + 1, lastRank);
    return toDouble(add(below, multiply(subtract(above, below), subtract(position, rank))));
  }

  private atRank(slot: number, sorted: Float64Array, rank: number, lastRank: number): number {
    const [least, greatest] = [this.bound(slot, 0), this.bound(slot, 1)];
    if (rank === 0 || rank >= lastRank) {
      return rank === 0 ? least : greatest;
    }
    let value = 0;
    for (let index = 0, seen = 0; seen <= rank; index++) {
      value = KEY_DOUBLES[1] = sorted[index] as number;
      seen += this.counts.countAt(slot, this.counts.find(slot, KEY, 1, false));
    }
    // Digits beyond these would only show where the bucket's middle happens to lie.
    return this.isBucketed(slot) ? Math.min(Math.max(Number(value.toPrecision(5)), least), greatest) : value;
  }

  private distributionOf(slot: number): Stored {
    return this.counts.sizeOf(slot) === 0
      ? null
      : [this.isBucketed(slot), this.bound(slot, 0), this.bound(slot, 1), ...this.entriesOf(slot)];
  }

  private entriesOf(slot: number): [values: number[], counts: number[]] {
    const sets = this.counts;
    const [values, counts]: [number[], number[]] = [[], []];
    for (let entry = 0; entry < sets.get(slot, Header.used); entry = sets.next(slot, entry)) {
      values.push(sets.pageOf(slot).view.getFloat64(4 * (sets.startOf(slot) + entry + 1), true));
      counts.push(sets.countAt(slot, entry));
    }
    return [values, counts];
  }

  private isBucketed(slot: number): boolean {
    return this.counts.get(slot, Header.generation) === BUCKETED;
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

  private count(slot: number, value: number, count: number): void {
    const isBucketed = this.isBucketed(slot);
    // Adding 0 turns -0 into 0.
    KEY_DOUBLES[1] = (isBucketed ? bucketOf(value) : value) + 0;
    this.counts.increase(slot, KEY, 1, count);
    if (!isBucketed && this.counts.sizeOf(slot) > EXACT_VALUES) {
      this.bucket(slot);
    }
  }

  private bucket(slot: number): void {
    const [values, counts] = this.entriesOf(slot);
    this.counts.clear(slot, BUCKETED);
    values.forEach((value, index) => this.count(slot, value, counts[index] as number));
  }
}

export const percentile: Operation<Numeric, Column> = {
  savedLength: 1,
  reader: numberReader,
  create: (cells, { p = 50 }) => new Percentile(cells, p),
};
