import fc from 'fast-check';

import { Faults } from '../../../batch/faults';
import { topologySchema } from '../../../model/definition/topology';
import { valuesSchema } from '../../../model/definition/values';
import { unlikeValues } from '../../../results/meaning';
import { decode, encode } from '../../../store/encoding';
import { parseInstant } from '../../../time/instant';
import { parseJson } from '../../../values/json';
import { missingTest } from '../../../values/missing';
import { Exact, numberTexts, SEEDED } from '../../../values/testing/arbitraries';
import { MAX_READINGS } from '../../limits';
import { Measures } from '../../measures';
import { batchOfEvents, filled, tableOf, update } from '../../testing/batches';

const SECOND = 1_000_000_000n;
const HOUR = 3600n * SECOND;
const WHOLE_DAY = { start: 0n, end: 24n * HOUR, holdNs: 24n * HOUR };

const measuresOf = (values, options?) => new Measures(values, missingTest([]), options);
const eachSecond = (...xs) => xs.map((x, at) => ({ x, at: BigInt(at) * SECOND }));

function resultOf(value, events, span = WHOLE_DAY) {
  const measures = measuresOf({ value: { field: 'x', ...value } });
  const table = filled(measures, events);
  table.follow(0, null, span);
  return table.result(0, 'value');
}

describe('a counter', () => {
  it('takes a fall for a reset, in any order of arrival', () => {
    const events = eachSecond(100, 150, 20, 50);
    fc.assert(
      fc.property(fc.shuffledSubarray(events, { minLength: 4 }), (shuffled) => {
        expect(resultOf({ op: 'increase' }, shuffled)).toBe(100);
        expect(resultOf({ op: 'rate', per: 'minute' }, shuffled)).toBe(2000);
      }),
      SEEDED
    );
  });

  it('takes a fall for an overflow with wrap', () => {
    expect(resultOf({ op: 'increase', wrap: 32 }, eachSecond(4294967290, 4))).toBe(10);
    const long = eachSecond('18446744073709551610', '18446744073709551615', 4);
    expect(resultOf({ op: 'increase', wrap: 64 }, long)).toBe(10);
  });

  it('is null for a lone reading, and has no rate between readings of one time', () => {
    expect(resultOf({ op: 'increase' }, eachSecond(5))).toBeNull();
    expect(resultOf({ op: 'increase' }, [{ x: 5 }, { x: 7 }])).toBe(2);
    expect(resultOf({ op: 'rate' }, [{ x: 5 }, { x: 7 }])).toBeNull();
  });

  it('rejects what no counter can show', () => {
    const measures = measuresOf({ plain: { op: 'increase', field: 'x' }, short: { op: 'rate', field: 'x', wrap: 32 } });
    expect(update(measures, tableOf(measures), eachSecond(-1, 4294967296, '4294967295.5', 'high'))).toEqual([
      '"x" is -1, but a counter is never negative',
      '"x" is 4294967296, but a counter of 32 bits is from 0 to 4294967295',
      undefined,
      expect.stringContaining('"high"'),
    ]);
    expect(() => measures.readEvent({ x: -1 })).toThrow('never negative');
  });

  it('goes on through a silent period, and ignores what is earlier than its prior', () => {
    const measures = measuresOf({ kwh: { op: 'increase', field: 'x' } });
    const table = tableOf(measures, 4);
    const events = [
      { slot: 0, x: 10, at: 5 },
      { slot: 2, x: 12.5, at: 9 },
      { slot: 3, x: 11, at: 7 },
    ];
    filled(measures, events, table);
    [0, 1, 2, 3].forEach((slot) => table.follow(slot, slot > 0 ? table.saveCarry(slot - 1) : null, WHOLE_DAY));
    expect([0, 1, 2, 3].map((slot) => table.result(slot, 'kwh'))).toEqual([null, null, 2.5, null]);
    expect(table.saveCarry(3)).toEqual(table.saveCarry(2));
    expect(table.savePrior(2)).toEqual(table.saveCarry(0));
  });

  it('hands on its last reading although it is incomplete', () => {
    const measures = measuresOf({ kwh: { op: 'increase', field: 'x' } });
    const table = tableOf(measures, 3);
    table.markGaps(0);
    filled(measures, [...eachSecond(1, 4), { slot: 2, x: 9, at: HOUR }], table);
    table.mergeSaved(1, table.save(0));
    table.follow(1, null, WHOLE_DAY);
    table.follow(2, table.saveCarry(1), WHOLE_DAY);
    expect([1, 2].map((slot) => table.result(slot, 'kwh'))).toEqual([null, 5]);
  });
});

describe('a level', () => {
  it('is split at the end of a month', () => {
    const measures = measuresOf({ gbHours: { op: 'integral', field: 'x', per: 'hour' } });
    const [october, november, december] = [10, 11, 12].map((month) => parseInstant(`2026-${month}-01T00:00Z`));
    const events = [
      { slot: 1, x: 0, at: november + 3n * HOUR },
      { slot: 0, x: 10, at: november - 2n * HOUR },
      { slot: 1, x: 20, at: november + 2n * HOUR },
    ];
    const table = filled(measures, events, tableOf(measures, 2));
    table.follow(0, null, { start: october, end: november, holdNs: 24n * HOUR });
    table.follow(1, table.saveCarry(0), { start: november, end: december, holdNs: 24n * HOUR });
    expect([0, 1].map((slot) => table.result(slot, 'gbHours'))).toEqual([20, 40]);
  });

  it('is not known once it has expired', () => {
    const events = [
      { x: 10, at: 0n },
      { x: 40, at: 23n * HOUR + HOUR / 2n },
    ];
    const span = { ...WHOLE_DAY, holdNs: HOUR };
    expect(resultOf({ op: 'timeAvg' }, events, span)).toBe(20);
    expect(resultOf({ op: 'duration', where: 'x > 20', per: 'minute' }, events, span)).toBe(30);
    expect(resultOf({ op: 'duration', where: 'x > 50' }, events, span)).toBe(0);
    expect(resultOf({ op: 'integral' }, events, { start: HOUR, end: 2n * HOUR, holdNs: HOUR })).toBeNull();
  });
});

const ALL = measuresOf({
  events: { op: 'count' },
  increase: { op: 'increase', field: 'x' },
  rate: { op: 'rate', field: 'x', per: 'hour' },
  integral: { op: 'integral', field: 'x' },
  timeAvg: { op: 'timeAvg', field: 'x' },
  duration: { op: 'duration', where: 'x > 5' },
});

const PERIOD = 10_000_000n;
const HOLD = 3_500_001n;
const START = -15_000_000n;

const text = fc.oneof(
  {
    arbitrary: fc.tuple(fc.nat(1200), fc.nat(3)).map(([units, scale]) =>
      Exact(units)
        .div(10 ** scale)
        .toFixed(scale)
    ),
    weight: 5,
  },
  numberTexts.map((each) => Exact(each).abs().toFixed())
);
const offset = fc.oneof(
  fc.nat(29).map((ms) => ms * 1e6),
  fc.nat(29_999_999)
);
const readings = fc.array(
  fc.tuple(text, offset).map(([x, nanos]) => ({ x, at: START + BigInt(nanos), slot: Math.floor(nanos / 1e7) })),
  { maxLength: 20 }
);
const spanOf = (slot) => ({
  start: START + BigInt(slot) * PERIOD,
  end: START + BigInt(slot + 1) * PERIOD,
  holdNs: HOLD,
});

function naive(events, start, end) {
  const sorted = events.toSorted((one, other) => Number(one.at - other.at));
  let [growth, elapsed, area, known, on] = [undefined, 0n, Exact(0), 0n, 0n];
  sorted.forEach(({ x, at }, index) => {
    const before = sorted[index - 1];
    if (before && start <= at && at < end) {
      growth = Exact(growth ?? 0).plus(Exact(x).lt(before.x) ? x : Exact(x).minus(before.x));
      elapsed += at - before.at;
    }
    const until = [end, at + HOLD, sorted[index + 1]?.at ?? end].reduce((one, other) => (one < other ? one : other));
    const held = until - (at > start ? at : start);
    if (held > 0n) {
      [area, known, on] = [area.plus(Exact(x).times(String(held))), known + held, on + (Exact(x).gt(5) ? held : 0n)];
    }
  });
  return {
    increase: growth?.toFixed() ?? null,
    rate: elapsed === 0n ? null : growth.times(3600e9).div(String(elapsed)).toNumber(),
    integral: known === 0n ? null : area.div(1e9).toNumber(),
    timeAvg: known === 0n ? null : area.div(String(known)).toNumber(),
    duration: known === 0n ? null : Number(on) / 1e9,
  };
}

function shown(table, slot) {
  const { events, increase, ...others } = table.results(slot);
  const doubles = Object.entries(others).map(([name, value]) => [name, value && Number(String(value))]);
  return { increase: increase === null ? null : Exact(String(increase)).toFixed(), ...Object.fromEntries(doubles) };
}

it('equals a naive model, through carries, and its summaries add up', () => {
  const property = fc.property(readings, (events) => {
    const table = filled(ALL, events, tableOf(ALL, 5));
    for (const slot of [0, 1, 2]) {
      table.follow(slot, table.saveCarry(3), spanOf(slot));
      expect(shown(table, slot)).toEqual(naive(events, spanOf(slot).start, spanOf(slot).end));
      table.clear(3);
      table.mergeSaved(3, decode(encode(table.saveCarry(slot))));
      expect(table.result(3, 'events')).toBe(0);
      table.mergeSaved(4, decode(encode(table.saveSummary(slot))));
    }
    expect(shown(table, 4)).toEqual(naive(events, START, spanOf(2).end));
    expect(table.entriesOf(4)).toBe(0);
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

it('saves the same bytes however its readings were written, merged and loaded', () => {
  const property = fc.property(readings, fc.nat(20), (all, cut) => {
    const events = all.map((each) => ({ ...each, slot: 0 }));
    const atOnce = filled(ALL, events);
    const inParts = filled(ALL, events.slice(0, cut));
    const rest = events.slice(cut).map((each) => ({ ...each, x: parseJson(Exact(each.x).toFixed()) }));
    inParts.follow(0, null, spanOf(1));
    inParts.merge(0, filled(ALL, rest), 0);
    const loaded = tableOf(ALL);
    loaded.adoptSaved(0, ALL, decode(encode(inParts.save(0))));
    [atOnce, loaded].forEach((table) => table.follow(0, null, spanOf(1)));
    expect(encode(loaded.save(0))).toEqual(encode(atOnce.save(0)));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

it('is the same after a replay of its changes, with retractions and slices of a snapshot among them', () => {
  const slots = Int32Array.of(0, 1, 2);
  const property = fc.property(fc.array(readings, { maxLength: 6 }), fc.nat(5), (batches, snapshotAt) => {
    const table = tableOf(ALL, 3);
    let [log, copied] = [[], undefined];
    for (const [index, events] of batches.entries()) {
      filled(ALL, events, table).follow(1, index % 2 === 0 ? table.saveCarry(0) : null, spanOf(1));
      batches[index - 1]?.slice(0, 2).forEach((each) => table.retract(each.slot, ALL.readEvent(each), each.at));
      if (index === snapshotAt) {
        [log, copied] = [[], 0];
      }
      if (copied !== undefined) {
        log.push(encode(table.copy(slots, copied, (copied += 2))));
      }
      log.push(encode(table.takeChanges(slots).content));
    }
    if (copied !== undefined) {
      log.push(encode(table.copy(slots, copied, Infinity)));
    }
    const replayed = tableOf(ALL, 3);
    log.forEach((row) => replayed.replay(decode(row), slots));
    slots.forEach((slot) => expect(replayed.save(slot)).toEqual(table.save(slot)));
    expect(replayed.entries).toBe(table.entries);
    expect(replayed.takeChanges(slots).entries).toBe(0);
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

it('logs only what it gains, counts its memory, and saves a steady meter in two bytes a reading', () => {
  const measures = measuresOf({ kwh: { op: 'increase', field: 'x' } });
  const first = Int32Array.of(0);
  const table = filled(measures, eachSecond(...Array.from({ length: 1000 }, (_, n) => (5000 + 7 * n) / 100)));
  expect(table.takeChanges(first).entries).toBe(1000);
  expect(filled(measures, [{ x: 120, at: HOUR }], table).takeChanges(first).entries).toBe(1);
  expect(table.bytesOf(0)).toBeGreaterThan(24_000);
  expect(encode(table.save(0)).length).toBeLessThan(2100);
  expect([1001, 1000].map((spare) => table.isNearLimit(MAX_READINGS - spare))).toEqual([false, true]);
  table.clear(0);
  expect(table.entries).toBe(0);
  expect(table.bytes).toBeLessThan(12_000);
});

it('rejects a reading past its limit', () => {
  const measures = measuresOf({ kwh: { op: 'increase', field: 'x' } });
  const [table, some] = [tableOf(measures), filled(measures, eachSecond(...Array(5000).keys()))];
  const inputs = measures.read(batchOfEvents([{ x: 1 }, {}]), new Faults());
  while (table.entries < MAX_READINGS) {
    table.checkRoom(0, inputs, 0);
    table.merge(0, some, 0);
  }
  expect(() => table.checkRoom(0, inputs, 0)).toThrow('"kwh" is at its limit of 5000000 readings');
  expect(() => table.checkRoom(0, inputs, 1)).not.toThrow();
});

it('replaces a reading, unless others of its time leave the order in doubt', () => {
  const measures = measuresOf({ kwh: { op: 'increase', field: 'x' } });
  const table = filled(measures, eachSecond(1, 5, 7));
  expect(table.replace(0, [7], 2n * SECOND, [9], 2n * SECOND)).toBe(true);
  table.follow(0, null, WHOLE_DAY);
  expect(table.result(0, 'kwh')).toBe(8);
  table.add(0, [6], SECOND);
  expect(table.replace(0, [5], SECOND, [4], SECOND)).toBe(false);
});

it('gives no rate for events that arrived together', () => {
  const measures = measuresOf({ rate: { op: 'rate', field: 'x' } }, { onArrival: true });
  const table = filled(measures, [{ x: 1 }, { x: 3 }]);
  table.follow(0, null, WHOLE_DAY);
  expect(table.result(0, 'rate')).toBeNull();
});

describe('a definition', () => {
  const messagesOf = (schema, input) => schema.safeParse(input).error?.issues.map(({ message }) => message);

  it.each([
    [{ op: 'sum', field: 'x', per: 'hour' }, '"per" applies only to rate, integral, duration'],
    [{ op: 'integral', field: 'x', wrap: 32 }, '"wrap" applies only to increase, rate'],
    [{ op: 'rate', field: 'x', wrap: 16 }, 'expected 32 or 64'],
    [{ op: 'duration' }, 'duration needs "where"'],
  ])('refuses %j', (value, message) => {
    expect(messagesOf(valuesSchema, { value })).toEqual([message]);
  });

  it('refuses readings in a KPI', () => {
    const topology = { name: 't', stream: 's', levels: [{ name: 'l', key: 'k' }] };
    expect(messagesOf(topologySchema, { ...topology, kpis: [{ name: 'k', op: 'rate', field: 'x' }] })).toContainEqual(
      expect.stringContaining("put it in the stream's aggregate")
    );
  });

  it('keeps its states in another unit, but not its results', () => {
    const [before, ...edits] = [{}, { per: 'second' }, { per: 'hour' }, { wrap: 32 }].map((settings) => ({
      values: { v: { op: 'rate', field: 'x', ...settings } },
    }));
    expect(edits.map(({ values }) => measuresOf(values).conflicts(measuresOf(before.values)))).toEqual([[], [], ['v']]);
    expect(edits.map((recipe) => unlikeValues(recipe, before))).toEqual([[], ['v'], ['v']]);
  });
});
