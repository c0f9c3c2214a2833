import { equal } from 'node:assert/strict';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import Database from 'libsql';

import type { KeptPage } from '../engine/model/api/kept-events';

import { BATCH_SIZE, VALUES, lineOf } from './harness/events';
import { chosen, options } from './harness/options';
import { Profile } from './harness/profile';
import { CSV, type Format, NDJSON, recordAt } from './harness/records';
import { type Row, type Suite, figure, timedMs } from './harness/report';
import { SOLUTION, Served, TARGETS, definitionOf } from './harness/served';

/** Small segments are merged every ten seconds. */
const UPKEEP_MS = 10_000;
const QUIET_MS = 1000;
const SEARCHES = 3;

interface Load {
  name: string;
  events: number;
  perRequest: number;
  format: Pick<Format, 'contentType' | 'header'>;
  line(index: number): string;
  fields: { time: string; group: string; value: string };
}

function devices(name: string, events: number, perRequest: number, keys = 10_000): Load {
  const fields = { time: 'ts', group: 'key', value: 'bytes' };
  return { name, events, perRequest, format: NDJSON, line: (index) => lineOf(index, keys), fields };
}

function records(name: string, format: Format): Load {
  const fields = { time: 'time', group: 'customer', value: 'usage.quantity' };
  return {
    name,
    events: 2_000_000,
    perRequest: BATCH_SIZE,
    format,
    line: (index) => format.lineOf(recordAt(index)),
    fields,
  };
}

/** All events of a load of devices lie in one period, and each group's are spread over all requests. */
const LOADS = [
  devices('devices', 10_000_000, BATCH_SIZE),
  devices('few-devices', 10_000_000, BATCH_SIZE, 100),
  records('records', NDJSON),
  records('csv', CSV),
  devices('tens', 500_000, 10),
  devices('singles', 100_000, 1),
];

function* requestsOf({ perRequest, format, line }: Load, from: number, to: number): Generator<Buffer> {
  for (let first = from; first < to; first += perRequest) {
    yield Buffer.from(format.header + Array.from({ length: perRequest }, (_, offset) => line(first + offset)).join(''));
  }
}

/** The pages of the store that hold something. The engine takes the free ones before it grows the file. */
function usedBytes({ dataDir }: Served): number {
  const database = new Database(join(dataDir, 'weir.db'));
  const pragma = (name: string): number => (database.prepare(`PRAGMA ${name}`).raw().get() as [number])[0];
  const bytes = (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
  database.close();
  return bytes;
}

type Meta = { key: string; count: number };

async function pageMs({ client }: Served, { key: result, count }: Meta): Promise<number> {
  return timedMs(async () =>
    equal((await client.call<KeptPage>('GET', `${SOLUTION}/events`, { query: { result } })).total, count)
  );
}

async function exportMs({ client }: Served, { key: result, count }: Meta): Promise<number> {
  return timedMs(async () => {
    let lines = 0;
    for await (const line of createInterface(await client.exportEvents('bench', { result, format: 'ndjson' }))) {
      lines += Number(line !== '');
    }
    equal(lines, count);
  });
}

async function untilMerged({ child }: Served): Promise<void> {
  await sleep(UPKEEP_MS);
  for (let seconds = 0; child.usage.cpuSeconds - seconds > 0.05; await sleep(QUIET_MS)) {
    seconds = child.usage.cpuSeconds;
  }
}

/** Each time is the longest for a few results, none of which has been asked for before. */
async function search(served: Served, metas: Meta[], time: typeof pageMs): Promise<string> {
  let longestMs = 0;
  for (const meta of metas.splice(0, SEARCHES)) {
    longestMs = Math.max(longestMs, await time(served, meta));
  }
  return figure(longestMs, 'ms');
}

/** What follows the last request. The processor's time is that of the merges alone. */
async function aftermath(served: Served): Promise<{ mergingSeconds: number; searches: Row }> {
  const { items } = await served.client.results('bench', 'events', { limit: 3 * SEARCHES });
  const metas = items.map(({ meta }) => meta as Meta);
  const { count } = metas[0] as Meta;
  const atOnceMs = await pageMs(served, metas.shift() as Meta);
  const before = served.child.usage.cpuSeconds;
  await untilMerged(served);
  const mergingSeconds = served.child.usage.cpuSeconds - before;
  const searches = {
    'Behind a result': figure(count),
    'First page, before merging': figure(atOnceMs, 'ms'),
    'First page': await search(served, metas, pageMs),
    'All of them': await search(served, metas, exportMs),
  };
  return { mergingSeconds, searches };
}

interface Run {
  wallMs: number;
  cpuSeconds: number;
  eventBytes: number;
  storeBytes: number;
  mergingSeconds: number;
  searches: Row;
}

/** The first tenth warms the engine up. */
async function run(folder: string, load: Load, events: number, keepEvents: string | undefined): Promise<Run> {
  const { time, group, value } = load.fields;
  const values = { count: VALUES.count, sum: { op: 'sum', field: value } } as const;
  const definition = definitionOf(
    { aggregate: { groupBy: group, period: 'month', values } },
    { time: { field: time }, keepEvents }
  );
  const profile = keepEvents ? Profile.ifAsked(`kept-${load.name}`) : undefined;
  const measured = await Served.with(
    folder,
    definition,
    async (served) => {
      const [warmUp, timed] = [[...requestsOf(load, 0, events / 10)], [...requestsOf(load, events / 10, events)]];
      const sending = { contentType: load.format.contentType, isKeyed: false };
      await served.send(warmUp.values(), sending);
      const before = served.child.usage.cpuSeconds;
      const wallMs = await timedMs(() => served.send(timed.values(), sending));
      const cpuSeconds = served.child.usage.cpuSeconds - before;
      await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
      const eventBytes = [...warmUp, ...timed].reduce((sum, { length }) => sum + length, 0);
      const after = keepEvents ? await aftermath(served) : { mergingSeconds: 0, searches: {} };
      return { wallMs, cpuSeconds, eventBytes, storeBytes: usedBytes(served), ...after };
    },
    { profile }
  );
  profile?.print();
  return measured;
}

/** Ingest with and without `keepEvents`, what the events take on disk, and the search for those behind one result. */
export const keptSuite: Suite = async (folder) => {
  const rows: Row[] = [];
  for (const load of chosen(LOADS)) {
    const events = Math.ceil((options.events ?? load.events) / 10 / load.perRequest) * 10 * load.perRequest;
    const [without, kept] = [await run(folder, load, events, undefined), await run(folder, load, events, '400d')];
    rows.push({
      Load: load.name,
      Events: figure(events),
      'Kept a second': figure((900 * events) / kept.wallMs),
      'Against not kept': figure(without.wallMs / kept.wallMs),
      'For a CPU second': figure(without.cpuSeconds / kept.cpuSeconds),
      'With the merges after it': figure(without.cpuSeconds / (kept.cpuSeconds + kept.mergingSeconds)),
      'Disk against their bytes': figure((kept.storeBytes - without.storeBytes) / kept.eventBytes),
      ...kept.searches,
    });
  }
  return rows;
};
