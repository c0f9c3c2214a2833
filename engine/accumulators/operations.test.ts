import fc from 'fast-check';

import { KPI_OPERATION_NAMES } from '../model/definition/operations';
import { parseJson, stringifyJson } from '../values/json';
import { missingTest } from '../values/missing';
import { Exact, numberTexts, SEEDED } from '../values/testing/arbitraries';

import { Measures } from './measures';
import { EXACT_VALUES } from './operations/percentile/percentile';
import { filled, tableOf } from './testing/batches';

const measures = new Measures(
  {
    ...Object.fromEntries(KPI_OPERATION_NAMES.map((op) => [op, { op, field: 'x' }])),
    percentile: { op: 'percentile', field: 'x', p: 90 },
    pct: { op: 'pct', where: 'x > 0' },
    weighted: { op: 'avg', field: 'x', weight: 'weight' },
  },
  missingTest([]),
  { tiesByValue: true }
);

const reading = fc.record({
  text: fc.option(
    fc.oneof(
      numberTexts.map((text) => Exact(text).toFixed()),
      fc.constantFrom('1', '2')
    )
  ),
  quoted: fc.boolean(),
  weight: fc.option(fc.nat(5)),
  at: fc.bigInt({ min: 0n, max: 5n }),
});

function fill(readings, table?) {
  const events = readings.map(({ text, quoted, weight, at }) => ({
    x: quoted || text === null ? text : parseJson(text),
    weight,
    at,
  }));
  return filled(measures, events, table);
}

const FIRST_SLOT = Int32Array.of(0);

const total = (numbers) => numbers.reduce((sum, number) => sum.plus(number), Exact(0));
const ratio = (a, b) => (Exact(b).eq(0) ? null : Exact(a).div(b).toNumber());
const root = (number) => (number === null ? null : Math.sqrt(number));

function percentileOf(sorted, p) {
  const position = Exact(p)
    .times(sorted.length - 1)
    .div(100);
  const rank = Math.floor(position.toNumber());
  const step = Exact(sorted[rank + 1] ?? sorted[rank]).minus(sorted[rank]);
  return step.times(position.minus(rank)).plus(sorted[rank]).toNumber();
}

/** Keeps every reading, and works each value out by its definition. */
function model(readings) {
  const present = readings.filter(({ text }) => text !== null).sort((a, b) => Exact(a.text).cmp(b.text));
  const sorted = present.map(({ text }) => text);
  const byTime = present.toSorted((a, b) => Number(a.at - b.at));
  const weighed = present.filter(({ weight }) => weight !== null);
  const n = sorted.length;
  const sum = total(sorted);
  const squares = total(sorted.map((x) => Exact(x).times(n).minus(sum).pow(2)));
  const frequency = (text) => sorted.filter((other) => other === text).length;
  const ifAny = (compute) => (n === 0 ? null : compute());
  return {
    exact: {
      count: String(n),
      distinct: String(new Set(sorted).size),
      sum: ifAny(() => sum.toFixed()),
      min: ifAny(() => sorted[0]),
      max: ifAny(() => sorted.at(-1)),
      range: ifAny(() => Exact(sorted.at(-1)).minus(sorted[0]).toFixed()),
      first: ifAny(() => byTime[0].text),
      last: ifAny(() => byTime.at(-1).text),
      mode: ifAny(() => sorted.toSorted((a, b) => frequency(b) - frequency(a))[0]),
    },
    nearest: {
      avg: ratio(sum, n),
      weighted: ratio(total(weighed.map((r) => Exact(r.text).times(r.weight))), total(weighed.map((r) => r.weight))),
      variance: ratio(squares, n * n * (n - 1)),
      variancePop: ratio(squares, n * n * n),
      stddev: root(ratio(squares, n * n * (n - 1))),
      stddevPop: root(ratio(squares, n * n * n)),
      pct: ratio(100 * sorted.filter((x) => Exact(x).gt(0)).length, readings.length),
      percentile: ifAny(() => percentileOf(sorted.map(Number), 90)),
    },
  };
}

it('agrees with a naive model, over no values too', () => {
  const property = fc.property(fc.array(reading, { maxLength: 12 }), (readings) => {
    const results = fill(readings).results(0);
    const pick = (like, convert) =>
      Object.fromEntries(
        Object.keys(like).map((name) => [name, results[name] === null ? null : convert(results[name])])
      );
    const { exact, nearest } = model(readings);
    expect(pick(exact, (value) => Exact(String(value)).toFixed())).toEqual(exact);
    expect(pick(nearest, (value) => Number(String(value)))).toEqual(nearest);
  });
  fc.assert(property, { ...SEEDED, numRuns: 150, examples: [[[]]] });
});

it('gives the same however the events are ordered, split, saved and merged', () => {
  const property = fc.property(fc.array(fc.array(reading, { maxLength: 5 }), { maxLength: 5 }), (parts) => {
    const table = tableOf(measures);
    for (const [index, part] of parts.entries()) {
      if (index % 3 === 0) {
        fill(part, table);
      } else if (index % 3 === 1) {
        table.mergeSaved(0, structuredClone(fill(part).save(0)));
      } else {
        table.merge(0, fill(part), 0);
      }
    }
    expect(stringifyJson(table.results(0))).toBe(stringifyJson(fill(parts.flat().reverse()).results(0)));
  });
  fc.assert(property, { ...SEEDED, numRuns: 150 });
});

it('keeps totals and squares exact as they outgrow their doubles', () => {
  const units = fc.oneof(fc.integer({ min: -1e15 + 1, max: 1e15 - 1 }), fc.integer({ min: 9e14, max: 1e15 - 1 }));
  const texts = fc.nat(9).chain((most) =>
    fc.array(
      fc.tuple(units, fc.nat(most)).map(([digits, scale]) => `${digits}e-${scale}`),
      { maxLength: 60, size: 'max' }
    )
  );
  const spread = new Measures({ value: { op: 'variance', field: 'x' } }, missingTest([]));
  const property = fc.property(texts, fc.nat(60), (numbers, cut) => {
    const events = numbers.map((text) => ({ x: Number(text) }));
    const table = filled(spread, events.slice(cut));
    table.merge(0, filled(spread, events.slice(0, cut)), 0);
    const [, sum, sumScale, squares, squaresScale] = table.save(0);
    expect(Exact(`${sum}e-${sumScale}`).toFixed()).toBe(total(numbers).toFixed());
    expect(Exact(`${squares}e-${squaresScale}`).toFixed()).toBe(total(numbers.map((x) => Exact(x).pow(2))).toFixed());
  });
  fc.assert(property, { ...SEEDED, numRuns: 150 });
});

it('shares nothing with a state that it merged', () => {
  const readings = (text) => [{ text, weight: 1, at: 0n }];
  const from = fill(readings('1'));
  const into = tableOf(measures);
  into.merge(0, from, 0);
  fill(readings('2'), into);
  expect(from.save(0)).toEqual(fill(readings('1')).save(0));
});

it('keeps a percentile of many values within 1 %, in any order and through merges and replays', () => {
  const magnitudes = fc.array(fc.integer({ min: -1e5, max: 1e5 }), { minLength: 2 * EXACT_VALUES, maxLength: 1500 });
  const property = fc.property(magnitudes, fc.nat(100), fc.nat(600), fc.constantFrom(1, -1), (powers, p, cut, sign) => {
    const single = new Measures({ p: { op: 'percentile', field: 'x', p } }, missingTest([]));
    const numbers = powers.map((power) => sign * 10 ** (power / 1e4));
    const events = numbers.map((x) => ({ x }));
    const merged = filled(single, events.slice(0, cut));
    const replayed = tableOf(single);
    replayed.replay(merged.takeChanges(FIRST_SLOT).content, FIRST_SLOT);
    merged.mergeSaved(0, filled(single, events.slice(cut)).save(0));
    replayed.replay(merged.takeChanges(FIRST_SLOT).content, FIRST_SLOT);
    const exact = percentileOf(
      numbers.toSorted((a, b) => a - b),
      p
    );
    expect(Math.abs(merged.result(0, 'p') / exact - 1)).toBeLessThan(0.01);
    expect(merged.results(0)).toEqual(filled(single, events).results(0));
    expect(replayed.results(0)).toEqual(merged.results(0));
    expect(replayed.entries).toBe(merged.entries);
  });
  fc.assert(property, { ...SEEDED, numRuns: 20 });
});
