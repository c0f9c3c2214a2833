import { crc32 } from 'node:zlib';

import type { Child } from '../harness/child';

/** Count, sum, min and max of `bytes` by `key`, on the time in `ts`. */
export interface Workload {
  /**
   * Sessions with an idle gap of one day, or periods of one day, of which none ends while the events come. Or periods of
   * 5 minutes every 10 seconds, which end all the time; then the clock stops only once all have been released.
   */
  shape: 'idle' | 'period' | 'sliding';
  keys: number;
  /** NDJSON. The first `warmUp` events open every session and are not timed. */
  file: string;
  warmUp: number;
  measured: number;
  folder: string;
}

export interface Run {
  wallSeconds: number;
  cpuSeconds: number;
  peakBytes: number;
  /** The sum of the checksums of all results. */
  checksum: number;
}

export interface Contender {
  name: string;
  /** For one too slow for the whole file: how many events to time instead, by shape. */
  measuresOnly?: Partial<Record<Workload['shape'], number>>;
  run(workload: Workload): Promise<Run>;
}

export interface Totals {
  count: number;
  sum: number;
  min: number;
  max: number;
}

export function checksumOf(key: string, { count, sum, min, max }: Totals): number {
  return crc32(`${key},${count},${sum},${min},${max}`);
}

/** What the child uses while `work` is under way. */
export async function measure(child: Child, work: () => Promise<unknown>): Promise<Omit<Run, 'checksum'>> {
  const [startMs, before] = [performance.now(), child.usage];
  await work();
  const { cpuSeconds, peakBytes } = child.usage;
  return { wallSeconds: (performance.now() - startMs) / 1000, cpuSeconds: cpuSeconds - before.cpuSeconds, peakBytes };
}

/** For a child that prints one line when it is warm, one when it is done, and then its checksum, and stays. */
export async function follow(child: Child): Promise<Run> {
  try {
    await child.nextLine();
    const measured = await measure(child, () => child.nextLine());
    return { ...measured, checksum: Number(await child.nextLine()) };
  } finally {
    await child.kill();
  }
}
