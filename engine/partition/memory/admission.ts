import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import { MAX_HELD_IDS, SeenIds } from '../../operators/deduplicate/seen-ids';
import type { Stream } from '../../streams/stream';
import type { Settings } from '../../model/settings';
import type { DiskUse } from '../../store/store';

import { HEAP_MIB, MORE_MEMORY, heapExceeds, liveHeapExceeds } from './heap';
import type { Hosted } from '../hosted';
import type { Transaction } from '../transaction';

const MIB = 1024 * 1024;

/** The rest is for the request in hand, for releasing sessions, and for reading the state again after a restart. */
const MAX_HEAP_SHARE = 0.4;
const HEAP_RECHECK_MS = 5 * SECOND_MS;

/** Once the heap is full, it is looked at again only now and then. */
class HeapGauge {
  private isFull = false;
  private checkedAtMs = -Infinity;

  check(): void {
    if (!this.isFull || performance.now() - this.checkedAtMs > HEAP_RECHECK_MS) {
      this.isFull = (this.isFull ? liveHeapExceeds : heapExceeds)(MAX_HEAP_SHARE);
      this.checkedAtMs = performance.now();
    }
    if (this.isFull) {
      throw new Problem(
        503,
        `The engine's memory is full (its heap may take ${HEAP_MIB} MiB), so it takes no input. Release sessions, or ${MORE_MEMORY}.`
      );
    }
  }
}

const heap = new HeapGauge();

export function diskWarningOf({ freeBytes }: DiskUse, { diskReserveMb }: Settings): string | undefined {
  return freeBytes !== null && freeBytes < diskReserveMb * MIB
    ? `The disk has ${Math.floor(freeBytes / MIB)} MiB free, below the reserve of ${diskReserveMb} MiB, so the engine takes no input until there is room.`
    : undefined;
}

/** Throws a Problem if the disk or the memory has no room for more. */
export async function checkRoom({ context: { store, settings } }: Transaction): Promise<void> {
  // First, for a caller that may go on with a full disk.
  heap.check();
  const warning = diskWarningOf(await store.diskUse(), settings);
  if (warning) {
    throw new Problem(507, warning);
  }
}

function refuseAtLimits(transaction: Transaction, { solution }: Hosted): void {
  const { maxSessions } = transaction.context.settings;
  if (transaction.state.sessionCount >= maxSessions) {
    throw new Problem(
      503,
      `The engine holds its limit of ${maxSessions} open sessions, and takes no input until some are released.`
    );
  }
  if (solution.stateful.some(({ journal }) => journal instanceof SeenIds && journal.isFull)) {
    throw new Problem(
      503,
      `A deduplicate function holds its limit of ${MAX_HELD_IDS} ids of rejected events, so the solution takes no input. Re-send or dismiss them.`
    );
  }
}

/** Throws a Problem if the stream takes no input from producers just now. */
export function refuseIfPaused(hosted: Hosted, stream: Stream): void {
  if (hosted.isPaused(stream)) {
    throw new Problem(503, `The stream "${stream.name}" is paused, and takes no input until it is resumed.`);
  }
}

/** Throws a Problem if the solution cannot take more events. Releasing sessions is never refused. */
export async function admitEvents(transaction: Transaction, hosted: Hosted): Promise<void> {
  const { share } = transaction.context;
  if (share?.admit) {
    share.admit(hosted);
  } else {
    refuseAtLimits(transaction, hosted);
  }
  await (transaction.roomCheck ??= checkRoom(transaction));
}
