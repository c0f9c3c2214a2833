import { correcting, on } from '../../testing/corrections';
import { between, notices, numbers } from '../testing/asking';

const total = { queryType: 'resultValues', mode: 'total', values: ['sum'] };
const MAY = between('2024-04-30', '2024-06-01');

const daily = (settings = {}, sum = {}) => [
  {
    name: 'f',
    aggregate: { groupBy: 'k', period: 'day', values: { sum: { op: 'sum', field: 'v', ...sum } }, ...settings },
  },
];

test.each([
  ['a field', daily({}, { field: 'w' }), { a: 30 }],
  ['a condition that every event passes', daily({}, { where: 'v > 0' }), { a: 7 }],
  ['groupBy', daily({ groupBy: ['k', 'w'] }), { 'a 10': 7 }],
  ['the period', daily({ period: 'month' }), { a: 7 }],
])('a recomputation cures a change of %s', async (_, edited, expected) => {
  const { engine, release, define, apply } = await correcting(daily());
  await release({ ...on('05-01', 1), w: 10 }, { ...on('05-02', 2), w: 10 });
  await define(edited);
  await release({ ...on('05-02', 4), w: 10 });
  expect(await notices(engine, { ...total, reducer: 'max' }, MAY)).toEqual([expect.stringContaining('Recompute')]);

  await apply('recompute', {});
  expect(await numbers(engine, total, MAY)).toEqual(expected);
  expect(await notices(engine, { ...total, reducer: 'max' }, MAY)).toEqual([]);
});

test('a retraction moves the time since the last result back', async () => {
  const { engine, release, apply } = await correcting(daily({ period: 'month' }));
  await release(on('05-01', 1), on('05-02', 9999));
  const before = (await numbers(engine, { queryType: 'sinceLastResult' })).a as number;
  await apply('retract', { where: 'v == 9999' });

  expect(await numbers(engine, total, MAY)).toEqual({ a: 1 });
  expect(await numbers(engine, { queryType: 'sinceLastResult' })).toEqual({ a: expect.closeTo(before + 86_400, -2) });
});
