import type { Allowance } from '../results/allowance';
import { withRoom } from '../state/growth';
import { firstAbove } from '../values/search';
import { textHash } from '../values/text-hash';

const SET_ENTRY_BYTES = 40;

/** Numbers in a typed array, which can be searched once all are in. */
export class NumberList {
  private numbers = new Float64Array(0);
  private length = 0;
  private isSorted = false;

  constructor(private readonly memory: Allowance) {}

  add(number: number): void {
    if (this.length === this.numbers.length) {
      this.memory.take(Math.max(8, this.numbers.byteLength));
      this.numbers = withRoom(this.numbers, this.length + 1);
    }
    this.numbers[this.length++] = number;
    this.isSorted = false;
  }

  sorted(): Float64Array {
    const numbers = this.numbers.subarray(0, this.length);
    if (!this.isSorted) {
      numbers.sort();
      this.isSorted = true;
    }
    return numbers;
  }

  has(number: number): boolean {
    const numbers = this.sorted();
    return numbers[firstAbove(numbers, number) - 1] === number;
  }
}

/**
 * The groups that may have several sessions or parts. It knows them by hashes, so now and then it takes a lone one for
 * shared, which only costs that one a shortcut.
 */
export class SharedGroups {
  private readonly seen: NumberList;
  private readonly shared = new Set<number>();
  private areAll = false;

  constructor(private readonly memory: Allowance) {
    this.seen = new NumberList(memory);
  }

  see(key: string): void {
    this.seen.add(textHash(key));
  }

  /** Follows the last `see`. */
  findRepeated(): void {
    const hashes = this.seen.sorted();
    hashes.forEach((hash, at) => at > 0 && hash === hashes[at - 1] && this.share(hash));
  }

  add(key: string): void {
    this.share(textHash(key));
  }

  addAll(): void {
    this.areAll = true;
  }

  has(key: string): boolean {
    return this.areAll || (this.shared.size > 0 && this.shared.has(textHash(key)));
  }

  private share(hash: number): void {
    if (!this.shared.has(hash)) {
      this.memory.take(SET_ENTRY_BYTES);
      this.shared.add(hash);
    }
  }
}
