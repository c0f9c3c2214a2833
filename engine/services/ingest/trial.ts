import { setImmediate } from 'node:timers/promises';

import { Unreadable } from '../../batch/unreadable';
import { type ReadEvents, readBody, readingOfRequest } from '../../decode/events';
import { isAboutTimes } from '../../model/api/events';
import { Problem } from '../../model/api/problem';
import type { TopologyNode } from '../../model/api/topologies';
import {
  MAX_SHOWN_OUTPUTS,
  type TopologyTrial,
  type Trial,
  type TrialRequest,
  type TrialSample,
} from '../../model/api/trial';
import type { SolutionDefinition } from '../../model/definition/solution';
import type { Context } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import type { Reservation } from '../../partition/memory/budget';
import { LONGEST_RESULT, MOST_EVENTS, watchHeap } from '../../partition/memory/heap';
import { bytesOfTable } from '../../partition/memory/tables';
import { scopedId } from '../../partition/records';
import { needsOf } from '../../plan/input-fields';
import { OfflineRun } from '../../solution/offline';
import { accountOf } from '../../streams/status';
import { fieldNamesOf } from '../../values/fields';
import type { Fields } from '../../values/value';
import { readTables, tableFilesOf, unpackTables } from '../definitions/tables';

import { Outcomes } from './ingest-answer';

const EVENTS_FOR_FIELDS = 100;
const MAX_TRIAL_MS = 10_000;
const SLICE_MS = 10;
const EVENTS_PER_STEP = 256;

/** Lets others have the thread now and then, and counts the run's state as it grows. */
async function takeSteps(works: Array<Iterator<unknown>>, run: OfflineRun, reservation: Reservation): Promise<void> {
  let reserved = 0;
  let pausedAtMs = performance.now();
  for (const steps of works) {
    while (!steps.next().done) {
      const more = Math.max(run.bytes - reserved, 0);
      reservation.grow(more);
      reserved += more;
      if (performance.now() - pausedAtMs > SLICE_MS) {
        await setImmediate();
        pausedAtMs = performance.now();
      }
    }
  }
}

function readSample({ solution }: OfflineRun, { stream: name, sample, format }: TrialSample): ReadEvents {
  const stream = solution.stream(name);
  const { fields, optional } = needsOf(stream);
  const reading = { ...readingOfRequest(stream.definition, fields, 'utf-8'), optional };
  return readBody(Buffer.from(sample), format, reading, MOST_EVENTS);
}

/** Rolls each topology up, and adds it to `trials`. */
function* rollUp({ solution, context }: OfflineRun, trials: TopologyTrial[]): Generator<unknown> {
  for (const topology of solution.topologies.values()) {
    const { name, merge } = topology.definition;
    const trial: TopologyTrial = { name, nodes: 0, shown: [], merges: merge !== undefined };
    while (topology.settle(context.nowMs, EVENTS_PER_STEP)) {
      yield;
    }
    for (const node of topology.nodes()) {
      if (++trial.nodes <= MAX_SHOWN_OUTPUTS) {
        trial.shown.push(node as unknown as TopologyNode);
      }
      yield;
    }
    trials.push(trial);
  }
}

/** Runs a sample through a draft, as `weir run` would. Nothing is stored. */
export async function tryDraft(
  { sandbox, clock, memory }: Context,
  org: number,
  definition: SolutionDefinition,
  saved: Hosted | undefined,
  request: TrialRequest
): Promise<Trial> {
  const { stream: streamName, others = [] } = request;
  const outputs = new Map<string, { outputs: number; shown: Fields[] }>();
  let outcomes = new Outcomes();
  const startMs = performance.now();
  const stopIfCostly = (isFull: boolean): void => {
    if (isFull || performance.now() - startMs > MAX_TRIAL_MS) {
      const excess = isFull ? 'more memory than the engine has left' : `more than ${MAX_TRIAL_MS / 1000} s`;
      throw new Problem(413, `Trying this sample takes ${excess}. Try a smaller one.`);
    }
  };
  const tables = new Map(saved?.tables);
  const run = new OfflineRun(definition, {
    sandbox,
    tables,
    nowMs: clock.nowMs(),
    limits: { betweenEvents: watchHeap(stopIfCostly), maxResultLength: LONGEST_RESULT },
    onResult: () => undefined,
    onRejected: (stream, rejection) => outcomes.addRejection(streamName, stream, rejection.index, rejection),
    onDuplicate: (index) => outcomes.addDuplicate(index),
    onWarning: (warning) => outcomes.addWarning(warning),
    onOutput(stream, name, data) {
      const output = outputs.get(scopedId(stream, name)) ?? { outputs: 0, shown: [] };
      outputs.set(scopedId(stream, name), output);
      if (++output.outputs <= MAX_SHOWN_OUTPUTS) {
        output.shown.push(data);
      }
    },
  });

  try {
    const { events, warnings } = readSample(run, request);
    const length = run.solution.stateful.some(({ runsUserCode }) => runsUserCode) ? 1 : EVENTS_PER_STEP;
    function* send(): Generator<unknown> {
      for (const other of others) {
        yield* run.sendInSteps(other.stream, readSample(run, other).events, length);
      }
      outcomes = new Outcomes();
      yield* run.sendInSteps(streamName, events, length);
    }
    const topologies: TopologyTrial[] = [];
    await memory.within(org, 'Trying this sample', async (reservation) => {
      const texts = await unpackTables(definition, tableFilesOf(request.tables ?? []), reservation);
      for (const [name, { rows }] of readTables(run.solution, texts)) {
        reservation.grow(bytesOfTable(rows));
        tables.set(name, rows);
      }
      await takeSteps([send(), run.endInSteps(), rollUp(run, topologies)], run, reservation);
    });
    outcomes.count = events.length;
    const { answer } = outcomes;
    return {
      ...answer,
      errors: answer.errors.map((error) => ({ ...error, line: events.lineOf(error.index) })),
      warnings: [...warnings, ...(answer.warnings ?? []).filter(isAboutTimes)],
      fields: [
        ...new Set(
          events.whole(EVENTS_FOR_FIELDS).flatMap((event) => (event instanceof Unreadable ? [] : fieldNamesOf(event)))
        ),
      ],
      streams: [...run.solution.streams.values()].map(({ name, steps }) => ({
        name,
        functions: steps.map((step) => ({
          name: step.name,
          events: accountOf(step),
          outputs: 0,
          shown: [],
          ...outputs.get(scopedId(name, step.name)),
        })),
      })),
      topologies,
    };
  } finally {
    run.solution.dispose();
  }
}
