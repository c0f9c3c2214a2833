import fc from 'fast-check';

import { JsonWriter } from '../../batch/json-writer';
import { joinTime } from '../../batch/times';
import { ON_EVENT_TIME, S, TestEngine, summing } from '../../testing/test-engine';
import { formatInstant } from '../../time/instant';
import { stringifyJson } from '../../values/json';

function written(write) {
  const out = new JsonWriter();
  write(out);
  return out.written.toString();
}

test('values and times are written as the general functions write them', () => {
  const amount = fc
    .tuple(fc.maxSafeNat(), fc.nat(15), fc.nat(12))
    .map(([units, cut, scale]) => Number(`${String(units).slice(cut) || 1}e-${scale}`));
  const value = fc.oneof(amount, fc.jsonValue(), fc.integer(), fc.double(), fc.string({ unit: 'binary' }));
  const ms = fc.oneof(fc.integer({ min: -8e15, max: 8e15 }), fc.integer({ min: 0, max: 4e12 }));
  fc.assert(
    fc.property(value, ms, fc.oneof(fc.constant(0), fc.nat(999_999)), (each, atMs, nanos) => {
      expect(written((out) => out.value(each))).toBe(stringifyJson(each));
      expect(written((out) => out.instant(atMs, nanos))).toBe(formatInstant(joinTime(atMs, nanos)));
    }),
    { seed: 1, numRuns: 2000 }
  );
});

test.each([{ period: 'hour' }, { close: { idle: '1h' } }])(
  'with %j, a result is what its session showed',
  async (rule) => {
    const values = { 7: { op: 'last', field: 'w' }, 'é"': { op: 'avg', field: 'v' }, twice: { formula: 'sum * 2' } };
    const engine = await TestEngine.running([summing({ groupBy: ['k', 'a.b'], values, ...rule })], ON_EVENT_TIME);
    const key = fc.oneof(fc.string(), fc.constantFrom(7, '007', true, null, 'ü', 1.5));
    const event = fc.record({
      k: key,
      a: fc.record({ b: key }),
      v: fc.oneof(fc.integer(), fc.constantFrom(0.25, '12345678901234567890.5', null)),
      w: key,
      t: fc.constantFrom('2024-06-01T12:00:00Z', '2024-06-01T11:59:59.123456789Z', '1969-12-31T23:59:59.5Z'),
    });
    await engine.send(...fc.sample(event, { seed: 1, numRuns: 300 }));
    const [aggregator] = (await engine.runtime.hosted(1, 'test')).solution.aggregators;
    const shown = Array.from(aggregator.journal.between(0, aggregator.table.lastId), (session) =>
      stringifyJson(aggregator.resultOf(session, 'operator').data)
    );
    await engine.act('flush');

    expect(shown.length).toBeGreaterThan(100);
    expect((await engine.call('GET', `${S}/streams/s/results/export`)).text).toBe(`${shown.join('\n')}\n`);
  }
);
