import { BATCH_SIZE } from '../harness/events';
import { chosen, options } from '../harness/options';
import { Profile, monotonicUs } from '../harness/profile';
import { CSV, type Format, NDJSON, linesOf } from '../harness/records';
import { type Row, type Suite, figure, timedMs } from '../harness/report';
import { Served, TARGETS } from '../harness/served';

import { type Values, checkResults, expectedValues } from './check';
import { PIPELINES_OF_TIME } from './of-time';
import { PIPELINES, type Pipeline, definitionOfPipeline } from './pipelines';

/** A row times this many events times its target, so all last about as long. */
const EVENTS_AT_FULL_SPEED = 6_000_000;

/** The machine's speed drifts, so the engine and `JSON.parse` take turns. One more round warms both up. */
const ROUNDS = 4;
const PARSED_BATCHES_A_ROUND = 40;

interface Timing {
  cpuSeconds: number;
  wallSeconds: number;
  parseCpuSeconds: number;
  parsed: number;
}

const bodies = new Map<Format, Buffer[]>();

/** They are made before the clock starts, and kept for the next row. */
function bodiesOf(format: Format, count: number): Buffer[] {
  const made = bodies.get(format) ?? [];
  bodies.set(format, made);
  while (made.length < count) {
    made.push(Buffer.from(format.header + linesOf(format, made.length)));
  }
  return made;
}

/** `JSON.parse` and nothing else: the lines are text, and cut apart, before the clock starts. */
function parseCpuSeconds(batches: readonly Buffer[]): number {
  let microseconds = 0;
  for (const batch of batches) {
    const lines = batch.toString().trimEnd().split('\n');
    const before = process.cpuUsage();
    for (const line of lines) {
      JSON.parse(line);
    }
    const { user, system } = process.cpuUsage(before);
    microseconds += user + system;
  }
  return microseconds / 1e6;
}

function time(folder: string, checkout: string, pipeline: Pipeline, batches: number, right: Values): Promise<Timing> {
  const { format = NDJSON, tables = {}, functions, isOrdered } = pipeline;
  const sending = { contentType: format.contentType, lanes: isOrdered ? 1 : undefined };
  const all = bodiesOf(format, (ROUNDS + 1) * batches);
  const parsed = bodiesOf(format === CSV ? NDJSON : format, PARSED_BATCHES_A_ROUND).slice(0, PARSED_BATCHES_A_ROUND);
  const profile = checkout === options.checkout ? Profile.ifAsked(pipeline.name) : undefined;

  const work = async (served: Served): Promise<Timing> => {
    const send = (round: number): Promise<void> =>
      served.send(all.slice(round * batches, (round + 1) * batches).values(), sending);
    for (const [name, body] of Object.entries(tables)) {
      await served.client.putTable('bench', name, { body, contentType: 'text/csv' });
    }
    await send(0);
    parseCpuSeconds(parsed);

    const timing = { cpuSeconds: 0, wallSeconds: 0, parseCpuSeconds: 0, parsed: ROUNDS * parsed.length * BATCH_SIZE };
    const [before, fromUs] = [served.child.usage, monotonicUs()];
    for (let round = 1; round <= ROUNDS; round += 1) {
      timing.wallSeconds += (await timedMs(() => send(round))) / 1000;
      timing.parseCpuSeconds += parseCpuSeconds(parsed);
    }
    timing.cpuSeconds = served.child.usage.cpuSeconds - before.cpuSeconds;

    if (profile) {
      const toUs = monotonicUs();
      await served.kill();
      profile.print(fromUs, toUs);
      await served.start([]);
    }
    if (functions.length > 0) {
      await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
    }
    await checkResults(pipeline, await served.client.exportResults('bench', 'events', { format: 'ndjson' }), right);
    return timing;
  };
  return Served.with(folder, definitionOfPipeline(pipeline), work, { checkout, profile });
}

async function rowOf(folder: string, pipeline: Pipeline): Promise<Row> {
  const batches = Math.ceil((options.events ?? EVENTS_AT_FULL_SPEED * pipeline.target) / ROUNDS / BATCH_SIZE);
  const events = ROUNDS * batches * BATCH_SIZE;
  const right = expectedValues(pipeline, (ROUNDS + 1) * batches * BATCH_SIZE);
  const shareOf = (timing: Timing): string =>
    figure(Number((timing.parseCpuSeconds / timing.parsed / (timing.cpuSeconds / events)).toPrecision(2)));

  const timing = await time(folder, options.checkout, pipeline, batches, right);
  const other = options.against && (await time(folder, options.against, pipeline, batches, right));
  return {
    Pipeline: pipeline.title,
    'Events timed': figure(events),
    'Events a second': figure(events / timing.wallSeconds),
    'A CPU second': figure(events / timing.cpuSeconds),
    '`JSON.parse`, a CPU second': figure(timing.parsed / timing.parseCpuSeconds),
    Share: shareOf(timing),
    Target: pipeline.target,
    ...(other && { "The other checkout's share": shareOf(other) }),
  };
}

/** Durable ingest of usage records through every kind of pipeline, as a share of what `JSON.parse` does with them. */
export const pipelinesSuite: Suite = async (folder) => {
  const rows: Row[] = [];
  for (const pipeline of chosen([...PIPELINES, ...PIPELINES_OF_TIME])) {
    rows.push(await rowOf(folder, pipeline));
    console.error(Object.values(rows.at(-1) ?? {}).join('  '));
  }
  return rows;
};
