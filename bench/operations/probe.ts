import { figure, percentile, timedMs } from '../harness/report';
import type { Served } from '../harness/served';

const INTERVAL_MS = 20;

type Work = () => Promise<unknown>;

/**
 * Makes each of the reads again and again while `work` is under way, and gives their times. It asks at a fixed rate and
 * not after each answer, so that a long stall counts for all the requests that it delays.
 */
export async function readTimesMs(reads: readonly Work[], work: Work): Promise<number[][]> {
  const times = reads.map((): Array<Promise<number>> => []);
  const timer = setInterval(() => reads.forEach((read, at) => times[at]?.push(timedMs(read))), INTERVAL_MS);
  await work().finally(() => clearInterval(timer));
  return Promise.all(times.map((each) => Promise.all(each)));
}

/** The same with the Aggregation tab's request. */
export async function whileReading(served: Served, work: Work): Promise<{ tookMs: number; reads: string }> {
  let tookMs = NaN;
  const [times = []] = await readTimesMs([() => served.sessionCount()], async () => (tookMs = await timedMs(work)));
  return { tookMs, reads: `p99 ${figure(percentile(times, 0.99), 'ms')}` };
}
