import { equal } from 'node:assert/strict';
import { join } from 'node:path';

import { FIRST_EVENT_MS, VALUES, keyOf, readingAt, writeEvents } from '../harness/events';
import { chosen, options } from '../harness/options';
import { type Row, type Suite, figure } from '../harness/report';
import type { Contender, Run, Totals, Workload } from '../ingest/contender';

import { type Replayed, replay, sizesFor } from './replay';

const STEP_MS = 10_000;
const STEPS_A_PERIOD = 30;

/** Events are a millisecond apart, so a step holds 10,000 of them, and the keys say how many go into one result. */
const LOADS = [
  { name: 'dense', keys: 100, measured: 4_000_000 },
  { name: 'medium', keys: 1000, measured: 4_000_000 },
  { name: 'sparse', keys: 10_000, measured: 800_000 },
];

/** As `Totals.checksum(key, endMs)` in bench/jvm. It is cheap, since Flink works it out on the clock. */
function checksumOf(key: string, endMs: number, { count, sum, min, max }: Totals): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) {
    hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  }
  for (const value of [endMs / 1000, count, sum, min, max]) {
    hash = Math.imul(hash ^ value, 0x45d9f3b);
    hash ^= hash >>> 16;
  }
  return hash >>> 0;
}

/** The checksum of all results, for periods of so many steps. It shares no code with the engine. */
function expectedChecksum({ keys, warmUp, measured }: Workload, length: number): number {
  const stepsByKey = Array.from({ length: keys }, (): Array<Totals | undefined> => []);
  const add = (into: Totals | undefined, { count, sum, min, max }: Totals): Totals => ({
    count: count + (into?.count ?? 0),
    sum: sum + (into?.sum ?? 0),
    min: Math.min(min, into?.min ?? min),
    max: Math.max(max, into?.max ?? max),
  });
  for (let index = 0; index < warmUp + measured; index += 1) {
    const { key, bytes } = readingAt(index, keys);
    const [steps = [], step] = [stepsByKey[key], Math.floor(index / STEP_MS)];
    steps[step] = add(steps[step], { count: 1, sum: bytes, min: bytes, max: bytes });
  }
  let checksum = 0;
  stepsByKey.forEach((steps, key) => {
    for (let end = 1; end < steps.length + length; end += 1) {
      const inPeriod = steps.slice(Math.max(0, end - length), end);
      const totals = inPeriod.reduce((all, step) => (step ? add(all, step) : all), undefined);
      checksum += totals ? checksumOf(keyOf(key), FIRST_EVENT_MS + end * STEP_MS, totals) : 0;
    }
  });
  return checksum;
}

async function runWeir(name: string, workload: Workload, periods: object): Promise<Replayed & Run> {
  let checksum = 0;
  const aggregate = { groupBy: 'key', values: VALUES, grace: '1s', ...periods };
  const replayed = await replay<Totals>(name, workload, aggregate, (result) => {
    checksum += checksumOf(result.key, Date.parse(result.meta.end), result);
  });
  return { ...replayed, checksum };
}

/** Periods of 5 minutes every 10 seconds, against plain ones of 10 seconds, and against each peer's sliding windows. */
export function slidingSuite(...peers: Contender[]): Suite {
  return async (folder) => {
    const rows: Row[] = [];
    for (const { name, keys, measured } of chosen(LOADS)) {
      const file = join(folder, 'events.ndjson');
      const workloadOf = (events: number): Workload => ({ shape: 'sliding', keys, file, folder, ...sizesFor(events) });
      const workload = workloadOf(options.events ?? measured);
      writeEvents(file, workload.warmUp + workload.measured, keys);

      const sliding = await runWeir(`${name}-sliding`, workload, { period: '5m', every: '10s' });
      const report = (contender: string, run: Run & Partial<Replayed>, done: Workload, steps: number): void => {
        equal(run.checksum, expectedChecksum(done, steps), `${contender} has wrong results`);
        const against = (cost: 'wallSeconds' | 'cpuSeconds'): string =>
          (workload.measured / sliding[cost] / (done.measured / run[cost])).toFixed(2);
        rows.push({
          Keys: figure(keys),
          Contender: contender,
          'Events timed': figure(done.measured),
          'Events a second': figure(done.measured / run.wallSeconds),
          'A CPU second': figure(done.measured / run.cpuSeconds),
          "Weir's sliding against it, a second": against('wallSeconds'),
          'For a CPU second': against('cpuSeconds'),
          ...run.releases,
        });
        console.error(Object.values(rows.at(-1) ?? {}).join('  '));
      };
      report('Weir, sliding', sliding, workload, STEPS_A_PERIOD);
      report('Weir, plain', await runWeir(`${name}-plain`, workload, { period: '10s' }), workload, 1);
      for (const peer of peers) {
        const share = workloadOf(Math.min(workload.measured, peer.measuresOnly?.sliding ?? Infinity));
        report(peer.name, await peer.run(share), share, STEPS_A_PERIOD);
      }
    }
    return rows;
  };
}
