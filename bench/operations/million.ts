import { equal } from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import type { ActionAnswer, SessionAction, SessionQuery } from '../../engine/model/api/sessions';
import { batchesOf, writeEvents } from '../harness/events';
import { chosen, options } from '../harness/options';
import { Profile } from '../harness/profile';
import { type Row, type Suite, figure, medianMs, timedMs } from '../harness/report';
import { SOLUTION, Served, TARGETS, definitionOf } from '../harness/served';
import { until } from '../harness/until';
import { aggregateOf } from '../ingest/weir';

import { whileReading } from './probe';

const SESSIONS = 1_000_000;
const EVENTS_A_SESSION = 4;
const FEW = 1000;
const NEWLINE = 10;

/** Long enough for the sessions to be pinned, and for the hold after a restart to pass. */
const PIN_AHEAD_MS = 35_000;

const INSPECTIONS: SessionQuery[] = [
  {},
  { search: '0012345' },
  { sort: '-values.sum' },
  { sort: 'timeoutAt' },
  { sort: 'group' },
];

/** Less is better for each. */
interface Measurement {
  name: string;
  value: number;
  unit: string;
  cpuSeconds?: number;
  reads?: string;
}

interface Setting {
  served: Served;
  file: string;
  sessions: number;
}

async function timed(served: Served, name: string, work: () => Promise<unknown>): Promise<Measurement> {
  const before = served.child.usage.cpuSeconds;
  const { tookMs, reads } = await whileReading(served, work);
  return { name, value: tookMs / 1000, unit: 's', cpuSeconds: served.child.usage.cpuSeconds - before, reads };
}

async function act({ served, sessions }: Setting, action: SessionAction, timeoutAt?: string): Promise<number> {
  const json = { targets: TARGETS, timeoutAt };
  const answer = await served.client.call<ActionAnswer>('POST', `${SOLUTION}/sessions/${action}`, {
    json,
    timeoutMs: 0,
  });
  equal(answer.affected, sessions);
  return answer.activity;
}

async function* open({ served, file, sessions }: Setting): AsyncGenerator<Measurement> {
  const tabMs = (): Promise<number> => medianMs(3000, () => served.sessionCount());
  await served.send(batchesOf(file, 0, FEW));
  const fewMs = Math.min(await tabMs(), await tabMs());
  const before = served.child.usage.residentBytes;
  await served.send(batchesOf(file, FEW, sessions));
  const value = (served.child.usage.residentBytes - before) / sessions;
  yield { name: 'Resident memory for each session', value, unit: 'bytes' };
  yield { name: "The Aggregation tab's request, against 1k sessions", value: (await tabMs()) / fewMs, unit: 'times' };
}

async function* ingest({ served, file, sessions }: Setting): AsyncGenerator<Measurement> {
  const batches = batchesOf(file, sessions, EVENTS_A_SESSION * sessions);
  yield timed(served, 'Full-speed ingest, with compaction', () => served.send(batches));
}

async function* inspect({ served }: Setting): AsyncGenerator<Measurement> {
  for (const query of INSPECTIONS) {
    const value = await medianMs(5, () => served.client.sessions('bench', 'events', 'usage', { limit: 50, ...query }));
    yield { name: `Inspect page ${JSON.stringify(query)}`, value, unit: 'ms' };
  }
}

async function* restart({ served, sessions }: Setting): AsyncGenerator<Measurement> {
  await served.kill();
  const tookMs = await timedMs(async () => {
    await served.start();
    equal(await served.sessionCount(), sessions);
  });
  yield { name: 'Restart after kill -9', value: tookMs / 1000, unit: 's', cpuSeconds: served.child.usage.cpuSeconds };
}

async function* deleteAndUndo(setting: Setting): AsyncGenerator<Measurement> {
  const { served } = setting;
  const json = { activity: NaN };
  yield timed(served, 'Delete all', async () => (json.activity = await act(setting, 'delete')));
  yield timed(served, 'Undo that', () =>
    served.client.call('POST', `${SOLUTION}/sessions/undo`, { json, timeoutMs: 0 })
  );
}

async function* flushAndExport(setting: Setting): AsyncGenerator<Measurement> {
  const { served, sessions } = setting;
  yield timed(served, 'Flush all', () => act(setting, 'flush'));
  for (const [format, headerLines] of Object.entries({ ndjson: 0, csv: 1 })) {
    yield timed(served, `Export them as ${format.toUpperCase()}`, async () => {
      let lines = 0;
      for await (const chunk of await served.client.exportResults('bench', 'events', { format })) {
        for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
          lines += 1;
        }
      }
      equal(lines, sessions + headerLines);
    });
  }
}

async function* timeOut(setting: Setting): AsyncGenerator<Measurement> {
  const { served, file, sessions } = setting;
  const before = await served.resultCount();
  await served.send(batchesOf(file, 0, sessions));
  const dueMs = Date.now() + PIN_AHEAD_MS;
  yield timed(served, 'Edit timeout on all', () => act(setting, 'timeout', new Date(dueMs).toISOString()));
  await sleep(dueMs - Date.now());
  yield timed(served, 'All time out at once', () => until(async () => (await served.sessionCount()) === 0));
  equal(await served.resultCount(), before + sessions);
}

const STEPS = [
  { name: 'ingest', run: ingest },
  { name: 'inspect', run: inspect },
  { name: 'restart', run: restart },
  { name: 'delete', run: deleteAndUndo },
  { name: 'flush', run: flushAndExport },
  { name: 'timeout', run: timeOut },
];

function rowOf({ name, value, unit, cpuSeconds, reads = '' }: Measurement, other?: Measurement): Row {
  const ratio = (theirs = NaN, ours = NaN): string => (theirs / ours > 0 ? (theirs / ours).toFixed(1) : '');
  return {
    Measure: name,
    Figure: figure(value, unit),
    'CPU time': cpuSeconds === undefined ? '' : figure(cpuSeconds, 's'),
    Reads: reads,
    ...(other && {
      'The other checkout': figure(other.value, unit),
      'Times better': ratio(other.value, value),
      'In CPU time': ratio(other.cpuSeconds, cpuSeconds),
    }),
  };
}

/** What an operator meets with a million sessions open. */
export const millionSuite: Suite = async (folder) => {
  const [file, sessions, steps] = [join(folder, 'events.ndjson'), options.events ?? SESSIONS, chosen(STEPS)];
  writeEvents(file, EVENTS_A_SESSION * sessions, sessions);
  const measure = (checkout: string, profile?: Profile): Promise<Measurement[]> => {
    const work = async (served: Served): Promise<Measurement[]> => {
      const measurements: Measurement[] = [];
      for (const run of [open, ...steps.map((step) => step.run)]) {
        for await (const measurement of run({ served, file, sessions })) {
          console.error(Object.values(rowOf(measurement)).join('  '));
          measurements.push(measurement);
        }
      }
      return measurements;
    };
    return Served.with(folder, definitionOf(aggregateOf('idle')), work, { checkout, profile });
  };
  const profile = Profile.ifAsked('million');
  const ours = await measure(options.checkout, profile);
  profile?.print();
  const theirs = options.against ? await measure(options.against) : [];
  return ours.map((measurement, index) => rowOf(measurement, theirs[index]));
};
