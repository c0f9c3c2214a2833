/** Keeps the first `limit` of many items in an order, in memory that follows the limit. */
export class Top<Item> {
  /** How many were offered. */
  total = 0;
  /** Once set, only an item that comes before it can be kept, so a caller need not make any other. */
  cutoff: Item | undefined;
  private kept: Item[] = [];

  constructor(
    private readonly limit: number,
    private readonly compare: (one: Item, other: Item) => number
  ) {}

  offer(item: Item): void {
    this.total++;
    if (this.cutoff === undefined || this.compare(item, this.cutoff) < 0) {
      if (this.kept.push(item) >= 2 * this.limit) {
        this.cutoff = this.items().at(-1);
      }
    }
  }

  /** In order; of equal items, the one offered first. */
  items(): Item[] {
    this.kept = this.kept.sort(this.compare).slice(0, this.limit);
    return this.kept;
  }
}
