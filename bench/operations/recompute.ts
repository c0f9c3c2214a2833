import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import type { CorrectionAnswer, CorrectionJob } from '../../engine/model/api/corrections';
import { runToEnd } from '../harness/child';
import { BATCH_SIZE, FIRST_EVENT_MS, VALUES, batchOf, batchesOf, lineOf, writeEvents } from '../harness/events';
import { chosen, options } from '../harness/options';
import { Profile } from '../harness/profile';
import { type Row, type Suite, figure, timedMs } from '../harness/report';
import { SOLUTION, Served, TARGETS, commandOf } from '../harness/served';

const EVENTS = 3_000_000;
const INPUT_EVERY_MS = 50;

/** The events are a millisecond apart, so each key has a result for every hour, or for every minute. */
const SHAPES = [
  { name: 'few', keys: 10_000, period: 'hour' },
  { name: 'many', keys: 3000, period: 'minute' },
];

type Shape = (typeof SHAPES)[number];

function definitionAt(price: number, { period }: Shape): string {
  const functions = [
    { name: 'priced', map: { cost: `bytes * ${price}` } },
    {
      name: 'usage',
      aggregate: { groupBy: ['key'], period, values: { ...VALUES, cost: { op: 'sum', field: 'cost' } } },
    },
  ];
  return JSON.stringify({
    name: 'bench',
    streams: [{ name: 'events', time: { field: 'ts' }, keepEvents: '400d', functions }],
  });
}

async function untilEnded({ client }: Served, { id }: CorrectionJob): Promise<CorrectionJob> {
  for (;;) {
    const job = await client.call<CorrectionJob>('GET', `${SOLUTION}/jobs/${id}`);
    if (job.endedAt !== null) {
      return job;
    }
    await sleep(20);
  }
}

/** Returns how many results there are. */
async function checkResults({ client }: Served, events: number, to: string): Promise<number> {
  let [results, counted] = [0, 0];
  for await (const line of createInterface(await client.exportResults('bench', 'events', { format: 'ndjson', to }))) {
    const { count, sum, cost } = JSON.parse(line) as { count: number; sum: number; cost: number };
    [results, counted] = [results + 1, counted + (cost === 2 * sum ? count : NaN)];
  }
  if (counted !== events) {
    throw new Error(`The results at the new price hold ${counted} events, and not ${events}`);
  }
  return results;
}

async function measure(folder: string, shape: Shape): Promise<Row> {
  const events = options.events ?? EVENTS;
  const [file, definition] = [join(folder, 'events.ndjson'), join(folder, 'bench.json')];
  writeEvents(file, events, shape.keys);
  writeFileSync(definition, definitionAt(2, shape));
  const offline = await runToEnd([commandOf(), 'run', definition, file]);
  const profile = Profile.ifAsked(shape.name);
  const to = new Date(FIRST_EVENT_MS + events).toISOString();

  const recompute = async (served: Served): Promise<Row> => {
    const { client, child } = served;
    await served.send(batchesOf(file, 0, events));
    await client.actOnSessions('bench', 'flush', { targets: TARGETS });
    await client.putSolution('bench', definitionAt(2, shape));
    const live = batchOf(0, (index) => lineOf(index, shape.keys, Date.now()));
    const waitsMs: number[] = [];
    let job: CorrectionJob | undefined;
    const feed = async (): Promise<void> => {
      while (!job) {
        waitsMs.push(await timedMs(() => served.send([live].values(), { lanes: 1 })));
        await sleep(INPUT_EVERY_MS);
      }
    };
    const [fed, cpuBefore] = [feed(), child.usage.cpuSeconds];
    const wallMs = await timedMs(async () => {
      const path = `${SOLUTION}/streams/events/recompute`;
      const answer = await client.call<CorrectionAnswer>('POST', path, { json: { to, apply: true } });
      job = await untilEnded(served, answer.job as CorrectionJob);
    });
    const cpuSeconds = child.usage.cpuSeconds - cpuBefore;
    await fed;
    return {
      Events: figure(events),
      'Results revised': figure(await checkResults(served, events, to)),
      '`weir run`': `${figure(offline.wallSeconds, 's')}, ${figure(offline.cpuSeconds, 's')} of CPU`,
      'Recomputing, with input': `${figure(wallMs / 1000, 's')}, ${figure(cpuSeconds, 's')} of CPU`,
      'Speed against `weir run`': `${((1000 * offline.wallSeconds) / wallMs).toFixed(2)}, ${(offline.cpuSeconds / cpuSeconds).toFixed(2)} by CPU`,
      'Events taken meanwhile': figure(waitsMs.length * BATCH_SIZE),
      'Slowest request': figure(Math.max(...waitsMs), 'ms'),
    };
  };
  const row = await Served.with(folder, definitionAt(1, shape), recompute, { profile });
  profile?.print();
  return row;
}

/** Re-prices every kept event while more keep coming. The engine's CPU time includes taking those. */
export const recomputeSuite: Suite = async (folder) => {
  const rows: Row[] = [];
  for (const shape of chosen(SHAPES)) {
    rows.push(await measure(folder, shape));
  }
  return rows;
};
