import { Rejection } from '../values/errors';
import { stringifyJson } from '../values/json';
import { missingTest } from '../values/missing';

import { Measures } from './measures';
import { MAX_DISTINCT_VALUES } from './table';

const measuresOf = (values, options?) => new Measures(values, missingTest(['-1']), options);

function fill(measures, events, states = measures.create()) {
  events.forEach((event) => measures.add(states, measures.read(event), BigInt(event.at ?? 0)));
  return states;
}

function resultsOf(values, events, options?) {
  const measures = measuresOf(values, options);
  return measures.results(fill(measures, events));
}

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
  const read = () => measuresOf(ofX('count', 'sum')).read({ x: '12 kWh' });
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

it('settles equal times by value, but by order on arrival time', () => {
  expect(resultsOf(ofX('first', 'last'), xs(5, 9, 1, 3))).toEqual({ first: 1, last: 9 });
  expect(resultsOf(ofX('first', 'last'), xs(5, 9, 1, 3), { onArrival: true })).toEqual({ first: 5, last: 3 });
});

describe('formulas', () => {
  it('use each other in any order, and are null where they fail', () => {
    const values = {
      percent: { formula: 'share * 100' },
      share: { formula: 'sum / count' },
      broken: { formula: '1 / (count - 2)' },
      ...ofX('sum', 'count'),
    };
    const measures = measuresOf(values);
    const states = fill(measures, xs(1, -2));
    expect(stringifyJson(measures.results(states))).toBe(
      '{"percent":-50,"share":-0.5,"broken":null,"sum":-1,"count":2}'
    );
    expect(['percent', 'sum'].map((name) => measures.result(states, name))).toEqual([-50, -1]);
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

  it('holds only what is new, merged values included', () => {
    const states = fill(measures, xs('a', 'b'));
    measures.takeGrowth(states);
    expect(measures.takeGrowth(states)).toBeUndefined();
    measures.merge(states, fill(measures, xs('b', 'c')));
    expect(measures.takeGrowth(states)).toEqual([['c'], ['b', 2, 'c', 1]]);
    expect(measures.saveFixed(states)).toEqual([null, null]);
  });

  it('asks to be written afresh once it is mostly outdated', () => {
    const states = measures.create();
    for (let commit = 0; commit < 100; commit++) {
      measures.takeGrowth(fill(measures, xs('a'), states));
    }
    expect(measures.shouldRegrow(states)).toBe(true);
    measures.regrow(states);
    expect(measures.takeGrowth(states)).toEqual([['a'], ['a', 100]]);
    expect(measures.shouldRegrow(states)).toBe(false);
  });

  it('refuses only a new value at the limit', () => {
    const states = fill(measures, xs('a'));
    jest.spyOn(states[0], 'size', 'get').mockReturnValue(MAX_DISTINCT_VALUES);
    expect(() => measures.checkRoom(states, measures.read({ x: 'a' }))).not.toThrow();
    expect(() => measures.checkRoom(states, measures.read({ x: 'b' }))).toThrow('"distinct" is at its limit');
  });
});

describe('an edited definition', () => {
  const before = measuresOf({ ...ofX('max', 'sum', 'distinct'), twice: { formula: 'sum * 2' } });

  it('keeps states by name', () => {
    const after = measuresOf({ ...ofX('count', 'distinct', 'sum'), twice: { formula: 'sum + sum' } });
    const old = fill(before, xs(1, 2));
    before.takeGrowth(old);
    const states = after.adopt(before, old);
    expect(after.conflicts(before)).toEqual([]);
    expect(after.results(states)).toEqual({ count: null, distinct: 2, sum: 3, twice: 6 });
    expect(after.takeGrowth(states)).toEqual([['1', '2']]);
  });

  it('names the values that changed their meaning', () => {
    const changed = { max: { op: 'min', field: 'x' }, sum: { op: 'sum', field: 'y' }, twice: { op: 'count' } };
    expect(measuresOf(changed).conflicts(before)).toEqual(['max', 'sum', 'twice']);
  });
});
