import { TestEngine, at } from '../../engine/testing/test-engine';

const demo = () => TestEngine.start({ solutionsDir: __dirname });

describe('billing', () => {
  const USAGE = '/v1/solutions/billing/streams/usage';
  const customer = 'ginkgo-travel';

  test('a late record for last month revises its invoice line within about an hour', async () => {
    const engine = await demo();
    const record = (id, units, ts = at(0)) => ({ id, customer, units, ts });
    const stranger = { ...record('e', 1), customer: 'unknown' };
    const { errors } = await engine.ok('POST', `${USAGE}/events`, [
      record('a', 600_000),
      record('a', 600_000),
      record('b', 200_001),
      record('c', -1),
      stranger,
    ]);
    expect(errors.map((error) => error.function)).toEqual(['valid', 'plan']);

    const query = { queryType: 'periodSoFar', solution: 'billing', stream: 'usage', values: ['quotaUsed'] };
    const { frames } = await engine.ok('POST', '/v1/query', { query, from: 0, to: engine.clock.timeMs });
    expect(frames).toMatchObject([{ fields: [{ labels: { customer }, values: [0.800001] }] }]);

    await engine.pass('32d');
    await engine.ok('POST', `${USAGE}/events`, record('d', 99_999, '2024-06-30T23:00:00Z'));
    await engine.pass('61m');
    expect((await engine.ok('GET', `${USAGE}/results`)).items).toMatchObject([
      {
        ...{ customer, units: 900_000, cost: 990, quotaUsed: 0.9 },
        meta: { start: '2024-06-01T00:00:00.000Z', revision: 2, late: true, previous: { cost: 880.0011 } },
      },
    ]);
  });
});

describe('calls', () => {
  const RECORDS = '/v1/solutions/calls/streams/records';
  const SECONDS = { start: -90, interim: -30, stop: 0 };

  test('records pair in any order, and incomplete calls leave on timeout', async () => {
    const engine = await demo();
    const calls = {
      'start interim stop': [true, 90],
      'start stop interim': [true, 90],
      'interim start stop': [true, 90],
      'interim stop start': [true, 90],
      'stop start interim': [true, 90],
      'stop interim start': [true, 90],
      'start interim': [false, 60],
      stop: [false, 0],
    };
    const records = Object.keys(calls).flatMap((callId) =>
      callId.split(' ').map((type) => ({ callId, type, trunk: 't', ts: at(SECONDS[type]) }))
    );
    await engine.ok('POST', `${RECORDS}/events`, records);
    expect((await engine.ok('GET', `${RECORDS}/results`)).items).toHaveLength(6);
    await engine.pass('2m');
    const { items } = await engine.ok('GET', `${RECORDS}/results`);
    expect(items.map(({ callId, complete, seconds }) => [callId, [complete, seconds]])).toEqual(Object.entries(calls));
  });
});
