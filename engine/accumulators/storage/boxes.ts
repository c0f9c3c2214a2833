import type { Stored } from '../../values/stored';

const POINTER_BYTES = 8;

/** How a boxed value is logged, and what it takes in memory. */
export interface BoxCodec<Item> {
  save(item: Item): Stored;
  load(stored: Stored): Item;
  bytesOf(item: Item): number;
}

/** By slot, the immutable values that do not fit a double: long decimals, and text. Most slots have none. */
export class Boxes<Item> {
  count = 0;
  private items: Array<Item | undefined> = [];
  private itemBytes = 0;

  constructor(private readonly codec: BoxCodec<Item>) {}

  get bytes(): number {
    return this.itemBytes + POINTER_BYTES * this.items.length;
  }

  bytesOf(slot: number): number {
    const item = this.get(slot);
    return item === undefined ? 0 : this.codec.bytesOf(item);
  }

  get(slot: number): Item | undefined {
    return slot < this.items.length ? this.items[slot] : undefined;
  }

  set(slot: number, item: Item): void {
    this.count += this.get(slot) === undefined ? 1 : 0;
    this.itemBytes += this.codec.bytesOf(item) - this.bytesOf(slot);
    this.items[slot] = item;
  }

  delete(slot: number): void {
    if (this.get(slot) !== undefined) {
      this.itemBytes -= this.bytesOf(slot);
      this.items[slot] = undefined;
      if (--this.count === 0) {
        this.items = [];
      }
    }
  }

  /** For each of the slots that has a value, its place among them and the value. */
  copy(slots: Int32Array): Stored[] {
    const content: Stored[] = [];
    for (let place = 0; this.count > 0 && place < slots.length; place++) {
      const item = this.get(slots[place] as number);
      if (item !== undefined) {
        content.push(place, this.codec.save(item));
      }
    }
    return content;
  }

  replay(content: readonly Stored[], slots: Int32Array): void {
    for (let place = 0; this.count > 0 && place < slots.length; place++) {
      if ((slots[place] as number) >= 0) {
        this.delete(slots[place] as number);
      }
    }
    for (let at = 0; at < content.length; at += 2) {
      const slot = slots[content[at] as number] as number;
      if (slot >= 0) {
        this.set(slot, this.codec.load(content[at + 1] as Stored));
      }
    }
  }
}
