import { figure, percentile, timedMs } from '../harness/report';
import type { Served } from '../harness/served';

const INTERVAL_MS = 20;

/**
 * Makes the Aggregation tab's request while `work` is under way. It asks at a fixed rate and not after each answer,
 * so that a long stall counts for all the requests that it delays.
 */
export async function whileReading(
  served: Served,
  work: () => Promise<unknown>
): Promise<{ tookMs: number; reads: string }> {
  const reads: Array<Promise<number>> = [];
  const timer = setInterval(() => reads.push(timedMs(() => served.sessionCount())), INTERVAL_MS);
  const tookMs = await timedMs(work).finally(() => clearInterval(timer));
  return { tookMs, reads: `p99 ${figure(percentile(await Promise.all(reads), 0.99), 'ms')}` };
}
