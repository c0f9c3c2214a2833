import { equal } from 'node:assert/strict';
import { join } from 'node:path';

import { writeEvents } from '../harness/events';
import { chosen, options } from '../harness/options';
import { type Row, type Suite, figure } from '../harness/report';

import { ceiling } from './ceiling';
import type { Contender, Run, Workload } from './contender';

/** Enough that a JVM has compiled its hot code before the clock starts, and that its last checkpoint weighs little. */
const WARM_UP = 2_000_000;
const MEASURED = 8_000_000;

/** For a contender that times fewer events. It still opens every session. */
const SHORT_WARM_UP = 1_000_000;

const SHAPES = [
  { name: 'few-idle', keys: 10_000, shape: 'idle' },
  { name: 'few-period', keys: 10_000, shape: 'period' },
  { name: 'many-idle', keys: 1_000_000, shape: 'idle' },
  { name: 'many-period', keys: 1_000_000, shape: 'period' },
] as const;

function rowOf({ keys, shape, measured }: Workload, name: string, run: Run, weirRate: number): Row {
  return {
    Keys: figure(keys),
    Shape: shape,
    Contender: name,
    'Events timed': figure(measured),
    'Events a second': figure(measured / run.wallSeconds),
    'A CPU second': figure(measured / run.cpuSeconds),
    'Weir against it, a CPU second': (weirRate / (measured / run.cpuSeconds)).toFixed(2),
    'Peak memory': figure(run.peakBytes / 2 ** 20, 'MiB'),
  };
}

/** Runs Weir and then each peer on the same file, beside the ceiling. */
export function ingestSuite(weir: Contender, ...peers: Contender[]): Suite {
  return async (folder) => {
    const rows: Row[] = [];
    const file = join(folder, 'events.ndjson');
    const measured = options.events ?? MEASURED;
    let written: { keys: number; best: Run } | undefined;
    for (const { keys, shape } of chosen(SHAPES)) {
      const workload = { shape, keys, file, warmUp: WARM_UP, measured, folder };
      // The ceiling does the same for either shape.
      if (written?.keys !== keys) {
        writeEvents(file, WARM_UP + measured, keys);
        written = { keys, best: await ceiling.run(workload) };
      }
      let weirRate = NaN;
      for (const contender of [weir, ...peers]) {
        const { name, measuresOnly, run } = contender;
        const fewer = measuresOnly?.[shape];
        const share = fewer ? { ...workload, warmUp: SHORT_WARM_UP, measured: Math.min(fewer, measured) } : workload;
        const expected: Run = fewer ? await ceiling.run(share) : written.best;
        const outcome = await run(share);
        equal(outcome.checksum, expected.checksum, `${name} and the ceiling disagree on the results`);
        if (contender === weir) {
          weirRate = measured / outcome.cpuSeconds;
          rows.push(rowOf(workload, ceiling.name, written.best, weirRate));
        }
        rows.push(rowOf(share, name, outcome, weirRate));
        console.error(Object.values(rows.at(-1) ?? {}).join('  '));
      }
    }
    return rows;
  };
}
