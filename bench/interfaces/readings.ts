import { deepEqual } from 'node:assert/strict';
import { createInterface } from 'node:readline';

import { HOUR_MS } from '../../engine/model/duration';
import { BATCH_SIZE, scrambled } from '../harness/events';
import { type Served, TARGETS } from '../harness/served';

export const METERS = 2000;
export const HOURS = 48;
const SITES = ['Zürich Nord', 'São Paulo', 'Łódź', '東京 第2', 'Reykjavík'];

/** The readings end before this hour, which began before the benchmark did. */
export const END_MS = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;

const HOURLY = {
  name: 'usage',
  aggregate: {
    groupBy: ['site', 'meter'],
    period: 'hour',
    values: { readings: { op: 'count' }, kwh: { op: 'sum', field: 'kwh' } },
  },
};

function wattHoursAt(index: number): number {
  return scrambled(index + 7) % 40_000;
}

/** A meter's reading. Every `METERS * HOURS` of them cover each meter and hour once, with the hours out of order. */
export function readingAt(index: number): { meter: string; site: string; at: number; kwh: string } {
  const meter = index % METERS;
  const hour = (Math.floor(index / METERS) * 7 + meter) % HOURS;
  return {
    meter: `urn:dev:meter:${String(meter).padStart(6, '0')}`,
    site: SITES[meter % SITES.length] ?? '',
    at: (END_MS - (hour + 1) * HOUR_MS + (scrambled(index) % HOUR_MS)) / 1000,
    kwh: (wattHoursAt(index) / 1000).toFixed(3),
  };
}

/** Unlike the other suites' events on purpose: spaces, text beyond ASCII, a list, escapes and two orders of keys. */
export function jsonAt(index: number): string {
  const { meter, site, at, kwh } = readingAt(index);
  return scrambled(index) % 4 === 0
    ? `{"kwh": ${kwh}, "note": "read by \\"hand\\"", "at": ${at}, "site": "${site}", "meter": "${meter}"}`
    : `{"meter": "${meter}", "site": "${site}", "volts": [229.8, 231.1, 230.4], "at": ${at}, "kwh": ${kwh}, "ok": true}`;
}

export function* readingBatches(count: number): Generator<Buffer> {
  for (let from = 0; from < count; from += BATCH_SIZE) {
    const length = Math.min(BATCH_SIZE, count - from);
    yield Buffer.from(Array.from({ length }, (_, offset) => `${jsonAt(from + offset)}\n`).join(''));
  }
}

export function definitionWith(stream: object = {}, solution: object = {}): string {
  const streams = [{ name: 'events', time: { field: 'at' }, functions: [HOURLY], ...stream }];
  return JSON.stringify({ name: 'bench', streams, ...solution });
}

/** Adds up results, to compare them with the readings. */
export class Total {
  readings = 0;
  private wattHours = 0;

  add({ readings, kwh }: { readings: number; kwh: number }): void {
    this.readings += readings;
    this.wattHours += Math.round(kwh * 1000);
  }

  /** Throws unless the results hold exactly the first `count` readings. */
  check(count: number): void {
    deepEqual([this.readings, this.wattHours], [count, totalWattHours(count)]);
  }
}

export function totalWattHours(count: number): number {
  let sum = 0;
  for (let index = 0; index < count; index += 1) {
    sum += wattHoursAt(index);
  }
  return sum;
}

export async function checkSessions({ client }: Served, count: number): Promise<void> {
  await client.actOnSessions('bench', 'flush', { targets: TARGETS });
  const total = new Total();
  for await (const line of createInterface(await client.exportResults('bench', 'events', { format: 'ndjson' }))) {
    total.add(JSON.parse(line));
  }
  total.check(count);
}
