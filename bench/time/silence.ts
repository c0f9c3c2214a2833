import { deepEqual } from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { BATCH_SIZE, FIRST_EVENT_MS, VALUES, batchOf, lineOf } from '../harness/events';
import { chosen, options } from '../harness/options';
import { Profile, monotonicUs } from '../harness/profile';
import { type Row, type Suite, figure, percentile } from '../harness/report';
import { Served, definitionOf } from '../harness/served';
import { until } from '../harness/until';
import { type Probe, aggregationTab, readTimesMs } from '../operations/probe';

const GROUPS = 100_000;
const PERIOD_MS = 5000;
const IDLE_MS = 3000;

interface Silence {
  name: string;
  title: string;
  /** How many periods are filled after each group's one event. */
  periods: number;
  eventMs(): number;
}

const SILENCES: Silence[] = [
  { name: 'live', title: 'As each period ends', periods: 3, eventMs: () => Date.now() },
  { name: 'past', title: 'Ten past periods', periods: 10, eventMs: () => FIRST_EVENT_MS },
];

const READS: Record<string, (served: Served) => Probe> = {
  'The Aggregation tab': aggregationTab,
  'A page of results': ({ client }) => ({
    read: () => client.results('bench', 'events', { limit: 50 }),
    intervalMs: 200,
  }),
};

/** Throws unless each period has a result for every group, and only the first has events. */
async function checkResults({ client }: Served, groups: number, periods: number): Promise<void> {
  const byStart = new Map<string, { results: number; events: number }>();
  for await (const line of createInterface(await client.exportResults('bench', 'events', { format: 'ndjson' }))) {
    const { count, meta } = JSON.parse(line) as { count: number; meta: { start: string } };
    const { results = 0, events = 0 } = byStart.get(meta.start) ?? {};
    byStart.set(meta.start, { results: results + 1, events: events + count });
  }
  deepEqual(
    [...byStart.keys()].sort().map((start) => byStart.get(start)),
    Array.from({ length: 1 + periods }, (_, period) => ({ results: groups, events: period === 0 ? groups : 0 }))
  );
}

function rowsOf(folder: string, { name, title, periods, eventMs }: Silence, groups: number): Promise<Row[]> {
  const profile = Profile.ifAsked(name);
  const work = async (served: Served): Promise<Row[]> => {
    const reads = Object.values(READS).map((probeOf) => probeOf(served));
    // The first requests of a kind compile its code.
    await readTimesMs(reads, () => sleep(IDLE_MS / 3));
    const timeMs = eventMs();
    const lineAt = (index: number): string => lineOf(index, groups, timeMs);
    await served.send(Array.from({ length: groups / BATCH_SIZE }, (_, batch) => batchOf(batch, lineAt)).values());

    const [fromUs, before] = [monotonicUs(), served.child.usage.cpuSeconds];
    const filling = await readTimesMs(reads, () => until(async () => (await served.sessionCount()) === 0));
    const [toUs, cpuSeconds] = [monotonicUs(), served.child.usage.cpuSeconds - before];
    const idle = await readTimesMs(reads, () => sleep(IDLE_MS));
    await checkResults(served, groups, periods);
    if (profile) {
      await served.kill();
      profile.print(fromUs, toUs);
      await served.start([]);
    }
    const spread = (samples: number[] = []): string =>
      [0.5, 0.99, 1].map((share) => figure(percentile(samples, share))).join(' / ');
    return Object.keys(READS).map((read, at) => ({
      Filling: title,
      Results: figure(groups * (1 + periods)),
      'Wall time': figure((toUs - fromUs) / 1e6, 's'),
      'CPU time': figure(cpuSeconds, 's'),
      Read: read,
      'Median / p99 / slowest, ms': spread(filling[at]),
      'When idle': spread(idle[at]),
    }));
  };
  const fill = { for: `${periods * PERIOD_MS}ms` };
  const aggregate = { groupBy: 'key', period: `${PERIOD_MS}ms`, fill, values: VALUES };
  const time = { field: 'ts', maxWait: '1ms', grace: '1s' };
  return Served.with(folder, definitionOf({ aggregate }, { time }), work, { profile });
}

/** How long reads take while many groups that have fallen silent at once get their empty results. */
export const silenceSuite: Suite = async (folder) => {
  const rows: Row[] = [];
  for (const silence of chosen(SILENCES)) {
    rows.push(...(await rowsOf(folder, silence, options.events ?? GROUPS)));
  }
  return rows;
};
