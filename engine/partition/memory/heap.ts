import { performance } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import { MAX_EVENTS_PER_BODY } from '../../decode/limits';
import { MAX_BODY_BYTES } from '../../model/api/events';

import { HEAP_BYTES, MIB } from './limits';

/** A collection is forced only this far past a share, so that there is real work between two of them. */
const GARBAGE_SHARE = 0.1;

export const HEAP_MIB = Math.round(HEAP_BYTES / MIB);

/** Parsed JSON can take twenty times its length, so a small heap takes smaller bodies and buffers. */
export const LARGEST_BODY_BYTES = Math.min(MAX_BODY_BYTES, Math.ceil(HEAP_MIB / 80) * MIB);
export const MOST_EVENTS = Math.min(MAX_EVENTS_PER_BODY, LARGEST_BODY_BYTES / 32);
export const LONGEST_RESULT = Math.ceil(HEAP_MIB / 64) * MIB;

/** Grafana passes no NODE_OPTIONS on to its plugins, and gives each of them this variable. */
export const MORE_MEMORY = process.env.grafana_plugin_type
  ? 'raise heap_mb in grafana.ini'
  : 'give Node more, as with NODE_OPTIONS=--max-old-space-size=8192';

/** A heap of up to this size may grow fourfold between full collections, which is the most that V8 itself allows. */
const SMALL_HEAP_BYTES = Math.min(64 * MIB, HEAP_BYTES / 8);

/** By how much the heap may grow between full collections. At 0, V8 chooses, from the size of the machine. */
const GROWTH_PERCENTS = { tight: 30, wide: 300, chosenByV8: 0 };

let collect: (() => void) | undefined;
let growthPercent = GROWTH_PERCENTS.chosenByV8;

function growthPercentFor(heapBytes: number, memoryLimitBytes: number): number {
  // V8 does not know MEMORY_MB, and on a large machine would let garbage outgrow it.
  if ((heapBytes * GROWTH_PERCENTS.wide) / 100 > memoryLimitBytes) {
    return GROWTH_PERCENTS.tight;
  }
  // V8 counts new buffers against the room that it leaves the heap to grow in. Sessions lie outside the heap, so that
  // room would be a few megabytes, and every few dozen requests would bring on a full collection.
  return heapBytes < SMALL_HEAP_BYTES ? GROWTH_PERCENTS.wide : GROWTH_PERCENTS.chosenByV8;
}

/** Tells V8 how much garbage may wait for the next full collection. */
export function paceCollections(memoryLimitBytes: number): void {
  const percent = growthPercentFor(getHeapStatistics().used_heap_size, memoryLimitBytes);
  if (percent !== growthPercent) {
    growthPercent = percent;
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  }
}

function usedShare(): number {
  return getHeapStatistics().used_heap_size / HEAP_BYTES;
}

/** Only a collection tells live objects from garbage. It takes seconds on a large heap. */
export function liveHeapExceeds(share: number): boolean {
  setFlagsFromString('--expose-gc');
  (collect ??= runInNewContext('gc') as () => void)();
  return usedShare() > share;
}

/** Cheap, unless the heap looks well past the share. */
export function heapExceeds(share: number): boolean {
  return usedShare() > share + GARBAGE_SHARE && liveHeapExceeds(share);
}

/** What is left must hold the commit of what is there. */
const SHARE_WHILE_FEEDING = 0.55;
const LOOK_EVERY_MS = 5;

/** Gives the function to call before each event. It calls `look` every few milliseconds, and says if memory is short. */
export function watchHeap(look: (isFull: boolean) => void): () => void {
  let nextMs = performance.now() + LOOK_EVERY_MS;
  return () => {
    if (performance.now() >= nextMs) {
      look(heapExceeds(SHARE_WHILE_FEEDING));
      nextMs = performance.now() + LOOK_EVERY_MS;
    }
  };
}
