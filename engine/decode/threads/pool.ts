import { availableParallelism } from 'node:os';

import type { Scan } from '../reader';

import type { ReaderSetup } from './messages';
import { ScanThread } from './scan-thread';

/** One thread that applies events keeps no more than these busy. */
const MOST_THREADS = 3;

/** Below this, handing a body over costs about as much as reading it. */
const LARGE_BODY_BYTES = 64 * 1024;
/** A lone spare core is shared with digests, commits and garbage collection, so it gets only what would hold others up. */
const VERY_LARGE_BODY_BYTES = 512 * 1024;

/** Bounds the memory of bodies that have been read and wait for their turn. */
const BODIES_PER_THREAD = 4;

const SPARE_CORES = availableParallelism() - 1;

/** `setting` is DECODE_THREADS. */
export function decodeThreadCount(setting: number | undefined): number {
  return setting ?? Math.min(SPARE_CORES, MOST_THREADS);
}

/** Threads that read large bodies ahead of their turn. Each starts when those before it are busy. */
export class DecodePool {
  private static readonly bySize = new Map<number, DecodePool>();
  private threads: ScanThread[] = [];
  private bodies = 0;

  private constructor(private readonly size: number) {}

  /** All the partitions of a process share one. */
  static shared(setting: number | undefined): DecodePool {
    const size = decodeThreadCount(setting);
    const pool = DecodePool.bySize.get(size) ?? new DecodePool(size);
    DecodePool.bySize.set(size, pool);
    return pool;
  }

  takes(body: Uint8Array): boolean {
    const isLarge = body.length >= (this.size > 1 ? LARGE_BODY_BYTES : VERY_LARGE_BODY_BYTES);
    return isLarge && this.bodies < this.size * BODIES_PER_THREAD;
  }

  /** The body keeps its place until both its scan and the work that takes that have ended. */
  scanning<Outcome>(
    body: Uint8Array,
    setup: ReaderSetup,
    take: (scan: Promise<Scan>) => Promise<Outcome>
  ): Promise<Outcome> {
    const scan = this.leastBusy().open(setup)(body, true);
    const outcome = take(scan);
    this.bodies++;
    void Promise.allSettled([scan, outcome]).then(() => this.bodies--);
    return outcome;
  }

  private leastBusy(): ScanThread {
    this.threads = this.threads.filter(({ failure }) => failure === undefined);
    if (this.threads.length < this.size && this.threads.every(({ load }) => load > 0)) {
      this.threads.push(new ScanThread());
    }
    return this.threads.reduce((least, thread) => (thread.load < least.load ? thread : least));
  }
}
