import pLimit, { type Limit } from 'p-limit';

import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import type { Context } from '../../partition/context';
import type { MemoryBudget, Reservation } from '../../partition/memory/budget';
import { HEAP_BYTES, MIB } from '../../partition/memory/limits';
import { Pacer } from '../../query/pacer';
import { type Allowance, checkRoom } from '../../results/allowance';

import { ReadCache } from './read-cache';
import type { ReadContext } from './results';

/** For each organisation and lane. */
const RUNNING = 2;
const WAITING = 500;

/** Enough for an ordinary block, so that a long answer is refused before it begins, and not half way. */
const FIRST_SHARE_BYTES = 4 * MIB;

/** A caller that has taken nothing of its answer for this long loses it, once another needs the memory. */
const STALLED_MS = 5 * SECOND_MS;

/** Quick reads have lanes of their own, so that the engine's alerts do not wait behind a slow panel. */
export type Lane = 'light queries' | 'queries' | 'pages' | 'exports';

export interface ReadRequest {
  org: number;
  lane: Lane;
  /** Begins a sentence, as "This export" does. */
  purpose: string;
}

/** One read, from its turn until its answer has left. */
export interface Read extends ReadContext {
  readonly signal: AbortSignal;
  /** Since when it has been waiting for its caller to take a piece of the answer. */
  waitingSinceMs: number;
  /** Its work is done, and it holds only so many bytes of answer. */
  holdOnly(bytes: number): void;
  /** Stops its work, and gives its memory back. */
  end(): void;
}

/** Lets the reads of one engine take turns, and shares its memory among them. */
export class Reads {
  private static readonly byContext = new WeakMap<Context, Reads>();
  private readonly lanes = new Map<string, Limit>();
  private readonly open = new Set<Read>();
  private readonly cache: ReadCache;

  private constructor(private readonly context: Context) {
    this.cache = new ReadCache(context.memory, Math.min(context.memory.limitBytes, HEAP_BYTES) / 8);
  }

  static of(context: Context): Reads {
    const reads = Reads.byContext.get(context) ?? new Reads(context);
    Reads.byContext.set(context, reads);
    return reads;
  }

  /** The caller must end it. */
  begin({ org, purpose }: ReadRequest): Read {
    const aborter = new AbortController();
    const { signal } = aborter;
    const memory = new Share(this.context.memory, org, purpose, signal, () => this.reclaim());
    const read: Read = {
      store: this.context.store,
      org,
      cache: this.cache,
      pacer: new Pacer(signal),
      memory,
      signal,
      waitingSinceMs: Infinity,
      holdOnly: (bytes) => memory.reset(bytes),
      end: () => {
        if (this.open.delete(read)) {
          aborter.abort(ABANDONED);
          memory.reset(0);
        }
      },
    };
    this.open.add(read);
    return read;
  }

  /** Does a read's first work, which ends when its answer can begin. */
  async inTurn<Answer>({ org, lane }: ReadRequest, read: Read, work: () => Promise<Answer>): Promise<Answer> {
    const name = `${org} ${lane}`;
    const limit = this.lanes.get(name) ?? pLimit(RUNNING);
    this.lanes.set(name, limit);
    if (limit.pendingCount >= WAITING) {
      throw new Problem(429, `Too many ${lane.endsWith('queries') ? 'queries' : 'reads'} are waiting for the engine`);
    }
    return limit(() => {
      checkRoom(read.memory, FIRST_SHARE_BYTES);
      return work();
    });
  }

  private reclaim(): void {
    this.cache.clear();
    const stalledBeforeMs = performance.now() - STALLED_MS;
    this.open.forEach((read) => read.waitingSinceMs < stalledBeforeMs && read.end());
  }
}

const ABANDONED = new Problem(408, 'The caller no longer waits for the answer');

/** It keeps the most that it has needed, since a read goes on as it began. */
class Share implements Allowance {
  private readonly reservation: Reservation;
  private reserved = 0;
  private used = 0;

  constructor(
    private readonly budget: MemoryBudget,
    private readonly org: number,
    purpose: string,
    private readonly signal: AbortSignal,
    private readonly reclaim: () => void
  ) {
    this.reservation = budget.reserve(org, purpose);
  }

  get room(): number {
    return this.budget.roomForWork(this.org) + this.reserved - this.used;
  }

  take(bytes: number): void {
    const more = this.used + bytes - this.reserved;
    if (more > 0) {
      if (more > this.budget.roomForWork(this.org)) {
        this.reclaim();
      }
      this.signal.throwIfAborted();
      this.reservation.grow(more);
      this.reserved += more;
    }
    this.used += bytes;
  }

  give(bytes: number): void {
    this.used -= bytes;
  }

  reset(bytes: number): void {
    this.reservation.release();
    this.reserved = this.used = 0;
    this.take(bytes);
  }
}
