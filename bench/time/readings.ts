import { equal, ok } from 'node:assert/strict';
import { join } from 'node:path';

import { FIRST_EVENT_MS, keyOf, lineOf, readingAt, scrambled, writeLines } from '../harness/events';
import { chosen, options } from '../harness/options';
import { type Row, type Suite, figure } from '../harness/report';
import type { Settings } from '../harness/served';

import { type Replayed, replay, sizesFor } from './replay';

/** Events are a millisecond apart, so each meter is read about every ten seconds, and 90 times in a period. */
const METERS = 10_000;
const PERIOD_MS = 15 * 60_000;
/** Well over the time that the sender takes to come back to a meter. */
const GRACE = '2s';
const MEASURED = 6_000_000;

/** In milliseconds from the first. */
interface Reading {
  atMs: number;
  value: number;
}

interface Operation {
  name: string;
  settings: NonNullable<Settings['aggregate']>;
  /** What a reading adds to the periods of some times, given its meter's readings before and after it. */
  adds(reading: Reading, before: Reading | undefined, after: Reading | undefined): Reading[];
}

const SUM: Operation = {
  name: 'sum',
  settings: { values: { value: { op: 'sum', field: 'bytes' } } },
  adds: (reading) => [reading],
};

const OPERATIONS: Operation[] = [
  {
    name: 'increase',
    settings: { values: { value: { op: 'increase', field: 'bytes' } } },
    adds: ({ atMs, value }, before) => [{ atMs, value: value - (before?.value ?? value) }],
  },
  {
    name: 'integral',
    settings: { values: { value: { op: 'integral', field: 'bytes', per: 'second' } }, fill: { for: '15m' } },
    adds: ({ atMs, value }, _, after) => {
      const untilMs = Math.min(after?.atMs ?? Infinity, atMs + PERIOD_MS);
      const endMs = Math.min(untilMs, (Math.floor(atMs / PERIOD_MS) + 1) * PERIOD_MS);
      const within = { atMs, value: (value * (endMs - atMs)) / 1000 };
      return endMs < untilMs ? [within, { atMs: endMs, value: (value * (untilMs - endMs)) / 1000 }] : [within];
    },
  },
];

/** It only grows, as a counter does. */
function valueAt(index: number): number {
  return 7 * index + (scrambled(index) % 7);
}

/** By meter and start of period. It shares no code with the engine. */
function expectedValues({ adds }: Operation, count: number): Map<string, number> {
  const timesByMeter = Array.from({ length: METERS }, (): number[] => []);
  for (let index = 0; index < count; index += 1) {
    timesByMeter[readingAt(index, METERS).key]?.push(index);
  }
  const expected = new Map<string, number>();
  timesByMeter.forEach((times, meter) => {
    const readings = times.map((atMs) => ({ atMs, value: valueAt(atMs) }));
    const totals: number[] = [];
    for (const { atMs, value } of readings.flatMap((each, at) => adds(each, readings[at - 1], readings[at + 1]))) {
      const period = Math.floor(atMs / PERIOD_MS);
      totals[period] = (totals[period] ?? 0) + value;
    }
    totals.forEach((total, period) => expected.set(`${keyOf(meter)} ${FIRST_EVENT_MS + period * PERIOD_MS}`, total));
  });
  return expected;
}

/** The operations that take readings in order and carry across periods, against a `sum` of the same events. */
export const readingsSuite: Suite = async (folder) => {
  const workload = { file: join(folder, 'events.ndjson'), folder, ...sizesFor(options.events ?? MEASURED) };
  const { measured } = workload;
  const count = workload.warmUp + measured;
  writeLines(workload.file, count, (index) => lineOf(index, METERS, undefined, valueAt(index)));

  const rows: Row[] = [];
  let sum: Replayed | undefined;
  for (const operation of [SUM, ...chosen(OPERATIONS)]) {
    const { name, settings } = operation;
    const expected = expectedValues(operation, count);
    const aggregate = { groupBy: 'key', period: '15m', grace: GRACE, ...settings };
    const run = await replay<{ value: number | null }>(name, workload, aggregate, ({ key, value, meta }) => {
      const place = `${key} ${Date.parse(meta.start)}`;
      const right = expected.get(place) ?? 0;
      // The check adds up floats.
      ok(Math.abs(Number(value) - right) <= 1e-12 * right, `${name}: ${place} is ${value}, not ${right}`);
      expected.delete(place);
    });
    equal(expected.size, 0, `${name}: ${expected.size} results are missing`);
    sum ??= run;
    rows.push({
      Operation: `\`${name}\``,
      'Events timed': figure(measured),
      'Events a second': figure(measured / run.wallSeconds),
      'A CPU second': figure(measured / run.cpuSeconds),
      'Against `sum`, a second': (sum.wallSeconds / run.wallSeconds).toFixed(2),
      'For a CPU second': (sum.cpuSeconds / run.cpuSeconds).toFixed(2),
      ...run.releases,
    });
    console.error(Object.values(rows.at(-1) ?? {}).join('  '));
  }
  return rows;
};
