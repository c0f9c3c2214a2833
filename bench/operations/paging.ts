import { equal } from 'node:assert/strict';

import { DAY_MS } from '../../engine/model/duration';
import { BATCH_SIZE, FIRST_EVENT_MS, VALUES, batchOf, lineOf } from '../harness/events';
import { chosen, options } from '../harness/options';
import { type Row, type Suite, figure, medianMs } from '../harness/report';
import { Served, TARGETS, definitionOf } from '../harness/served';

const RESULTS = 1_000_000;
const PAGE_SIZE = 1000;
const RUNS = 3;

/** A prime, so that its multiples name each key once, in an order far from that of their first release. */
const STRIDE = 7919;

const SHARES = [
  { name: 'none', revised: 0 },
  { name: 'tenth', revised: 0.1 },
  { name: 'all', revised: 1 },
];

export const DEFINITION = definitionOf({ aggregate: { groupBy: 'key', period: 'month', values: VALUES } });

interface Cost {
  ms: number;
  cpuMs: number;
}

export async function release(served: Served, count: number, keyOf: (index: number) => number): Promise<void> {
  function* batches(): Generator<Buffer> {
    for (let number = 0; number < count / BATCH_SIZE; number += 1) {
      yield batchOf(number, (index) => lineOf(keyOf(index), Infinity, FIRST_EVENT_MS));
    }
  }
  await served.send(batches());
  await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
}

/** Each run asks for another range, so that none gains from what the engine has cached for an earlier one. */
let runs = 0;

async function pageThrough(
  { client }: Served,
  combine: 'true' | undefined,
  results: number,
  events: number
): Promise<void> {
  const to = new Date(FIRST_EVENT_MS + DAY_MS + runs++).toISOString();
  const seen = { results: 0, events: 0 };
  let cursor: string | undefined;
  for (let more = true; more;) {
    const page = await client.results('bench', 'events', { combine, to, cursor, limit: PAGE_SIZE });
    seen.results += page.items.length;
    page.items.forEach(({ count }) => (seen.events += count as number));
    [more, cursor] = [page.more, page.next ?? undefined];
  }
  equal(seen.results, results);
  equal(seen.events, events);
}

/** By default, and then combined. All results are of one period, so that no time range narrows the work. */
function costsOf(folder: string, results: number, revised: number): Promise<Cost[]> {
  return Served.with(folder, DEFINITION, async (served) => {
    const late = Math.ceil((results * revised) / BATCH_SIZE) * BATCH_SIZE;
    await release(served, results, (index) => index);
    await release(served, late, (index) => (index * STRIDE) % results);
    const costs: Cost[] = [];
    for (const combine of [undefined, 'true'] as const) {
      const run = (): Promise<void> => pageThrough(served, combine, results, results + late);
      await run();
      const { cpuSeconds } = served.child.usage;
      const ms = await medianMs(RUNS, run);
      costs.push({ ms, cpuMs: (1000 * (served.child.usage.cpuSeconds - cpuSeconds)) / RUNS });
    }
    return costs;
  });
}

/** Pages through some results and through ten times as many, of which none, a tenth or all have been revised. */
export const pagingSuite: Suite = async (folder) => {
  const tenth = Math.ceil((options.events ?? RESULTS) / 10 / BATCH_SIZE) * BATCH_SIZE;
  const rows: Row[] = [];
  for (const { name, revised } of chosen(SHARES)) {
    const few = await costsOf(folder, tenth, revised);
    const many = await costsOf(folder, 10 * tenth, revised);
    for (const [index, read] of ['default', '`combine=true`'].entries()) {
      const [small, large] = [few[index], many[index]] as [Cost, Cost];
      rows.push({
        Revised: name,
        Read: read,
        [`${figure(tenth)} results`]: figure(small.ms, 'ms'),
        [`${figure(10 * tenth)} results`]: figure(large.ms, 'ms'),
        Ratio: figure(large.ms / small.ms),
        "Engine's CPU": figure(large.cpuMs, 'ms'),
        'Ratio of that': figure(large.cpuMs / small.cpuMs),
      });
    }
  }
  return rows;
};
