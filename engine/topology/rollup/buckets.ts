import type { Sliced } from '../sliced';

import type { Bucket, Cell } from './cell';
import type { Graph } from './graph';

/** At worst a changed leaf has this many neighbours added up again, however many its parent holds. */
const BUCKET_SIZE = 32;

/** With its list of leaves, whose spare room grows in steps of 16. */
const BUCKET_BYTES = 380;
export const LEAF_LINK_BYTES = 16;

/** Which cell each leaf is in, by its slot. */
export class Buckets {
  leafCount = 0;
  /** Their subtotals no longer match their leaves. */
  readonly outdated = new Set<Bucket>();
  private readonly bySlot: Array<Bucket | undefined> = [];
  private count = 0;

  constructor(private readonly graph: Graph) {}

  get bytes(): number {
    return BUCKET_BYTES * this.count + LEAF_LINK_BYTES * this.bySlot.length;
  }

  /** Every slot is below this. */
  get end(): number {
    return this.bySlot.length;
  }

  of(slot: number): Bucket | undefined {
    return this.bySlot[slot];
  }

  *slots(): Generator<number> {
    for (let slot = 0; slot < this.bySlot.length; slot++) {
      if (this.bySlot[slot]) {
        yield slot;
      }
    }
  }

  /** The leaf is in no bucket. It is the caller's to add to the bucket's subtotal. */
  put(slot: number, cell: Cell): void {
    const bucket = this.withRoom(cell);
    while (this.bySlot.length < slot) {
      this.bySlot.push(undefined);
    }
    this.bySlot[slot] = bucket;
    bucket.leaves.push(slot);
    this.leafCount += 1;
    if (!cell.needsSum) {
      this.graph.touch(cell);
    }
  }

  drop(slot: number): void {
    const bucket = this.bySlot[slot];
    if (!bucket) {
      return;
    }
    const { leaves, cell } = bucket;
    this.bySlot[slot] = undefined;
    this.leafCount -= 1;
    leaves.splice(leaves.indexOf(slot), 1);
    this.outdate(bucket);
    if (leaves.length === 0) {
      cell.buckets.splice(cell.buckets.indexOf(bucket), 1);
      this.outdated.delete(bucket);
      bucket.subtotal.release();
      this.graph.setDisputed(bucket, undefined);
      this.count -= 1;
    }
  }

  outdate(bucket: Bucket): void {
    this.outdated.add(bucket);
    this.graph.touch(bucket.cell);
  }

  *outdateBelow(tops: Iterable<Cell>): Sliced {
    const cells = new Set(tops);
    for (const { children, buckets } of cells) {
      children.forEach((child) => cells.add(child));
      buckets.forEach((bucket) => this.outdate(bucket));
      yield 1 + buckets.length;
    }
  }

  private withRoom(cell: Cell): Bucket {
    const { buckets } = cell;
    const last = buckets[buckets.length - 1];
    if (last && last.leaves.length < BUCKET_SIZE) {
      return last;
    }
    const bucket = { cell, leaves: [], subtotal: this.graph.subtotals.create(), disputedIn: undefined };
    // An array that is pushed onto gets room for 16 more, and most cells never have a second bucket.
    if (last) {
      buckets.push(bucket);
    } else {
      cell.buckets = [bucket];
    }
    this.count += 1;
    return bucket;
  }
}
