import { withRoom } from './growth';

/** What a timer is for. One that `isSet` no longer vouches for has been moved or cancelled. */
export interface TimerOwner {
  isSet(slot: number, id: number, atMs: number): boolean;
}

const enum At {
  time,
  id,
  slot,
  width,
}

/** A few outdated timers cost less than looking for them. */
const OUTDATED_ALLOWANCE = 1024;

/**
 * A binary heap by time and then id. A timer is never looked for: it stays until it comes up, or until half of all are
 * outdated, so cancelling one costs nothing.
 */
export class Timers {
  private heap = new Float64Array(0);
  private size = 0;

  constructor(private readonly owner: TimerOwner) {}

  get bytes(): number {
    return 8 * At.width * this.size;
  }

  /** When the next is due, or earlier. */
  get nextMs(): number {
    return this.size > 0 ? (this.heap[At.time] as number) : Infinity;
  }

  add(slot: number, id: number, atMs: number): void {
    const heap = (this.heap = withRoom(this.heap, At.width * (this.size + 1)));
    let hole = this.size++;
    for (let parent = (hole - 1) >> 1; hole > 0 && !this.precedes(parent, atMs, id); parent = (hole - 1) >> 1) {
      hole = this.moveInto(hole, parent);
    }
    heap[At.width * hole + At.time] = atMs;
    heap[At.width * hole + At.id] = id;
    heap[At.width * hole + At.slot] = slot;
  }

  /** Takes the next off the heap, and gives its slot; -1 if it was outdated. */
  takeNext(): number {
    const slot = this.isSet(0) ? (this.heap[At.slot] as number) : -1;
    const last = --this.size;
    const atMs = this.heap[At.width * last + At.time] as number;
    const id = this.heap[At.width * last + At.id] as number;
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      const right = At.width * (child + 1);
      if (
        child + 1 < last &&
        !this.precedes(child, this.heap[right + At.time] as number, this.heap[right + At.id] as number)
      ) {
        child += 1;
      }
      if (!this.precedes(child, atMs, id)) {
        break;
      }
      hole = this.moveInto(hole, child);
    }
    this.moveInto(hole, last);
    return slot | 0;
  }

  /** Drops the outdated timers, if they are many more than the `live` ones. */
  prune(live: number): void {
    const { heap, size } = this;
    if (size <= 2 * live + OUTDATED_ALLOWANCE) {
      return;
    }
    this.size = 0;
    // The heap is rebuilt in place, since it never grows past the timer that is being read.
    for (let index = 0; index < size; index++) {
      const at = At.width * index;
      if (this.isSet(index)) {
        this.add(heap[at + At.slot] as number, heap[at + At.id] as number, heap[at + At.time] as number);
      }
    }
  }

  private isSet(index: number): boolean {
    const { heap } = this;
    const at = At.width * index;
    return this.owner.isSet(
      (heap[at + At.slot] as number) | 0,
      heap[at + At.id] as number,
      heap[at + At.time] as number
    );
  }

  private precedes(index: number, atMs: number, id: number): boolean {
    const timeMs = this.heap[At.width * index + At.time] as number;
    return timeMs < atMs || (timeMs === atMs && (this.heap[At.width * index + At.id] as number) < id);
  }

  private moveInto(hole: number, from: number): number {
    for (let cell = 0; cell < At.width; cell++) {
      this.heap[At.width * hole + cell] = this.heap[At.width * from + cell] as number;
    }
    return from;
  }
}
