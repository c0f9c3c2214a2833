import { createInterface } from 'node:readline';

import { BATCH_SIZE, batchesOf } from '../harness/events';
import { Profile, monotonicUs } from '../harness/profile';
import { type Row, figure } from '../harness/report';
import { Served, type Settings, TARGETS, definitionOf } from '../harness/served';
import { type Run, type Workload, measure } from '../ingest/contender';

/**
 * The events are old, and come much faster than they happened. With this, a session leaves its aggregate's `grace` after
 * its last event has come, so periods are released all through the run, as they are in live use.
 */
const TIME = { field: 'ts', maxWait: '1ms' } as const;

export interface Replayed extends Omit<Run, 'checksum'> {
  /** Columns that show what was released when. */
  releases: Row;
}

type Result<Values> = Values & { key: string; meta: { start: string; end: string; revision: number } };

/** The warm-up is half as long. Each is an even number of batches, which Flink's two readers share. */
export function sizesFor(events: number): Pick<Workload, 'warmUp' | 'measured'> {
  const warmUp = 2 * BATCH_SIZE * Math.ceil(events / (4 * BATCH_SIZE));
  return { warmUp, measured: 2 * warmUp };
}

/** Sends a file through an aggregate. The clock stops once every result is stored. `take` then gets each of them. */
export function replay<Values>(
  name: string,
  { file, warmUp, measured, folder }: Omit<Workload, 'shape' | 'keys'>,
  aggregate: Settings['aggregate'],
  take: (result: Result<Values>) => void
): Promise<Replayed> {
  const profile = Profile.ifAsked(name);
  const work = async (served: Served): Promise<Replayed> => {
    await served.send(batchesOf(file, 0, warmUp));
    const [fromUs, before] = [monotonicUs(), await served.resultCount()];
    let beforeFlush = NaN;
    const run = await measure(served.child, async () => {
      await served.send(batchesOf(file, warmUp, warmUp + measured));
      beforeFlush = (await served.resultCount()) - before;
      // A flush takes the sessions that were open when it began, and one that times out meanwhile opens its group's next.
      while ((await served.sessionCount()) > 0) {
        await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
      }
    });
    const toUs = monotonicUs();
    const released = (await served.resultCount()) - before;

    let revised = 0;
    for await (const line of createInterface(
      await served.client.exportResults('bench', 'events', { format: 'ndjson' })
    )) {
      const result = JSON.parse(line) as Result<Values>;
      revised += result.meta.revision - 1;
      take(result);
    }
    if (profile) {
      await served.kill();
      profile.print(fromUs, toUs);
      await served.start([]);
    }
    const share = `${Math.round((100 * beforeFlush) / released)} %`;
    return { ...run, releases: { Results: figure(released), 'Before the flush': share, Revisions: figure(revised) } };
  };
  return Served.with(folder, definitionOf({ aggregate }, { time: TIME }), work, { profile });
}
