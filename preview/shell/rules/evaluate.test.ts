import { evaluate } from './evaluate';

const above = (limit, reducer?) => ({ reducer, evaluator: { type: 'gt', params: [limit] } }) as never;
const number = (values, labels = {}, name = 'value') => ({ name, type: 'number', values, labels });
const time = (length) => ({ name: 'time', type: 'time', values: Array.from({ length }, (_, index) => index) });
const frame = (...fields) => ({ fields, length: fields[0]?.values.length ?? 0 });
const statesOf = (frames, condition) => evaluate(frames, condition).map(({ state }) => state);

test('each number is an instance: null is No Data, and NaN passes no threshold', () => {
  const frames = [5, 6, null, NaN].map((value, key) => frame(number([value], { key })));
  expect(statesOf(frames, above(5))).toEqual(['Normal', 'Firing', 'No Data', 'Normal']);
});

test('an answer with no numbers is No Data', () => {
  expect(statesOf([frame()], above(0))).toEqual(['No Data']);
});

test('a time series must be reduced', () => {
  const series = [frame(time(3), number([9, 2, 1]))];
  expect(() => evaluate(series, above(5))).toThrow('must be reduced');
  expect(evaluate(series, above(5, 'max'))).toEqual([{ labels: '{}', value: 9, state: 'Firing' }]);
  expect(statesOf(series, above(5, 'last'))).toEqual(['Normal']);
  expect(statesOf([frame(time(2), number([9, null]))], above(5, 'last'))).toEqual(['No Data']);
});

test('equal label sets are an error, whatever the names of their fields', () => {
  const frames = [frame(number([1], { a: '1', b: '2' }, 'x')), frame(number([2], { b: '2', a: '1' }, 'y'))];
  expect(() => evaluate(frames, above(0))).toThrow('{a=1, b=2}');
});

test('a table serves only if it has one column of numbers, and its texts are then labels', () => {
  const keys = { name: 'key', type: 'string', values: ['a', 'b'] };
  expect(evaluate([frame(keys, number([1, 2]))], above(1)).map(({ labels }) => labels)).toEqual(['{key=a}', '{key=b}']);
  expect(() => evaluate([frame(keys, number([1, 2]), number([3, 4]))], above(1))).toThrow('gives a table');
});
