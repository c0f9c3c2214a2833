import fc from 'fast-check';

import { KPI_OPERATION_NAMES } from '../model/definition/operations';
import { decode, encode } from '../store/encoding';
import { parseJson, stringifyJson } from '../values/json';
import { missingTest } from '../values/missing';
import { Exact, numberTexts, SEEDED } from '../values/testing/arbitraries';

import { Measures } from './measures';
import { filled, tableOf, update } from './testing/batches';

const VALUES = {
  ...Object.fromEntries(KPI_OPERATION_NAMES.map((op) => [op, { op, field: 'x' }])),
  ...Object.fromEntries(['count', 'first', 'last', 'distinct', 'mode'].map((op) => [`${op}Y`, { op, field: 'y' }])),
  events: { op: 'count' },
  percentile: { op: 'percentile', field: 'x', p: 90 },
  pct: { op: 'pct', field: 'y', where: 'x > 0' },
  positive: { op: 'sum', field: 'x', where: 'weight > 0' },
  weighted: { op: 'avg', field: 'x', weight: 'weight' },
  perEvent: { formula: 'sum / events' },
};

const SLOTS = Int32Array.of(0, 1, 2);

const scaled = fc
  .tuple(fc.oneof(fc.integer({ min: -99, max: 999 }), fc.integer({ min: -1e15, max: 1e15 })), fc.nat(12))
  .map(([units, scale]) => Exact(`${units}e-${scale}`).toFixed());
const written = fc.oneof({ arbitrary: scaled, weight: 8 }, numberTexts);
const numeric = fc.oneof(
  { arbitrary: written.map((text) => parseJson(Exact(text).toFixed())), weight: 8 },
  { arbitrary: written, weight: 4 },
  fc.constantFrom(null, '', 'NA', 'N/A', 'NULL', -1, '-1.0', -0, '-0', '1.', '.5', '.', '-', '1.2.3', '007.50', true)
);
const anything = fc.oneof(
  numeric,
  fc.string({ maxLength: 9 }),
  fc.string({ unit: 'binary', maxLength: 3 }),
  fc.constantFrom('a', 'b', 'ü', 'u\u0308', 'No', '\ud800', 7, '7', 2 ** 31, false, [1], { a: 1 }, 'é'.repeat(9000))
);
const event = fc.record({ x: numeric, y: anything, weight: numeric, at: fc.nat(4), slot: fc.nat(SLOTS.length - 1) });
const commits = fc.array(fc.array(event, { maxLength: 12, size: 'max' }), { maxLength: 6 });

const shown = (table) => stringifyJson([...SLOTS].map((slot) => table.results(slot)));

function addEach(measures, table, events) {
  return events.map((each) => {
    try {
      return void table.add(each.slot, measures.readEvent(each), BigInt(each.at));
    } catch (error) {
      return error.message;
    }
  });
}

it('takes a batch as it takes its events one at a time', () => {
  const property = fc.property(commits, fc.subarray(['-1']), fc.boolean(), (batches, missing, onArrival) => {
    const [one, other] = [0, 1].map(() => new Measures(VALUES, missingTest(missing), { onArrival }));
    const [byBatch, byEvent] = [tableOf(one, 3), tableOf(other, 3)];
    for (const events of batches) {
      expect(update(one, byBatch, events)).toEqual(addEach(other, byEvent, events));
    }
    expect(shown(byBatch)).toBe(shown(byEvent));
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

it('is the same after a replay of its changes, with slices of a snapshot among them', () => {
  const property = fc.property(commits, fc.nat(5), (batches, snapshotAt) => {
    const measures = new Measures(VALUES, missingTest([]));
    const table = tableOf(measures, 3);
    let log = [];
    let copied;
    for (const [index, events] of batches.entries()) {
      update(measures, table, events);
      if (index === snapshotAt) {
        [log, copied] = [[], 0];
      }
      if (copied !== undefined) {
        log.push(encode(table.copy(SLOTS, copied, (copied += 2))));
      }
      log.push(encode(table.takeChanges(SLOTS).content));
    }
    if (copied !== undefined) {
      log.push(encode(table.copy(SLOTS, copied, Infinity)));
    }
    const replayed = tableOf(measures, 3);
    log.forEach((row) => replayed.replay(decode(row), SLOTS));
    expect(shown(replayed)).toBe(shown(table));
    expect(replayed.entries).toBe(table.entries);
    expect(replayed.takeChanges(SLOTS).entries).toBe(0);
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

it('takes back an event, or says that it cannot', () => {
  const { distinct, distinctY, mode, modeY, percentile, ...retractable } = VALUES;
  const measures = new Measures(retractable, missingTest([]));
  const events = [1, 7.25, 9].map((x, at) => ({ x, y: 'a', weight: 0.5, at }));
  const retract = (table, at) => table.retract(0, measures.readEvent(events[at]), BigInt(at));
  const table = filled(measures, events);
  expect(retract(table, 1)).toBe(true);
  expect(table.results(0)).toEqual(filled(measures, events.toSpliced(1, 1)).results(0));
  expect(retract(table, 2)).toBe(false);
  for (const value of [distinct, distinctY, mode, modeY, percentile]) {
    const single = new Measures({ value }, missingTest([]));
    expect(filled(single, events).retract(0, single.readEvent(events[1]), 1n)).toBe(false);
  }
});

it('counts the memory of sets, texts and long totals, and gives it back', () => {
  const measures = new Measures(VALUES, missingTest([]));
  const table = tableOf(measures, 100);
  const empty = table.bytes;
  const events = Array.from({ length: 2000 }, (_, n) => ({ x: n / 7, y: String(n).padEnd(200, '.'), slot: n % 100 }));
  filled(measures, events, table);
  // Both the distinct count and the mode hold every text.
  expect(table.bytes - empty).toBeGreaterThan(2 * 2000 * 200);
  const full = table.bytes;
  let bySlot = 0;
  for (let slot = 0; slot < 100; slot++) {
    bySlot += table.bytesOf(slot);
    table.clear(slot);
  }
  expect(bySlot / full).toBeGreaterThan(0.6);
  expect(table.entries).toBe(0);
  expect(table.bytes - empty).toBeLessThan(full / 20);
});
