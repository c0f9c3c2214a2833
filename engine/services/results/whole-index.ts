import type { ResultBlock, ResultRows } from '../../results/block/block';
import { type TimeRange, rangeOf } from '../../results/filter';
import { firstAbove } from '../../values/search';

const WHOLE_BYTES = 110;
const PART_BYTES = 30;
const PERIOD_BYTES = 400;

/** What it reads of a stream's stored results. */
interface Source {
  readonly end: number;
  has(number: number): Promise<boolean>;
  scan(range: TimeRange, after: number, upTo?: number): AsyncIterable<ResultRows>;
}

/** Leaves out rows whose wholes are of no interest. */
type Preselect = (found: ResultRows) => Int32Array;

/** Hears of the memory that an index gains. */
type Take = (bytes: number) => void;

/**
 * Where the parts lie of the wholes that one stretch of a stream's results belongs to. Finding them reads the keys of
 * all results of the same times, so it is done for many pages at once.
 */
export class WholeIndex {
  /** For each whole, the number of its first part in the stretch. Ascending. */
  readonly numbers: number[] = [];
  /** The stretch holds the results above `after`, up to this. */
  upTo: number;
  bytes = 0;
  /** How many results it has looked through for parts. */
  searched = 0;
  /** The lowest number of any part that it knows. */
  private oldest = Infinity;
  private readonly byPeriod = new Map<string, Map<string, number>>();
  /** All parts of the wholes that have several, by their places in `numbers`. */
  private readonly parts = new Map<number, number[]>();
  /** Of its keys. The bits rule most others out without a wait for memory, and the set nearly all the rest. */
  private readonly hashes = new Set<number>();
  private hashBits = new Int32Array(0);
  private searchedUpTo = 0;
  private fromMs = Infinity;
  private toMs = -Infinity;

  private constructor(readonly after: number) {
    this.upTo = after;
  }

  /** The stretch ends with the block that takes it to so many wholes or bytes, or else at `upTo`. */
  static async of(
    stored: Source,
    range: TimeRange,
    select: Preselect,
    { after, upTo, wholes, bytes }: Record<'after' | 'upTo' | 'wholes' | 'bytes', number>,
    take: Take
  ): Promise<WholeIndex> {
    const index = new WholeIndex(after);
    index.upTo = upTo;
    for await (const found of stored.scan(range, after, upTo)) {
      index.grow(take, () => index.addWholes(found.block, select(found)));
      if (index.numbers.length >= wholes || index.bytes >= bytes) {
        index.upTo = Math.min(found.block.last, upTo);
        break;
      }
    }
    index.setHashBits();
    return index;
  }

  /** Retention drops the oldest results, and a whole then stands where its next part does. */
  async isOutdated(stored: Source): Promise<boolean> {
    return this.oldest < Infinity && !(await stored.has(this.oldest));
  }

  /** Looks for parts among the results that it has not yet seen. Several reads may do so at once. */
  async catchUp(stored: Source, take: Take): Promise<void> {
    const { fromMs, toMs } = this;
    if (this.byPeriod.size > 0 && this.searchedUpTo < stored.end) {
      for await (const { block, rows } of stored.scan(rangeOf(fromMs, toMs + 1), this.searchedUpTo)) {
        if (block.first > this.searchedUpTo) {
          this.searchedUpTo = block.last;
          this.searched += block.length;
          this.grow(take, () => this.addParts(block, rows));
        }
      }
    }
    this.searchedUpTo = Math.max(this.searchedUpTo, stored.end);
  }

  /** The numbers of a whole's parts up to `end`, ascending; undefined if it began before the stretch. */
  partsAt(place: number, end: number): number[] | undefined {
    const parts = this.parts.get(place);
    if (!parts) {
      return [this.numbers[place] as number];
    }
    return (parts[0] as number) > this.after ? parts.filter((number) => number <= end) : undefined;
  }

  /** The place of the first whole that stands after a number. */
  placeAfter(number: number): number {
    return firstAbove(this.numbers, number);
  }

  private grow(take: Take, add: () => void): void {
    const before = this.bytes;
    add();
    take(this.bytes - before);
  }

  private addWholes({ first, parts, times }: ResultBlock, rows: Int32Array): void {
    for (const row of rows) {
      if (parts?.has(row)) {
        const [keys, key] = [this.keysOf(parts.period(row)), parts.key(row)];
        if (keys.has(key)) {
          continue;
        }
        keys.set(key, this.numbers.length);
        this.hashes.add(parts.keyHash(row));
        this.bytes += WHOLE_BYTES + key.length;
        this.fromMs = Math.min(this.fromMs, times.ms[row] as number);
        this.toMs = Math.max(this.toMs, times.ms[row] as number);
      }
      this.numbers.push(first + row);
      this.bytes += PART_BYTES;
    }
  }

  private keysOf(period: string): Map<string, number> {
    let keys = this.byPeriod.get(period);
    if (!keys) {
      this.byPeriod.set(period, (keys = new Map()));
      this.bytes += PERIOD_BYTES;
    }
    return keys;
  }

  private addParts({ first, parts }: ResultBlock, rows: Int32Array): void {
    for (let at = 0; parts && at < rows.length; at++) {
      const row = rows[at] as number;
      const place =
        parts.has(row) && this.mayHave(parts.keyHash(row))
          ? this.byPeriod.get(parts.period(row))?.get(parts.key(row))
          : undefined;
      if (place !== undefined) {
        this.addPart(place, first + row);
      }
    }
  }

  private mayHave(hash: number): boolean {
    const { hashBits } = this;
    return ((hashBits[(hash >>> 5) & (hashBits.length - 1)] as number) & (1 << hash)) !== 0 && this.hashes.has(hash);
  }

  private setHashBits(): void {
    const bits = (this.hashBits = new Int32Array(2 ** Math.ceil(Math.log2(1 + this.hashes.size / 2))));
    this.hashes.forEach((hash) => ((bits[(hash >>> 5) & (bits.length - 1)] as number) |= 1 << hash));
  }

  private addPart(place: number, number: number): void {
    const [own, parts] = [this.numbers[place] as number, this.parts.get(place)];
    this.oldest = Math.min(this.oldest, number);
    // Of a whole that began before the stretch, one part tells as much as all.
    if (parts && (parts[0] as number) > this.after) {
      parts.push(number);
      this.bytes += PART_BYTES;
    } else if (!parts && number !== own) {
      this.parts.set(place, number < own ? [number] : [own, number]);
      this.bytes += WHOLE_BYTES;
    }
  }
}
