import { S, TestEngine, solutionOf } from '../testing/test-engine';

const TOKYO = { time: { field: 't', zone: 'Asia/Tokyo' }, keepEvents: '30d' };

// Midnight in Tokyo is 15:00 in UTC.
const EVENTS = ['2024-05-01T15:10Z', '2024-05-01T15:20Z', '2024-05-01T16:10Z'].map((t) => ({ k: 'a', t }));

test("every expression of a stream has its zone, also where a stored result's parts are combined", async () => {
  const values = {
    early: { op: 'count', where: 'hour(t) == 0' },
    last: { op: 'last', field: 't' },
    lastHour: { formula: 'hour(last)' },
  };
  const engine = await TestEngine.running(
    [
      { filter: 'day(t) == 2' },
      { require: 'weekday(t) == 4' },
      { name: 'f', aggregate: { period: 'day', values, close: { when: 'hour(event.t) == 0' } } },
      { name: 'label', map: { date: 'formatTime(meta.start, "MM-DD")' } },
    ],
    TOKYO
  );
  await engine.send(...EVENTS);
  await engine.act('flush');
  await engine.restart();
  expect(await engine.results('combine=true')).toMatchObject([
    { early: 2, lastHour: 1, date: '05-02', meta: { parts: 3 } },
  ]);
  expect(await engine.items(`/events?where=${encodeURIComponent('hour(t) == 1')}`)).toHaveLength(1);
});

test('so have the KPIs that it feeds', async () => {
  const engine = await TestEngine.start();
  const topology = {
    name: 'net',
    stream: 's',
    levels: [{ name: 'leaf', key: 't', removeWhen: 'hour(t) == 16' }, { name: 'all' }],
    kpis: [
      { name: 'early', op: 'count', where: 'hour(t) == 0' },
      { name: 'latest', op: 'last', field: 't' },
      { name: 'latestHour', formula: 'hour(latest)' },
    ],
  };
  await engine.ok('PUT', S, { ...solutionOf([], TOKYO), topologies: [topology] });
  await engine.send(...EVENTS);
  await engine.pass('1m');
  expect(await engine.items('/topologies/net/nodes?level=all')).toMatchObject([{ kpis: { early: 2, latestHour: 1 } }]);
});
