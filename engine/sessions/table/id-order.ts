import { withRoom } from '../../state/growth';

import { NO_SLOT, type SessionRows } from './rows';

/** The slots of a table in order of id. A closed session keeps its place until half of all are closed. */
export class IdOrder {
  private ids = new Float64Array(0);
  private slots = new Int32Array(0);
  /** The places in use, of which those up to `sorted` are in order. Only an undo or a replay adds any out of order. */
  private start = 0;
  private sorted = 0;
  private end = 0;

  constructor(private readonly rows: SessionRows) {}

  get bytes(): number {
    return 12 * this.end;
  }

  add(id: number, slot: number): void {
    if (this.end >= this.ids.length) {
      this.makeRoom();
    }
    const { end } = this;
    this.ids[end] = id;
    this.slots[end] = slot;
    this.sorted += Number(this.sorted === end && (end === this.start || (this.ids[end - 1] as number) < id));
    this.end += 1;
  }

  slotOf(id: number): number {
    const place = this.placeOf(id);
    return place < this.end && this.ids[place] === id && this.isOpen(place) ? (this.slots[place] as number) : NO_SLOT;
  }

  /** The open slots of the first `limit` ids from `firstId` to `lastId`. */
  slotsFrom(firstId: number, lastId: number, limit: number): Int32Array {
    const found = new Int32Array(Math.min(limit, this.rows.size));
    let count = 0;
    for (
      let at = this.placeOf(firstId);
      at < this.end && count < found.length && (this.ids[at] as number) <= lastId;
      at++
    ) {
      if (this.isOpen(at)) {
        found[count++] = this.slots[at] as number;
      }
    }
    return found.subarray(0, count);
  }

  /** The slots of the lowest and the highest id, if there are any. */
  get ends(): [first: number, last: number] | undefined {
    this.sort();
    while (this.start < this.end && !this.isOpen(this.start)) {
      this.start++;
    }
    while (this.start < this.end && !this.isOpen(this.end - 1)) {
      this.sorted = --this.end;
    }
    return this.start < this.end ? [this.slots[this.start] as number, this.slots[this.end - 1] as number] : undefined;
  }

  private isOpen(place: number): boolean {
    return this.rows.idAt(this.slots[place] as number) === this.ids[place];
  }

  /** The first place whose id is no lower. */
  private placeOf(id: number): number {
    this.sort();
    let [low, high] = [this.start, this.end];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.ids[middle] as number) < id) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private makeRoom(): void {
    if (this.end > 2 * this.rows.size) {
      this.sort();
      this.keepOpen(this.start, 0);
      this.start = 0;
    }
    this.ids = withRoom(this.ids, this.end + 1);
    this.slots = withRoom(this.slots, this.end + 1);
  }

  /** Moves the open sessions from one place on down to another. One that was deleted and undone may stand twice. */
  private keepOpen(from: number, to: number): void {
    const { ids, slots } = this;
    let end = to;
    for (let at = from; at < this.end; at++) {
      if (this.isOpen(at) && (end === to || ids[end - 1] !== ids[at])) {
        ids[end] = ids[at] as number;
        slots[end++] = slots[at] as number;
      }
    }
    this.sorted = this.end = end;
  }

  /** Merges those that came out of order in from the back, so that what lies before them is not touched. */
  private sort(): void {
    const { ids, slots, start, sorted, end } = this;
    if (sorted === end) {
      return;
    }
    const [lateIds, lateSlots] = [ids.slice(sorted, end), slots.slice(sorted, end)];
    const order = Array.from(lateIds.keys()).sort(
      (one, other) => (lateIds[one] as number) - (lateIds[other] as number)
    );
    let [from, to] = [sorted, end];
    for (const late of order.reverse()) {
      while (from > start && (ids[from - 1] as number) >= (lateIds[late] as number)) {
        ids[--to] = ids[--from] as number;
        slots[to] = slots[from] as number;
      }
      ids[--to] = lateIds[late] as number;
      slots[to] = lateSlots[late] as number;
    }
    this.keepOpen(from, from);
  }
}
