import { figure, percentile, timedMs } from '../harness/report';
import type { Served } from '../harness/served';

type Work = () => Promise<unknown>;

export interface Probe {
  read: Work;
  intervalMs: number;
}

/**
 * Makes each of the reads again and again while `work` is under way, and gives their times. It asks at a fixed rate and
 * not after each answer, so that a long stall counts for all the requests that it delays.
 */
export async function readTimesMs(probes: readonly Probe[], work: Work): Promise<number[][]> {
  const times = probes.map((): Array<Promise<number>> => []);
  const timers = probes.map(({ read, intervalMs }, at) =>
    setInterval(() => times[at]?.push(timedMs(read)), intervalMs)
  );
  await work().finally(() => timers.forEach(clearInterval));
  return Promise.all(times.map((each) => Promise.all(each)));
}

export function aggregationTab(served: Served): Probe {
  return { read: () => served.sessionCount(), intervalMs: 20 };
}

/** Times `work`, and the Aggregation tab's request meanwhile. */
export async function whileReading(served: Served, work: Work): Promise<{ tookMs: number; reads: string }> {
  let tookMs = NaN;
  const [times = []] = await readTimesMs([aggregationTab(served)], async () => (tookMs = await timedMs(work)));
  return { tookMs, reads: `p99 ${figure(percentile(times, 0.99), 'ms')}` };
}
