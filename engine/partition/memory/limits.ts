import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';

import type { Settings } from '../../model/settings';

export const MIB = 1024 * 1024;

/** V8's limit includes its nursery, where nothing can stay. This is its size on Node 20. */
const NURSERY_BYTES = 48 * MIB;

/** Node 24's nursery is four times that, and most of a small heap's limit, so a size that was asked for comes first. */
function heapBytes(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const askedMib = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return Math.min(Number(askedMib) * MIB || Infinity, getHeapStatistics().heap_size_limit - NURSERY_BYTES);
}

export const HEAP_BYTES = heapBytes();

/** Node itself, the engine's code, its threads, and the garbage that V8 allows before it collects. */
const PROCESS_BYTES = 288 * MIB;

/** The rest is for garbage, and for the moment in which an array that grows exists twice. */
const COUNTED_SHARE = 0.4;
const LEAST_DEFAULT_BYTES = 32 * MIB;

/** What MEMORY_MB is, if it is not set, where the process may take this much. */
export function defaultMemoryBytes(availableBytes: number): number {
  return Math.max(LEAST_DEFAULT_BYTES, Math.floor(((availableBytes - PROCESS_BYTES) * COUNTED_SHARE) / MIB) * MIB);
}

export function memoryBytesOf({ memoryMb }: Pick<Settings, 'memoryMb'>): number {
  // Outside a container, Node gives nothing, 0 or a vast number.
  return memoryMb ? memoryMb * MIB : defaultMemoryBytes(Math.min(totalmem(), process.constrainedMemory() || Infinity));
}
