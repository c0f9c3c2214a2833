interface Timed {
  readonly id: number;
  timerIndex: number;
}

/** A binary heap by time and then id. Its members know their place, so that they can be moved and removed. */
export class Timers<Item extends Timed> {
  private readonly items: Item[] = [];
  private readonly times: number[] = [];

  get next(): Item | undefined {
    return this.items[0];
  }

  get nextMs(): number {
    return this.times[0] ?? Infinity;
  }

  /** Infinity cancels the item's timer. */
  set(item: Item, atMs: number): void {
    if (atMs !== Infinity) {
      this.settle(item.timerIndex < 0 ? this.items.length : item.timerIndex, item, atMs);
    } else if (item.timerIndex >= 0) {
      const last = this.items.pop() as Item;
      const lastMs = this.times.pop() as number;
      if (last !== item) {
        this.settle(item.timerIndex, last, lastMs);
      }
      item.timerIndex = -1;
    }
  }

  /** Moves the hole at `start` up or down to where the item belongs, and fills it. */
  private settle(start: number, item: Item, atMs: number): void {
    let hole = start;
    while (hole > 0 && !this.precedes((hole - 1) >> 1, item, atMs)) {
      hole = this.moveInto(hole, (hole - 1) >> 1);
    }
    for (let child = 2 * hole + 1; hole >= start && child < this.items.length; child = 2 * hole + 1) {
      const sibling = this.items[child + 1];
      if (sibling && !this.precedes(child, sibling, this.times[child + 1] as number)) {
        child += 1;
      }
      if (!this.precedes(child, item, atMs)) {
        break;
      }
      hole = this.moveInto(hole, child);
    }
    this.put(hole, item, atMs);
  }

  private precedes(index: number, item: Item, atMs: number): boolean {
    const timeMs = this.times[index] as number;
    return timeMs < atMs || (timeMs === atMs && (this.items[index] as Item).id < item.id);
  }

  private moveInto(hole: number, from: number): number {
    this.put(hole, this.items[from] as Item, this.times[from] as number);
    return from;
  }

  private put(index: number, item: Item, atMs: number): void {
    this.items[index] = item;
    this.times[index] = atMs;
    item.timerIndex = index;
  }
}
