import type { MemoryBudget, Reservation } from '../../partition/memory/budget';
import type { Allowance } from '../../results/allowance';

/** For each byte that reads hold, this much stays free, so that events can still come in. */
const LEFT_FREE = 0.5;

/** What the reads of one organisation have reserved together. */
export interface Pool {
  readonly budget: MemoryBudget;
  readonly org: number;
  bytes: number;
  reclaim(): void;
}

/** It keeps the most that it has needed, since a read goes on as it began. */
export class ReadShare implements Allowance {
  private readonly reservation: Reservation;
  private reserved = 0;
  private used = 0;

  constructor(
    private readonly pool: Pool,
    purpose: string,
    private readonly signal: AbortSignal
  ) {
    this.reservation = pool.budget.reserve(pool.org, purpose);
  }

  get room(): number {
    const { budget, org, bytes } = this.pool;
    return (budget.roomForWork(org) - LEFT_FREE * bytes) / (1 + LEFT_FREE) + this.reserved - this.used;
  }

  take(bytes: number): void {
    const more = this.used + bytes - this.reserved;
    if (more > 0) {
      const { pool, reservation } = this;
      if (bytes > this.room) {
        pool.reclaim();
      }
      this.signal.throwIfAborted();
      const leftFree = Math.ceil(LEFT_FREE * (pool.bytes + more));
      reservation.grow(more + leftFree);
      reservation.release(leftFree);
      this.reserved += more;
      pool.bytes += more;
    }
    this.used += bytes;
  }

  give(bytes: number): void {
    this.used -= bytes;
  }

  reset(bytes: number): void {
    this.reservation.release();
    this.pool.bytes -= this.reserved;
    this.reserved = this.used = 0;
    this.take(bytes);
  }
}
