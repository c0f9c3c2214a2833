import { equal } from 'node:assert/strict';

import type { ActionAnswer } from '../engine/model/api/sessions';

import { chosen, options } from './harness/options';
import { Profile } from './harness/profile';
import { type Row, type Suite, figure, medianMs } from './harness/report';
import { SOLUTION, Served, type Settings, TARGETS, definitionOf } from './harness/served';

const GROUPS = 500_000;
const BATCH = 5000;

/** Shares no factor with the number of groups, so that late events come in another order than the first. */
const STRIDE = 7919;

const DAILY: Settings = {
  aggregate: {
    groupBy: 'key',
    period: 'day',
    grace: '1h',
    values: { count: { op: 'count' }, sum: { op: 'sum', field: 'value' }, max: { op: 'max', field: 'value' } },
  },
};

const SHAPES: Array<{ name: string; next?: Settings }> = [
  { name: 'alone' },
  { name: 'map', next: { map: { fee: '49 + 0.1 * sum' } } },
  {
    name: 'aggregate',
    next: {
      aggregate: { period: 'month', values: { total: { op: 'sum', field: 'sum' }, peak: { op: 'max', field: 'max' } } },
    },
  },
];

function* eventsFor(groups: number, count: number, stride: number, day: number): Generator<Buffer> {
  for (let from = 0; from < count; from += BATCH) {
    const lines = Array.from({ length: Math.min(BATCH, count - from) }, (_, at) => {
      const number = ((from + at) * stride) % groups;
      return `{"key":"customer-${number}","value":${(number % 997) / 10},"ts":"2024-05-0${day}T12:00:00Z"}\n`;
    });
    yield Buffer.from(lines.join(''));
  }
}

async function flush({ client }: Served, sessions: number): Promise<void> {
  const json = { targets: TARGETS };
  const { affected } = await client.call<ActionAnswer>('POST', `${SOLUTION}/sessions/flush`, { json, timeoutMs: 0 });
  equal(affected, sessions);
}

/** The processor's time for each result, in microseconds. */
async function release(served: Served, groups: number, stride: number, day: number): Promise<number> {
  await served.send(eventsFor(groups, groups, stride, day));
  const before = served.child.usage.cpuSeconds;
  await flush(served, groups);
  return (1e6 * (served.child.usage.cpuSeconds - before)) / groups;
}

/** From sending one late event until its revision is stored. */
function reviseOneMs(served: Served, day: number): Promise<number> {
  return medianMs(51, async () => {
    await served.send(eventsFor(1, 1, 1, day));
    await flush(served, 1);
  });
}

/** What it costs to release a period for the first time, and to revise it. */
export const revisionsSuite: Suite = async (folder) => {
  const groups = options.events ?? GROUPS;
  const rows: Row[] = [];
  for (const { name, next } of chosen(SHAPES)) {
    const definition = definitionOf(DAILY, undefined, next);
    const first = (served: Served): Promise<number> => release(served, groups, 1, 2);
    const profile = Profile.ifAsked(`revisions-${name}`);
    const work = async (served: Served): Promise<[number, Row]> => {
      await release(served, 100, 1, 1);
      const aloneMs = await reviseOneMs(served, 1);
      const firstUs = await first(served);
      const row = {
        'A revision among 100 results': figure(aloneMs, 'ms'),
        'With all those in another period': figure(await reviseOneMs(served, 1), 'ms'),
        'In their period': figure(await reviseOneMs(served, 2), 'ms'),
        'Revising them all': figure(await release(served, groups, STRIDE, 2), 'µs'),
      };
      return [firstUs, row];
    };
    const [firstUs, row] = await Served.with(folder, definition, work, { profile });
    profile?.print();
    const theirsUs = options.against && (await Served.with(folder, definition, first, { checkout: options.against }));
    rows.push({
      'After the aggregate': name,
      'First release': figure(firstUs, 'µs'),
      ...(theirsUs && { Against: figure(theirsUs, 'µs') }),
      ...row,
    });
  }
  return rows;
};
