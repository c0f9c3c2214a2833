import { Faults } from '../batch/faults';
import { Rejection } from '../values/errors';
import { stringifyJson } from '../values/json';
import { missingTest } from '../values/missing';

import { MAX_DISTINCT_VALUES } from './limits';
import { Measures } from './measures';
import { KeySets } from './storage/key-sets';
import { batchOfEvents, filled, tableOf } from './testing/batches';

const measuresOf = (values, options?) => new Measures(values, missingTest(['-1']), options);

function resultsOf(values, events, options?) {
  return filled(measuresOf(values, options), events).results(0);
}

const FIRST_SLOT = Int32Array.of(0);
const xs = (...values) => values.map((x) => ({ x }));
const ofX = (...ops) => Object.fromEntries(ops.map((op) => [op, { op, field: 'x' }]));

it('skips missing values, in count too', () => {
  const events = [{ x: 4 }, { y: 1 }, ...xs(null, '0', 'NA', -1)];
  const values = { events: { op: 'count' }, ...ofX('count', 'avg', 'min') };
  expect(resultsOf(values, events)).toEqual({ events: 6, count: 2, avg: 2, min: 0 });
});

it('sums exactly', () => {
  const sumOf = (...values) => stringifyJson(resultsOf(ofX('sum'), xs(...values)).sum);
  expect(sumOf(0.1, '0.2')).toBe('0.3');
  expect(sumOf(2 ** 53 - 1, 2, 0.01)).toBe('9007199254740993.01');
  expect(sumOf(1e300, 1e-300, -1e300)).toBe('1e-300');
});

it('loses nothing to cancellation or overflow in a spread', () => {
  expect(resultsOf(ofX('variance', 'stddev'), xs(1e12 + 0.1, 1e12 + 0.2, 1e12 + 0.3))).toEqual({
    variance: 0.01,
    stddev: 0.1,
  });
  expect(resultsOf(ofX('stddevPop'), xs(1e200, -1e200))).toEqual({ stddevPop: 1e200 });
});

it('rejects other text, naming the field and the value', () => {
  const read = () => measuresOf(ofX('count', 'sum')).readEvent({ x: '12 kWh' });
  expect(read).toThrow(new Rejection('"x" is "12 kWh", which is not a number'));
});

it('does not read a value that fails `where`', () => {
  const values = { sum: { op: 'sum', field: 'x', where: 'ok' }, share: { op: 'pct', where: 'ok' } };
  expect(resultsOf(values, [{ x: 2, ok: true }, ...xs('bad', 3, 4)])).toEqual({ sum: 2, share: 25 });
});

it('shows kept values as groups are shown', () => {
  const events = [{ x: '007', at: 1 }, ...xs('7', 7), { x: '7', at: -1 }];
  const results = resultsOf(ofX('first', 'last', 'mode', 'distinct'), events);
  expect(results).toEqual({ first: 7, last: '007', mode: 7, distinct: 2 });
  expect(resultsOf(ofX('last'), xs({ lat: 1 }))).toEqual({ last: { lat: 1 } });
});

it('settles equal times by the order of arrival', () => {
  expect(resultsOf(ofX('first', 'last'), xs(5, 9, 1, 3))).toEqual({ first: 5, last: 3 });
  expect(resultsOf(ofX('first', 'last'), xs(5, 9, 1, 3), { onArrival: true })).toEqual({ first: 5, last: 3 });
});

it('settles equal times by value if it is asked to', () => {
  expect(resultsOf(ofX('first', 'last'), xs(5, 9, 1, 3), { tiesByValue: true })).toEqual({ first: 1, last: 9 });
});

it.each([
  ['replay', (table, from) => table.replay(from.copy(FIRST_SLOT, 0, Infinity), FIRST_SLOT)],
  ['load', (table, from) => table.load(0, from.save(0), [])],
  ['adopt', (table, from) => table.adopt(0, from, 0)],
])('keeps the order of arrival through %s, although the clock has gone back', (_, takeOver) => {
  const [before, after] = [0, 1].map(() => measuresOf(ofX('first', 'last'), { onArrival: true }));
  const table = tableOf(after);
  takeOver(table, filled(before, [{ x: 1, at: 5e9 }]));
  table.followArrivals(Int32Array.of(0));
  expect(filled(after, [{ x: 2, at: 1e9 }], table).results(0)).toEqual({ first: 1, last: 2 });
});

it('works out some values from just their part of a saved state', () => {
  const measures = measuresOf({ ...ofX('distinct', 'sum', 'max', 'count'), mean: { formula: 'sum / count' } });
  const saved = filled(measures, xs(1, 2)).save(0);
  const positions = measures.savedPositionsOf(['mean']);
  const table = tableOf(measures.only(['mean']));
  table.adoptSaved(
    0,
    measures,
    saved.map((value, at) => (positions.includes(at) ? value : undefined))
  );
  expect(positions).toEqual([1, 2, 4]);
  expect(table.results(0)).toEqual({ sum: 3, count: 2, mean: 1.5 });
});

it('saves states in the form that stored results have', () => {
  const values = {
    ...ofX('count', 'sum', 'avg', 'range', 'last', 'distinct', 'mode', 'stddev'),
    p: { op: 'percentile', field: 'x', p: 50 },
    pct: { op: 'pct', where: 'x > 2' },
  };
  const save = (events) => filled(measuresOf(values), events).save(0);
  expect(save([])).toEqual([0, null, 0, 0, 0, 0, 0, null, null, null, null, null, null, 0, 0, 0, 0, 0, null, 0, 0]);
  expect(save([{ x: 1.5 }, { x: 3, at: 7 }])).toEqual([
    ...[2, 45, 1, 45, 1, 2, 0, 1.5, 3, 7n, 3],
    ...[
      ['1.5', '3'],
      ['1.5', 1, '3', 1],
    ],
    ...[2, 45, 1, 1125, 2],
    ...[[false, 1.5, 3, [1.5, 3], [1, 1]], 1, 2],
  ]);
  expect(() => tableOf(measuresOf(values)).mergeSaved(0, ['2'])).toThrow(TypeError);
});

describe('formulas', () => {
  it('use each other in any order, and are null where they fail', () => {
    const values = {
      percent: { formula: 'share * 100' },
      share: { formula: 'sum / count' },
      broken: { formula: '1 / (count - 2)' },
      ...ofX('sum', 'count'),
    };
    const table = filled(measuresOf(values), xs(1, -2));
    expect(stringifyJson(table.results(0))).toBe('{"percent":-50,"share":-0.5,"broken":null,"sum":-1,"count":2}');
    expect(['percent', 'sum'].map((name) => table.result(0, name))).toEqual([-50, -1]);
  });

  it.each([
    [{ a: { formula: 'b' }, b: { formula: 'a + 1' } }, ['a', 'formula'], 'a → b → a'],
    [{ a: { formula: 'summ' }, ...ofX('sum') }, ['a', 'formula'], 'did you mean "sum"?'],
    [{ a: { op: 'count', where: 'x = 1' } }, ['a', 'where'], '"=="'],
  ])('say where a fault lies (%#)', (values, path, message) => {
    expect(() => measuresOf(values)).toThrow(
      expect.objectContaining({ path, message: expect.stringContaining(message) })
    );
  });
});

describe('growth', () => {
  const measures = measuresOf(ofX('distinct', 'mode'));

  afterEach(() => jest.restoreAllMocks());

  it('is logged only where it is new, merged values included', () => {
    const table = filled(measures, xs('a', 'b'));
    expect(table.takeChanges(FIRST_SLOT).entries).toBe(4);
    expect(table.takeChanges(FIRST_SLOT).entries).toBe(0);
    table.merge(0, filled(measures, xs('b', 'c')), 0);
    const replayed = tableOf(measures);
    replayed.replay(table.takeChanges(FIRST_SLOT).content, FIRST_SLOT);
    expect(replayed.save(0)).toEqual([['c'], ['c', 1, 'b', 2]]);
  });

  it('is loaded from the chunks of format 1, where a later count replaces an earlier', () => {
    const table = tableOf(measures);
    table.load(
      0,
      [null, null],
      [
        [
          ['a', 'b'],
          ['a', 1, 'b', 2],
        ],
        [[], ['a', 3]],
      ]
    );
    expect(table.save(0)).toEqual([
      ['a', 'b'],
      ['a', 3, 'b', 2],
    ]);
    expect(table.takeChanges(FIRST_SLOT).entries).toBe(4);
  });

  it('keeps a mode up to date between results', () => {
    const table = tableOf(measures);
    const modes = ['b', 'c', 'a', 'c', 'b', 'b'].map((x) => filled(measures, xs(x), table).result(0, 'mode'));
    expect(modes).toEqual(['b', 'b', 'a', 'c', 'b', 'b']);
  });

  it('is near its limit only while a large set is there', () => {
    const table = filled(measures, xs('a', 'b'));
    expect([2, 1].map((spare) => table.isNearLimit(MAX_DISTINCT_VALUES - spare))).toEqual([false, true]);
    table.clear(0);
    expect(table.isNearLimit(MAX_DISTINCT_VALUES)).toBe(false);
  });

  it('refuses only a new value at the limit', () => {
    const table = filled(measures, xs('a'));
    const inputs = measures.read(batchOfEvents(xs('a', null, 'b')), new Faults());
    jest.spyOn(KeySets.prototype, 'sizeOf').mockReturnValue(MAX_DISTINCT_VALUES);
    expect(() => [0, 1].forEach((row) => table.checkRoom(0, inputs, row))).not.toThrow();
    expect(() => table.checkRoom(0, inputs, 2)).toThrow('"distinct" is at its limit');
  });
});

describe('an edited definition', () => {
  const before = measuresOf({ ...ofX('max', 'sum', 'distinct'), twice: { formula: 'sum * 2' } });
  const after = measuresOf({
    ...ofX('count', 'distinct', 'sum'),
    twice: { formula: 'sum + sum' },
    any: { formula: 'isMissing(count)' },
  });

  function adopted() {
    const old = filled(before, xs(1, 2));
    const table = tableOf(after);
    old.takeChanges(FIRST_SLOT);
    table.adopt(0, old, 0);
    return table;
  }

  it('keeps states by name', () => {
    expect(after.conflicts(before)).toEqual([]);
    expect(adopted().results(0)).toEqual({ count: null, distinct: 2, sum: 3, twice: 6, any: null });
    expect(adopted().takeChanges(FIRST_SLOT).entries).toBe(2);
  });

  it.each([
    ['a merge', (table, from) => table.merge(0, from, 0)],
    ['saving', (table, from) => table.mergeSaved(0, from.save(0))],
    ['a replay', (table, from) => table.replay(from.takeChanges(FIRST_SLOT).content, FIRST_SLOT)],
  ])('leaves a new value null through %s, until the slot is cleared', (_, takeOver) => {
    const table = tableOf(after);
    takeOver(table, adopted());
    expect(filled(after, xs(4), table).results(0)).toMatchObject({ count: null, sum: 7 });
    table.clear(0);
    expect(filled(after, xs(4), table).results(0)).toMatchObject({ count: 1, sum: 4 });
  });

  it('names the values that changed their meaning', () => {
    const changed = { max: { op: 'min', field: 'x' }, sum: { op: 'sum', field: 'y' }, twice: { op: 'count' } };
    expect(measuresOf(changed).conflicts(before)).toEqual(['max', 'sum', 'twice']);
  });
});
