import fc from 'fast-check';

import { batchOf } from '../batch/batch';
import { spanEvents } from '../batch/testing/spans';
import { anyEvents } from '../expressions/testing/arbitraries';
import { fieldReader } from '../values/fields';
import { stringifyJson } from '../values/json';
import { isAlwaysMissing } from '../values/missing';
import { SEEDED } from '../values/testing/arbitraries';

import { filterFunction } from './filter/filter';
import { Lookup } from './lookup/lookup';
import { compileMap } from './map/map';
import { MapFunction } from './map/map-function';
import { requireFunction } from './require/require';

const FIELDS = ['a', 'b', 's', 'u', 'u.n', 'u.m', 'u.n.n', 'fresh', '__proto__'];

const setup = (tables = {}) => ({
  isMissing: isAlwaysMissing,
  stream: { missing: [] },
  upstream: {},
  tables: new Map(Object.entries(tables)),
});

/** What comes out, in order. Each event must be the same whole, as JSON and by the column. */
function run(operator, objects) {
  const outcomes = [];
  operator.process(batchOf(spanEvents(objects)), {
    pass({ events, rows }) {
      for (const row of rows) {
        const data = events.data(row);
        expect(FIELDS.map((field) => events.column(field).value(row))).toEqual(
          FIELDS.map((field) => fieldReader(field)(data))
        );
        expect(events.json(row)).toBe(stringifyJson(data));
        outcomes.push(data);
      }
    },
    reject: (_, __, reason) => outcomes.push(reason),
  });
  return outcomes;
}

function expectMappedAsOneByOne(definition, objects) {
  const mapping = compileMap(definition, setup());
  const expected = objects.map((data) => {
    try {
      return mapping.apply(data);
    } catch (error) {
      return error.message;
    }
  });
  expect(run(new MapFunction(definition, setup()), objects)).toEqual(expected);
  return expected;
}

it('maps a batch as it maps each event, with fields that overlap or are removed', () => {
  const sources = fc.constantFrom(null, 'a * 2', 'u.n + 1', 'u', 'u.m', 's', 'fresh ?? t', 'upper(s)', '`__proto__`');
  const definitions = fc.array(fc.tuple(fc.constantFrom(...FIELDS), sources), { maxLength: 4 }).map(Object.fromEntries);
  fc.assert(
    fc.property(definitions, anyEvents, (definition, objects) => void expectMappedAsOneByOne(definition, objects)),
    SEEDED
  );
});

it('maps long events among short ones, and rejects one that would be too long', () => {
  const objects = [1, 300, 5000, 2, 9000, 1_500_000, 3].map((length) => ({ s: 'x'.repeat(length) }));
  const outcomes = expectMappedAsOneByOne({ b: 's', fresh: 'upper(s)', a: 'length(fresh)' }, objects);
  expect(outcomes.map((outcome) => outcome.a ?? outcome)).toEqual([
    ...[1, 300, 5000, 2, 9000],
    'with "fresh" it would be longer than 4 MiB',
    3,
  ]);
});

it('maps more text, and more fields, than it holds for a whole batch', () => {
  const objects = Array.from({ length: 400 }, (_, a) => ({ a, s: 'x'.repeat(3000) }));
  expectMappedAsOneByOne({ fresh: 'concat(s, a)', b: 'length(fresh)' }, objects);
  const wide = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`f${at}`, `${at} / a`]));
  expect(expectMappedAsOneByOne(wide, [{ a: 0 }, { a: 2 }])).toMatchObject([
    'division by zero: "a" is 0',
    { f599: 299.5 },
  ]);
});

it('leaves an event that an optional lookup does not find as it was', () => {
  const prices = [{ s: 7, a: 'seven', u: { n: 0.5 } }];
  const lookup = new Lookup({ table: 'prices', by: ['s'], fields: ['a', 'u.n'], optional: true }, setup({ prices }));
  expect(run(lookup, [{ s: 'x', a: 1, u: { n: 2 } }, { s: '7', a: 1 }, { s: [] }, { s: 'y' }])).toEqual([
    { s: 'x', a: 1, u: { n: 2 } },
    { s: '7', a: 'seven', 'u.n': 0.5 },
    '"s" is [], but must be text, a number, true or false',
    { s: 'y' },
  ]);
});

it.each([
  ['filter', () => filterFunction('1 / a > 0', setup())],
  ['require', () => requireFunction('a > 0', setup())],
  ['map', () => new MapFunction({ b: '1 / a' }, setup())],
  ['lookup', () => new Lookup({ table: 't', by: ['a'], fields: ['b'] }, setup({ t: [{ a: 2, b: 0.5 }] }))],
])('%s can be asked why it rejects an event while it is rejecting it', (_, make) => {
  const [operator, passed] = [make(), []];
  const ignore = () => undefined;
  const askAgain = () =>
    operator.process(batchOf(spanEvents([{ a: 0 }, { a: 0 }])), {
      pass: ignore,
      countFiltered: ignore,
      reject: ignore,
    });
  operator.process(batchOf(spanEvents([{ a: 0 }, { a: 2 }])), {
    pass: ({ events, rows }) => rows.forEach((row) => passed.push([row, events.data(row).b ?? 0.5])),
    countFiltered: ignore,
    reject: askAgain,
  });
  expect(passed).toEqual([[1, 0.5]]);
});
