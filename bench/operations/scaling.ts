import { equal } from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { batchesOf, writeEvents } from '../harness/events';
import { type Row, type Suite, figure } from '../harness/report';
import { Served, TARGETS, commandOf, definitionOf } from '../harness/served';
import { usageOf } from '../harness/usage';
import { ceiling } from '../ingest/ceiling';
import { type Workload, checksumOf, measure } from '../ingest/contender';
import { aggregateOf, weir } from '../ingest/weir';

interface Cost {
  wallSeconds: number;
  bytes: number;
}

type Job = (workload: Workload, checksum: number) => Promise<Cost>;

const served: Job = async (workload, checksum) => {
  const run = await weir.run(workload);
  equal(run.checksum, checksum);
  return { wallSeconds: run.wallSeconds, bytes: run.peakBytes };
};

const offline: Job = async ({ file, folder }, expected) => {
  const definition = join(folder, 'bench.json');
  writeFileSync(definition, definitionOf(aggregateOf('period')));
  const startMs = performance.now();
  const child = spawn(process.execPath, [commandOf(), 'run', definition, file], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'exit');
  let [checksum, bytes] = [0, 0];
  for await (const line of createInterface(child.stdout)) {
    // The pipe holds the process back, so it is still there when its first result is read.
    bytes ||= usageOf(child.pid ?? 0).peakBytes;
    const result = JSON.parse(line);
    checksum += checksumOf(result.key, result);
  }
  await ended;
  equal(checksum, expected);
  return { wallSeconds: (performance.now() - startMs) / 1000, bytes };
};

const BUFFERING = definitionOf({ window: { type: 'count', size: 2_000_000 } }, undefined, {
  aggregate: { close: { batchEnd: true } },
});

const buffered: Job = ({ file, folder, measured }) =>
  Served.with(folder, BUFFERING, async (engine) => {
    const before = engine.child.usage.writtenBytes;
    const { wallSeconds } = await measure(engine.child, () => engine.send(batchesOf(file, 0, measured)));
    equal((await engine.client.sessions('bench', 'events', 'usage')).items[0]?.count, measured);
    const bytes = engine.child.usage.writtenBytes - before;
    await engine.client.actOnSessions('bench', 'flush', { targets: TARGETS });
    equal((await engine.client.results('bench', 'events')).items[0]?.meta?.count, measured);
    return { wallSeconds, bytes };
  });

const CASES: Array<{ name: string; job: Job; bytes: string; events: number; keysOf(events: number): number }> = [
  { name: 'Events over HTTP', job: served, bytes: 'peak memory', events: 400_000, keysOf: () => 10_000 },
  { name: 'Sessions over HTTP', job: served, bytes: 'peak memory', events: 100_000, keysOf: (events) => events },
  { name: 'The file of `weir run`', job: offline, bytes: 'peak memory', events: 400_000, keysOf: () => 10_000 },
  { name: 'Events in one buffer', job: buffered, bytes: 'bytes written', events: 100_000, keysOf: () => 10_000 },
];

/** How the cost grows with ten times the work. */
export const scalingSuite: Suite = async (folder) => {
  const rows: Row[] = [];
  const file = join(folder, 'events.ndjson');
  for (const { name, job, bytes, events, keysOf } of CASES) {
    const costAt = async (measured: number): Promise<Cost & { ceilingSeconds: number }> => {
      const workload: Workload = { shape: 'period', keys: keysOf(measured), file, warmUp: 0, measured, folder };
      writeEvents(file, measured, workload.keys);
      const { checksum, wallSeconds: ceilingSeconds } = await ceiling.run(workload);
      return { ...(await job(workload, checksum)), ceilingSeconds };
    };
    const [small, large] = [await costAt(events), await costAt(10 * events)];
    rows.push({
      'Ten times the': `${name}, from ${figure(events)}`,
      Time: figure(large.wallSeconds / small.wallSeconds, 'times'),
      "The ceiling's time": figure(large.ceilingSeconds / small.ceilingSeconds, 'times'),
      Bytes: `${figure(large.bytes / small.bytes, 'times')} the ${bytes}`,
    });
  }
  return rows;
};
