import { withRoom } from '../state/growth';

import type { ResultBlock } from './block/block';
import { ANY_GROUP, type Replacements, splitKey } from './block/replacements';

/** Keys whose serials lie this close share a page of the array. */
const PAGE = 8;

const PAGE_BYTES = 40;
const STEM_BYTES = 300;
const TIME_BYTES = 60;
const VERDICT_BYTES = 200;

const GROUP_BITS = 2 ** 18;

const KEY = 'meta.key';

type Pages = Map<number, number>;

/** For each result that some replacements speak of, the number of its last revision. */
export class RevisionIndex {
  private readonly pagesByStem = new Map<string, Pages>();
  private lastNumbers = new Float64Array(0);
  private pageCount = 0;
  private stemBytes = 0;
  /** The times of the replaced revisions, and whether all of those have their group in `groupBits`. */
  private readonly times = new Map<number, boolean>();
  /** Rules out most first revisions without a look at their JSON, which alone has their keys. */
  private groupBits: Int32Array | undefined;
  /** By a block's last number, a bit for each of its rows that has been replaced. Reads pass most blocks again. */
  private readonly verdicts = new Map<number, { first: number; bits: Int32Array }>();
  private verdictBytes = 0;

  get bytes(): number {
    const arrays = this.lastNumbers.byteLength + (this.groupBits?.byteLength ?? 0);
    return arrays + PAGE_BYTES * this.pageCount + this.stemBytes + TIME_BYTES * this.times.size + this.verdictBytes;
  }

  /** Takes those that replace a revision from `fromMs` to `toMs`. Blocks come in order; `first` numbers row 0. */
  add(replacements: Replacements, first: number, fromMs: number, toMs: number): void {
    const { rows, stems, stem, serials, earlierMs, groups } = replacements;
    const groupBits = (this.groupBits ??= new Int32Array(GROUP_BITS / 32));
    for (let at = 0; at < rows.length; at++) {
      const [ms, group] = [earlierMs[at] as number, groups[at] as number];
      if (ms >= fromMs && ms <= toMs) {
        const place = this.claim(stems[stem[at] as number] as string, serials[at] as number);
        this.lastNumbers[place] = first + (rows[at] as number);
        this.times.set(ms, group !== ANY_GROUP && (this.times.get(ms) ?? true));
        setBit(groupBits, bitOf(ms, group));
      }
    }
    this.verdicts.clear();
    this.verdictBytes = 0;
  }

  /** 0 if it knows of no replacement. */
  private lastNumberOf(stem: string, serial: number): number {
    const page = this.pagesByStem.get(stem)?.get(Math.floor(serial / PAGE));
    return page === undefined ? 0 : (this.lastNumbers[page * PAGE + (serial % PAGE)] as number);
  }

  /** Those of the rows that are the last revision of their results. */
  latestOf(block: ResultBlock, rows: Int32Array): Int32Array {
    if (rows.length === 0 || this.pageCount === 0) {
      return rows;
    }
    let verdict = this.verdicts.get(block.last);
    // Retention may have shortened the block.
    if (verdict?.first !== block.first) {
      this.verdicts.set(block.last, (verdict = { first: block.first, bits: this.replacedIn(block) }));
      this.verdictBytes += VERDICT_BYTES + verdict.bits.byteLength;
    }
    const { bits } = verdict;
    return rows.filter((row) => !hasBit(bits, row));
  }

  /** The rows whose results have a revision above a number that lies past the block. */
  revisedAbove(block: ResultBlock, number: number): Int32Array {
    const rows: number[] = [];
    this.eachRevised(block, (row, last) => last > number && rows.push(row));
    return Int32Array.from(rows);
  }

  private replacedIn(block: ResultBlock): Int32Array {
    const bits = new Int32Array(Math.ceil(block.length / 32));
    this.eachRevised(block, (row, last) => last > block.first + row && setBit(bits, row));
    return bits;
  }

  /** Visits at least the rows whose results it knows, each with `lastNumberOf` its key. */
  private eachRevised(block: ResultBlock, visit: (row: number, last: number) => void): void {
    const { length, replacements } = block;
    for (let row = 0, at = 0; row < length; row++) {
      if (replacements?.rows[at] === row) {
        const { stems, stem, serials } = replacements;
        visit(row, this.lastNumberOf(stems[stem[at] as number] as string, serials[at++] as number));
      } else if (this.mayHave(block, row) && block.isKept(row)) {
        const key = block.column(KEY).value(row);
        visit(row, typeof key === 'string' ? this.lastNumberOf(...splitKey(key)) : 0);
      }
    }
  }

  private mayHave({ times, parts }: ResultBlock, row: number): boolean {
    const ms = times.ms[row] as number;
    const hasGroups = this.times.get(ms);
    return hasGroups && parts?.has(row)
      ? hasBit(this.groupBits as Int32Array, bitOf(ms, parts.keyHash(row)))
      : hasGroups !== undefined;
  }

  /** The key's place in `lastNumbers`. */
  private claim(stem: string, serial: number): number {
    let pages = this.pagesByStem.get(stem);
    if (!pages) {
      this.pagesByStem.set(stem, (pages = new Map()));
      this.stemBytes += STEM_BYTES + 2 * stem.length;
    }
    let page = pages.get(Math.floor(serial / PAGE));
    if (page === undefined) {
      pages.set(Math.floor(serial / PAGE), (page = this.pageCount++));
      this.lastNumbers = withRoom(this.lastNumbers, this.pageCount * PAGE);
    }
    return page * PAGE + (serial % PAGE);
  }
}

function bitOf(ms: number, group: number): number {
  return (group ^ (Math.imul(ms, 0x9e3779b1) >>> 14)) & (GROUP_BITS - 1);
}

function setBit(bits: Int32Array, bit: number): void {
  (bits[bit >>> 5] as number) |= 1 << bit;
}

function hasBit(bits: Int32Array, bit: number): boolean {
  return ((bits[bit >>> 5] as number) & (1 << bit)) !== 0;
}
