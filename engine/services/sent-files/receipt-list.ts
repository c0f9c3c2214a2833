import type { Transaction } from '../../partition/transaction';
import type { Store } from '../../store/store';

/** Receipts are trimmed by their time, so these last until their owner is dropped. */
export const NEVER_MS = Number.MAX_SAFE_INTEGER;

/** The store, or a transaction, which also sees what it has yet to commit. */
export type Receipts = Pick<Store, 'receipt'>;

/** The first index from 0 at which `holds` is false, given that it is false from there on. It asks O(log n) times. */
export async function countWhile(holds: (index: number) => Promise<boolean>): Promise<number> {
  let [low, high] = [0, 0];
  while (await holds(high)) {
    [low, high] = [high + 1, 2 * high + 1];
  }
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    [low, high] = (await holds(middle)) ? [middle + 1, high] : [low, middle];
  }
  return low;
}

/**
 * An append-only list, kept as receipts because every engine of a cluster reads and writes those. If two engines
 * put the same index at once, the commit of one fails.
 */
export class ReceiptList<Item> {
  constructor(
    private readonly receipts: Receipts,
    private readonly stateId: string,
    private readonly name: string
  ) {}

  async at(index: number): Promise<Item | undefined> {
    const receipt = index < 0 ? undefined : await this.receipts.receipt(this.stateId, this.keyOf(index));
    return receipt && (JSON.parse(receipt.answer) as Item);
  }

  length(): Promise<number> {
    return countWhile(async (index) => (await this.receipts.receipt(this.stateId, this.keyOf(index))) !== undefined);
  }

  /** Newest first. */
  async last(count: number): Promise<Item[]> {
    const length = await this.length();
    const indexes = Array.from({ length: Math.min(count, length) }, (_, back) => length - 1 - back);
    return (await Promise.all(indexes.map((index) => this.at(index)))) as Item[];
  }

  put(transaction: Transaction, index: number, item: Item): void {
    transaction.putReceipt(this.stateId, this.keyOf(index), {
      digest: '',
      answer: JSON.stringify(item),
      atMs: NEVER_MS,
    });
  }

  /** No header can hold a line end, so no Idempotency-Key meets one of these. */
  private keyOf(index: number): string {
    return `${this.name}\n${index}`;
  }
}
