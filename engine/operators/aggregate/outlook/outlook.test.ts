import fc from 'fast-check';

import { numbers } from '../../../query/testing/asking';
import { ON_EVENT_TIME, START, TestEngine, at } from '../../../testing/test-engine';
import { SEEDED } from '../../../values/testing/arbitraries';

const STEP = 60;
const VALUES = {
  n: { op: 'count' },
  grown: { op: 'increase', field: 'v' },
  area: { op: 'integral', field: 'v' },
};

const command = fc.oneof(
  { arbitrary: fc.record({ k: fc.constantFrom('a', 'b'), ago: fc.nat(500), v: fc.nat(50) }), weight: 4 },
  { arbitrary: fc.record({ k: fc.constantFrom('a', 'b'), ago: fc.nat(20), v: fc.nat(50) }), weight: 3 },
  { arbitrary: fc.record({ seconds: fc.integer({ min: 1, max: 150 }) }), weight: 5 },
  fc.constantFrom('flush', 'restart')
);

/** The values of one group's period from `start`, up to now. Undefined if it has no result. */
function naive(events, start, now, hold) {
  const sorted = events.toSorted((one, other) => one.time - other.time);
  const values = { n: 0, grown: null, area: null };
  sorted.forEach(({ time, v }, index) => {
    const before = sorted[index - 1];
    const held = Math.min(now, time + hold, sorted[index + 1]?.time ?? now) - Math.max(time, start);
    values.n += time >= start ? 1 : 0;
    values.grown = time >= start && before ? values.grown + (v < before.v ? v : v - before.v) : values.grown;
    values.area = held > 0 ? values.area + v * held : values.area;
  });
  return sorted.some(({ time }) => start - time <= hold) ? values : undefined;
}

it.each([
  [1, 200, {}],
  [1, 45, { spillAboveKb: 0 }],
  [4, 100, { spillAboveKb: 0 }],
])(
  'gives the period so far of a naive model, with %i steps and levels that hold %i s',
  async (steps, hold, settings) => {
    const every = steps > 1 ? '1m' : undefined;
    const aggregate = { groupBy: 'k', period: `${steps}m`, every, fill: { for: `${hold}s` }, values: VALUES };
    const property = fc.asyncProperty(fc.array(command, { minLength: 10, maxLength: 25 }), async (commands) => {
      const engine = await TestEngine.running([{ aggregate }], ON_EVENT_TIME, { settings });
      const events = [];
      for (const each of commands) {
        const nowOf = () => (engine.clock.timeMs - Date.parse(START)) / 1000;
        if (typeof each === 'string') {
          await (each === 'flush' ? engine.act('flush') : engine.restart());
        } else if ('seconds' in each) {
          await engine.pass(`${each.seconds}s`);
        } else {
          events.push({ ...each, time: nowOf() - each.ago });
          await engine.send({ k: each.k, v: each.v, t: at(nowOf() - each.ago) });
        }
        const start = STEP * (Math.floor(nowOf() / STEP) + 1 - steps);
        const expected = ['a', 'b'].flatMap((k) => {
          const own = events.filter((event) => event.k === k);
          return Object.entries(naive(own, start, nowOf(), hold) ?? {}).map(([name, value]) => [`${k} ${name}`, value]);
        });
        expect(await numbers(engine, { queryType: 'periodSoFar' })).toEqual(Object.fromEntries(expected));
      }
      await engine.stop();
    });
    await fc.assert(property, { ...SEEDED, numRuns: 5 });
  },
  120_000
);
