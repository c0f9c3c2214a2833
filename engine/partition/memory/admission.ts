import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import type { Settings } from '../../model/settings';
import { MAX_HELD_IDS } from '../../operators/deduplicate/seen-ids';
import type { DiskUse, Store } from '../../store/store';
import type { Stream } from '../../streams/stream';
import type { Context } from '../context';
import type { Hosted } from '../hosted';
import type { State } from '../state';
import type { PartitionContext, Transaction } from '../transaction';

import { HEAP_MIB, MORE_MEMORY, heapExceeds, liveHeapExceeds } from './heap';
import { MIB } from './limits';

const HEAP_RECHECK_MS = 5 * SECOND_MS;
const HEAP_GLANCE_MS = 5;
const DISK_RECHECK_MS = 100;
const ROOMY_BYTES = 1024 * MIB;

/** V8 has a limit of its own, which may be the lower one. Once its heap is full, it is looked at only now and then. */
class HeapGauge {
  private wasFull = false;
  private checkedAtMs = -Infinity;

  constructor(private readonly share: number) {}

  get isFull(): boolean {
    if (performance.now() - this.checkedAtMs > (this.wasFull ? HEAP_RECHECK_MS : HEAP_GLANCE_MS)) {
      this.wasFull = (this.wasFull ? liveHeapExceeds : heapExceeds)(this.share);
      this.checkedAtMs = performance.now();
    }
    return this.wasFull;
  }
}

/** The rest is for the request in hand, for releasing sessions, and for reading the state again after a restart. */
const heapForInput = new HeapGauge(0.4);
const heapForGrowth = new HeapGauge(0.6);

/** Past the point at which input stops: not even timeouts, flushes and undos may add to the organisation's state. */
export function isShortOfMemory({ memory }: Context, org: number): boolean {
  return memory.roomForGrowth(org) <= 0 || heapForGrowth.isFull;
}

export function diskWarningOf({ freeBytes }: DiskUse, { diskReserveMb }: Settings): string | undefined {
  return freeBytes !== null && freeBytes < diskReserveMb * MIB
    ? `The disk has ${Math.floor(freeBytes / MIB)} MiB free, below the reserve of ${diskReserveMb} MiB, so the engine takes no input until there is room.`
    : undefined;
}

/** Why the organisation's state may not grow by `bytes`, if it may not. */
export function memoryWarningOf({ memory }: Context, org: number, bytes = 0): string | undefined {
  if (memory.roomForInput(org) > bytes) {
    return heapForInput.isFull
      ? `The engine's memory is full (its heap may take ${HEAP_MIB} MiB), so it takes no input. Release sessions, or ${MORE_MEMORY}.`
      : undefined;
  }
  const [own, limit] = [memory.usedBytes(org), memory.limitBytes].map((each) => Math.round(each / MIB));
  return `The engine's memory is full for this organisation, which holds ${own} of the ${limit} MiB, so it takes no input. Release sessions, or raise MEMORY_MB.`;
}

/** Throws a Problem if the solution has met a limit other than those of memory and disk. */
export function refuseAtLimits({ share, settings }: PartitionContext, state: State, hosted: Hosted): void {
  if (share?.admit) {
    return share.admit(hosted);
  }
  if (state.sessionCount + state.sessionsAddedTo(hosted) >= settings.maxSessions) {
    throw new Problem(
      503,
      `The engine holds its limit of ${settings.maxSessions} open sessions, and takes no input until some are released.`
    );
  }
  for (const { steps } of hosted.solution.streams.values()) {
    if (steps.some(({ deduplicator }) => deduplicator?.journal.isFull)) {
      throw new Problem(
        503,
        `A deduplicate function holds its limit of ${MAX_HELD_IDS} ids of rejected events, or of ids with several times, so the solution "${hosted.record.name}" takes no input. Re-send or dismiss the events, or wait until the ids are forgotten.`
      );
    }
  }
}

const lastLooks = new WeakMap<Store, { disk: DiskUse; atMs: number }>();

/** A disk with far more room than it can fill before the next look is not looked at for each request. */
async function diskUseOf({ store, settings }: Context): Promise<DiskUse> {
  const last = lastLooks.get(store);
  const isRoomy = (last?.disk.freeBytes ?? Infinity) > settings.diskReserveMb * MIB + ROOMY_BYTES;
  if (last && isRoomy && performance.now() - last.atMs < DISK_RECHECK_MS) {
    return last.disk;
  }
  const disk = await store.diskUse();
  lastLooks.set(store, { disk, atMs: performance.now() });
  return disk;
}

function refuse(status: number, warning: string | undefined): void {
  if (warning) {
    throw new Problem(status, warning);
  }
}

/** Throws a Problem if the organisation's state may not grow by so much. */
export function checkMemory({ context }: Transaction, org: number, bytes = 0): void {
  refuse(503, memoryWarningOf(context, org, bytes));
}

/** Throws a Problem if the memory or the disk has no room for more. */
export async function checkRoom(transaction: Transaction, org: number, bytes = 0): Promise<void> {
  const { context } = transaction;
  // First, for a caller that may go on with a full disk.
  checkMemory(transaction, org, bytes);
  refuse(507, diskWarningOf(await diskUseOf(context), context.settings));
}

/** Throws a Problem if the stream takes no input from producers just now. */
export function refuseIfPaused(hosted: Hosted, stream: Stream): void {
  if (hosted.isPaused(stream)) {
    throw new Problem(503, `The stream "${stream.name}" is paused, and takes no input until it is resumed.`);
  }
}

/** Throws a Problem if the solution cannot take more events. Releasing sessions is never refused. */
export async function admitEvents(transaction: Transaction, hosted: Hosted): Promise<void> {
  refuseAtLimits(transaction.context, transaction.state, hosted);
  await checkRoom(transaction, hosted.record.org);
}
