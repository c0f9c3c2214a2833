import { equal } from 'node:assert/strict';
import { createInterface } from 'node:readline';

import { BATCH_SIZE, batchOf, scrambled } from '../harness/events';
import { options } from '../harness/options';
import { CUSTOMERS, customerName } from '../harness/records';
import { type Row, type Suite, figure, timedMs } from '../harness/report';
import { Served, TARGETS } from '../harness/served';

const IDS = 50_000_000;

/** How many events each rate is taken over, or a fifth of a smaller run. */
const TIMED = 1_000_000;

const DEFINITION = JSON.stringify({
  name: 'bench',
  streams: [
    {
      name: 'events',
      functions: [
        { name: 'once', deduplicate: { by: 'id' } },
        {
          name: 'usage',
          aggregate: { groupBy: 'customer', close: { idle: '1d' }, values: { units: { op: 'sum', field: 'units' } } },
        },
      ],
    },
  ],
});

const HEX = Array.from({ length: 2 ** 16 }, (_, value) => value.toString(16).padStart(4, '0'));

/** It looks random, and no two numbers have the same. */
function uuidOf(number: number): string {
  const [a, b, c, d] = [number, ~number, number ^ 0x5bd1e995, number + 0x3c6ef372].map(scrambled);
  const [high, low] = [(word = 0) => HEX[word >>> 16], (word = 0) => HEX[word & 0xffff]];
  return `${high(a)}${low(a)}-${high(b)}-${low(b)}-${high(c)}-${low(c)}${high(d)}${low(d)}`;
}

function unitsOf(number: number): number {
  return 1 + (scrambled(number) % 1000);
}

function lineOf(number: number): string {
  return `{"id":"${uuidOf(number)}","customer":"${customerName(number % CUSTOMERS)}","type":"api.request","units":${unitsOf(number)}}\n`;
}

function* batches(count: number, numberAt: (index: number) => number): Generator<Buffer> {
  for (let batch = 0; batch < count / BATCH_SIZE; batch += 1) {
    yield batchOf(batch, (index) => lineOf(numberAt(index)));
  }
}

/** Each id must have counted once, however often it was sent. */
async function checkTotal(served: Served, ids: number): Promise<void> {
  let [total, right] = [0, 0];
  await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
  for await (const line of createInterface(
    await served.client.exportResults('bench', 'events', { format: 'ndjson' })
  )) {
    total += (JSON.parse(line) as { units: number }).units;
  }
  for (let number = 0; number < ids; number += 1) {
    right += unitsOf(number);
  }
  equal(total, right);
}

async function* measures(served: Served, ids: number, timed: number): AsyncGenerator<Row> {
  let fewRate: number | undefined;
  const peak = (): string => figure(served.child.usage.peakBytes / 1e6, 'MB');
  const sendTimed = async (title: string, numberAt: (index: number) => number): Promise<Row> => {
    const bodies = [...batches(timed, numberAt)];
    const before = served.child.usage.cpuSeconds;
    const wallMs = await timedMs(() => served.send(bodies.values()));
    const rate = timed / (served.child.usage.cpuSeconds - before);
    return {
      Measure: title,
      'Events a second': figure((1000 * timed) / wallMs),
      'A CPU second': figure(rate),
      'Against few': figure(rate / (fewRate ??= rate)),
      'Peak resident memory': peak(),
    };
  };

  // A shorter warm-up would make the rate with few ids look lower than it is.
  await served.send(batches(timed, (index) => index));
  yield await sendTimed(`New ids, up to ${figure(2 * timed)}`, (index) => timed + index);
  await served.send(batches(ids - 3 * timed, (index) => 2 * timed + index));
  yield await sendTimed(`New ids, up to ${figure(ids)}`, (index) => ids - timed + index);
  yield await sendTimed('The oldest ids again, in order', (index) => index);

  await served.kill();
  const restartMs = await timedMs(() => served.start());
  yield { Measure: `Restart after kill -9: ${figure(restartMs / 1000, 's')}`, 'Peak resident memory': peak() };
  yield await sendTimed('Any ids again, at random', (index) => scrambled(index) % ids);
  await checkTotal(served, ids);
}

/** One `deduplicate` with 50M UUIDs, or as many as `--events` says, and a sum after it. */
export const idsSuite: Suite = (folder) => {
  const fifth = Math.ceil((options.events ?? IDS) / 5 / BATCH_SIZE) * BATCH_SIZE;
  return Served.with(folder, DEFINITION, async (served) => {
    const rows: Row[] = [];
    for await (const row of measures(served, 5 * fifth, Math.min(TIMED, fifth))) {
      console.error(Object.values(row).join('  '));
      rows.push(row);
    }
    return rows;
  });
};
